import { type ChildProcess, spawn } from "node:child_process";
import { setTimeout as after } from "node:timers/promises";
import type { Launch } from "../model/launch";

const KEPT_CHARACTERS = 2000;
const LONGEST_QUOTE = 200;
/** How long a program that has left children behind may keep its streams open. */
const DRAIN_MILLISECONDS = 500;

/** One start of the server's program, which may be any program at all. */
export class ServerProcess {
  readonly child: ChildProcess;
  /** Gives how it ended, as a clause. */
  readonly ended: Promise<string>;
  private errorOutput = "";

  constructor({ command, args, cwd }: Launch) {
    const child = (this.child = spawn(command, args, { cwd }));
    child.stderr.on("data", (chunk: Buffer) => {
      this.errorOutput = (this.errorOutput + chunk.toString()).slice(-KEPT_CHARACTERS);
    });
    const closed = new Promise((resolve) => child.once("close", resolve));
    this.ended = new Promise((resolve) => {
      child.on("error", (error: NodeJS.ErrnoException) => {
        const cause = error.code === "ENOENT" ? "its interpreter is missing" : error.message;
        resolve(`it cannot be run: ${cause}`);
      });
      child.once("exit", (code, signal) => {
        const how = signal ? `it was ended by ${signal}` : `it exited with status ${code}`;
        void Promise.race([closed, after(DRAIN_MILLISECONDS)]).then(() => {
          const said = this.errorOutput.trim().replace(/\s+/g, " ");
          const quote = said.length > LONGEST_QUOTE ? `…${said.slice(-LONGEST_QUOTE)}` : said;
          resolve(said ? `${how} and said: ${quote}` : how);
        });
      });
    });
  }

  /** Kills it unless it ends in time. Gives how it ended, if it did so by itself. */
  async end(milliseconds: number): Promise<string | undefined> {
    const how = await Promise.race([this.ended, after(milliseconds, undefined, { ref: false })]);
    this.child.kill("SIGKILL");
    return how;
  }
}
