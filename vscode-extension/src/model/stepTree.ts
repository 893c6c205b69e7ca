import { compare, innermostOnLine } from "./positions";
import type { Position, Run, Step, StepId } from "./protocol";

/** Names a step in a way that survives edits, which its id does not. */
export interface Anchor {
  uri: string;
  position: Position;
  /** Which execution of the statement there, from 0. */
  execution: number;
}

/** Whether a step stays listed when those that changed nothing are hidden. */
export function isEventful(step: Step): boolean {
  return step.changedPayload || step.outcome !== "success" || step.children.some(isEventful);
}

/** The children of a step, split by the run of a block that they belong to. */
export function iterationsOf(step: Step): Step[][] {
  const groups: Step[][] = [];
  for (const child of step.children) {
    const last = groups.at(-1);
    if (last?.[0]?.iteration === child.iteration) last.push(child);
    else groups.push([child]);
  }
  return groups;
}

/** The executed steps of one file. */
export class StepTree {
  /** Without the roots, which stand for whole scripts; in the order in which they started. */
  private readonly ordered: Step[] = [];
  private readonly byId = new Map<StepId, Step>();

  constructor(
    readonly roots: readonly Step[],
    readonly runs: readonly Run[] = [],
  ) {
    const visit = (step: Step) => {
      this.byId.set(step.id, step);
      for (const child of step.children) {
        this.ordered.push(child);
        visit(child);
      }
    };
    roots.forEach(visit);
  }

  find(id: StepId | undefined): Step | undefined {
    return id === undefined ? undefined : this.byId.get(id);
  }

  /** Every execution of the statement that `step` is one execution of. */
  executionsOf(step: Step): Step[] {
    const { uri, range } = step.location;
    return [...this.byId.values()].filter(
      ({ location }) => location.uri === uri && compare(location.range.start, range.start) === 0,
    );
  }

  /** The name of each statement that ran. */
  statements(): { uri: string; position: Position }[] {
    return [...this.byId.values()].map(({ location, nameRange }) => ({
      uri: location.uri,
      position: nameRange.start,
    }));
  }

  anchorOf(step: Step): Anchor {
    return {
      uri: step.location.uri,
      position: step.nameRange.start,
      execution: this.executionsOf(step).indexOf(step),
    };
  }

  /** If the statement now runs fewer times than the anchor asks for, its last execution. */
  resolve({ uri, position, execution }: Anchor): Step | undefined {
    const inFile = [...this.byId.values()].filter((step) => step.location.uri === uri);
    const found =
      inFile.find((step) => compare(step.nameRange.start, position) === 0) ??
      innermostOnLine(inFile, position.line, (step) => step.location.range);
    if (!found) return undefined;
    const executions = this.executionsOf(found);
    return executions[execution] ?? executions.at(-1);
  }

  /** The execution that was chosen, if the cursor is still in its statement; else the first. */
  resolveNear(cursor: Anchor, chosen: Anchor | undefined): Step | undefined {
    const first = this.resolve(cursor);
    const step = chosen && this.resolve(chosen);
    return step && first && this.executionsOf(first).includes(step) ? step : first;
  }

  /** With no step to start from, the first step going forwards and the last going back. */
  neighbour(from: StepId | undefined, direction: 1 | -1, eventfulOnly: boolean): Step | undefined {
    const steps = eventfulOnly ? this.ordered.filter(isEventful) : this.ordered;
    if (direction === 1) return steps.find((step) => from === undefined || step.id > from);
    return steps.findLast((step) => from === undefined || step.id < from);
  }
}
