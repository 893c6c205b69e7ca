import type { NameCount, Outcome, Status, Step } from "./protocol";

export const OUTCOME_WORDS: Record<Outcome, string> = {
  success: "succeeded",
  silenceableFailure: "silenceable failure",
  definiteFailure: "definite failure",
  stopped: "cannot be run",
  aborted: "crashed or hit a limit",
};

/** `transform.structured.pad` as `structured.pad`. */
export function shortOpName(opName: string): string {
  return opName.replace(/^transform\./, "");
}

/** `transform.structured.pad` as `pad`, for the narrow views. */
export function briefOpName(opName: string): string {
  return shortOpName(opName).replace(/^structured\./, "");
}

export function fileName(uri: string): string {
  return decodeURIComponent(uri.slice(Math.max(uri.lastIndexOf("/"), uri.indexOf(":")) + 1));
}

export function firstLine(text: string): string {
  return text.split(/[\r\n]/, 1)[0] ?? "";
}

/** VS Code makes a working link of `[text](target)` in a message, and an icon of `$(name)`. */
export function asPlainText(text: string): string {
  return text.replace(/([\]$])\(/g, "$1 (");
}

export function duration(milliseconds: number): string {
  if (milliseconds < 0.1) return "<0.1 ms";
  if (milliseconds < 10) return `${milliseconds.toFixed(1)} ms`;
  if (milliseconds < 1000) return `${milliseconds.toFixed(0)} ms`;
  return `${(milliseconds / 1000).toFixed(1)} s`;
}

export function listCounts(counts: readonly NameCount[]): string {
  return counts.map(({ name, count }) => `${count} × ${name}`).join(", ");
}

/** The grey text of a row in the Steps view, such as "+9 −1 · 0.4 ms". */
export function describeStep(step: Step): string {
  const total = (sign: string, counts: NameCount[]) =>
    counts.length > 0 ? [sign + String(counts.reduce((sum, { count }) => sum + count, 0))] : [];
  const change = [...total("+", step.added), ...total("−", step.removed)].join(" ");
  // A step that was kept from running took no time worth telling.
  const time =
    step.outcome !== "success" && step.milliseconds === 0 ? "" : duration(step.milliseconds);
  const outcome = step.outcome === "success" ? "" : OUTCOME_WORDS[step.outcome];
  return [outcome, change, time].filter(Boolean).join(" · ");
}

export interface StatusLook {
  text: string;
  tooltip: string;
  failed: boolean;
}

/** What the status item shows for a document; nothing if it holds no script. */
export function describeStatus(status: Status): StatusLook | undefined {
  if (status.state !== "idle") {
    return { text: `$(loading~spin) ${status.state}`, tooltip: "", failed: false };
  }
  const runs = status.runs ?? [];
  if (runs.length === 0) return undefined;
  const failed = runs.some((run) => run.status === "failed");
  const applied = runs.some((run) => run.status === "applied");
  const icon = failed ? "error" : applied ? "check" : "circle-slash";
  const summary = asPlainText(firstLine(status.summary ?? ""));
  return {
    text: `$(${icon}) ${summary.length > 48 ? `${summary.slice(0, 47)}…` : summary}`,
    tooltip: [...new Set(runs.flatMap((run) => run.reason ?? []))].join("\n"),
    failed,
  };
}
