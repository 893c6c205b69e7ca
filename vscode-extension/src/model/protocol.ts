// The parts of docs/protocol.md that the extension uses.

export interface Position {
  line: number;
  character: number;
}
export interface Range {
  start: Position;
  end: Position;
}
export interface Location {
  uri: string;
  range: Range;
}

export type StepId = number;
export type PayloadId = number;
export type RunStatus = "applied" | "failed" | "unavailable";
export type Outcome = "success" | "silenceableFailure" | "definiteFailure" | "stopped" | "aborted";

export interface NameCount {
  name: string;
  count: number;
}

export interface Run {
  range: Range;
  status: RunStatus;
  reason?: string;
  steps: number;
}

export interface PayloadItem {
  id?: PayloadId;
  opName: string;
  text: string;
  types: string[];
  source?: Location;
  madeBy?: StepId;
}

export interface Holding {
  count: number;
  summary: string;
  items: PayloadItem[];
  ids: PayloadId[];
}

export interface Step {
  id: StepId;
  opName: string;
  location: Location;
  nameRange: Range;
  sequence: string;
  iteration: number;
  outcome: Outcome;
  message?: string;
  milliseconds: number;
  changedPayload: boolean;
  payloadOps: number;
  added: NameCount[];
  removed: NameCount[];
  rejections: number;
  output?: string;
  killed: { name: string; reason: string }[];
  children: Step[];
}

export interface Handle {
  name: string;
  kind: "op" | "value" | "param";
  type: string;
  definition: Location;
  state: "live" | "consumed" | "invalidated";
  reason?: string;
  atCursor: boolean;
  holding?: Holding;
}

export interface PreviewResult {
  version: number;
  status: RunStatus;
  reason?: string;
  before: string;
  after: string;
  original?: string;
  beforeOps: number[];
  afterOps: number[];
  originalOps?: number[];
  files: string[];
  step?: { id: StepId; opName: string; location: Location };
}

export interface Decorations {
  version: number;
  deadHandles: Range[];
  executed: { range: Range; outcome: Outcome; count: number }[];
}

export interface Status {
  uri: string;
  version: number;
  run: number;
  state: "analysing" | "running" | "idle";
  files?: string[];
  runs?: Run[];
  summary?: string;
  otherDriver?: string;
}

export interface MatcherAttempt {
  matcher: string;
  outcome: "taken" | "shadowed" | "rejected";
  location: Location;
  closest: boolean;
  predicate?: string;
  reason?: string;
}

export interface MatcherCandidate {
  opName: string;
  types: string;
  source?: Location;
  attempts: MatcherAttempt[];
}

export interface MatcherTable {
  opName: string;
  location: Location;
  candidates: MatcherCandidate[];
}

export interface Trial {
  choices: string;
  status: "same" | "differs" | "failed" | "timeout";
  finalist: boolean;
  milliseconds?: number;
  reason?: string;
}

export interface Trials {
  uri: string;
  running: boolean;
  planned: number;
  trials: Trial[];
  best?: number;
}

/** Which step a request is about; with neither field, the whole script. */
export interface StepQuery {
  position?: Position;
  step?: StepId;
}

/** Each request's parameters, without `textDocument`, and its result. */
export interface Requests {
  "transform/preview": [
    StepQuery & { original?: boolean; ops?: true; asFile?: true; loops?: boolean },
    PreviewResult,
  ];
  "transform/steps": [{ holdings: boolean }, { version: number; steps: Step[]; runs: Run[] }];
  "transform/handles": [StepQuery, { version: number; step?: StepId; handles: Handle[] }];
  "transform/decorations": [{ library?: string }, Decorations];
  "transform/matchers": [object, { version: number; tables: MatcherTable[]; reason?: string }];
  "transform/payloads": [object, { paths: string[] }];
  "transform/entryPoints": [
    { libraries: true },
    { entryPoints: { name: string; uri: string; selected: boolean }[] },
  ];
}
