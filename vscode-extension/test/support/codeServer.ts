import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import * as path from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { VSIX } from "../../scripts/paths";

/** code-server on a free loopback port, with the packaged extension and all its state in `scratch`. */
export class CodeServer {
  private constructor(
    private readonly child: ChildProcess,
    readonly url: string,
  ) {}

  static async start(scratch: string, options: { askForTrust: boolean }): Promise<CodeServer> {
    const prefix = process.env.CODE_SERVER_PREFIX;
    const entry = path.join(prefix ?? "", "share/code-server/out/node/entry.js");
    if (!prefix || !fs.existsSync(entry)) {
      throw new Error("Set CODE_SERVER_PREFIX to a conda environment that holds code-server.");
    }
    // Not bin/code-server: that wrapper hides the process that has to be stopped.
    const node = path.join(prefix, "bin", "node");
    const common = [
      entry,
      `--user-data-dir=${path.join(scratch, "data")}`,
      `--extensions-dir=${path.join(scratch, "extensions")}`,
    ];
    const env = {
      PATH: process.env.PATH,
      HOME: scratch,
      XDG_CONFIG_HOME: path.join(scratch, "config"),
      XDG_DATA_HOME: path.join(scratch, "share"),
      XDG_CACHE_HOME: path.join(scratch, "cache"),
      EXTENSIONS_GALLERY: "{}",
    };
    // scripts/test names the self-contained package in this way.
    const vsix = process.env.TLSP_VSIX ?? VSIX;
    await promisify(execFile)(node, [...common, "--install-extension", vsix], { env });

    const flags = [
      "--bind-addr=127.0.0.1:0",
      "--auth=none",
      "--disable-telemetry",
      "--disable-update-check",
      "--disable-proxy",
      ...(options.askForTrust ? [] : ["--disable-workspace-trust"]),
    ];
    const child = spawn(node, [...common, ...flags], { env, detached: true });
    process.once("exit", () => killGroup(child));
    const log = fs.createWriteStream(path.join(scratch, "code-server.log"));
    child.stdout.pipe(log, { end: false });
    child.stderr.pipe(log, { end: false });
    const url = await new Promise<string>((resolve, reject) => {
      child.once("exit", () => reject(new Error(`code-server ended; see ${String(log.path)}`)));
      createInterface(child.stdout).on("line", (line) => {
        const address = /listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(line)?.[1];
        if (address) resolve(address);
      });
    });
    return new CodeServer(child, url);
  }

  async stop(): Promise<void> {
    const exited = this.child.exitCode === null ? once(this.child, "exit") : undefined;
    killGroup(this.child);
    await exited;
  }
}

/** The group holds the extension host and the language server too. */
function killGroup({ pid, exitCode, signalCode }: ChildProcess): void {
  if (pid !== undefined && exitCode === null && signalCode === null) process.kill(-pid, "SIGKILL");
}
