import type { Preview } from "../preview/preview";
import type { Connection } from "../server/connection";
import type { Focus } from "../session/focus";
import type { Session } from "../session/session";
import type { StepsView } from "../views/stepsView";

/** What commands act on. */
export interface Parts {
  connection: Connection;
  focus: Focus;
  session: Session;
  preview: Preview;
  stepsView: StepsView;
}
