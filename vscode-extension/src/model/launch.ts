import * as path from "node:path";

const PROGRAM = "transform-lsp";
const FOLDER_VARIABLE = "${workspaceFolder}";

export interface ServerSettings {
  path: string;
  args: readonly string[];
  dialectPlugins: readonly string[];
  passPlugins: readonly string[];
}

export interface Surroundings {
  extensionFolder: string;
  homeFolder: string;
  workspaceFolder: string | undefined;
  trusted: boolean;
  /** The value of PATH. */
  searchPath: string;
  isExecutable(file: string): boolean;
}

export interface Launch {
  command: string;
  args: string[];
  cwd: string;
}

/** Its message is written for the user; `setting` is the one that mends it. */
export class LaunchError extends Error {
  constructor(
    message: string,
    readonly setting: keyof ServerSettings,
  ) {
    super(message);
  }
}

function resolvePath(written: string, setting: keyof ServerSettings, around: Surroundings): string {
  if (written.startsWith("~/")) return path.join(around.homeFolder, written.slice(2));
  if (path.isAbsolute(written)) return written;
  // Even from the user's own settings, such a path lets the folder supply the program.
  const obstacle = !around.trusted ? "this folder is not trusted" : "no folder is open";
  if (!around.trusted || around.workspaceFolder === undefined) {
    throw new LaunchError(
      `transformLsp.server.${setting} names ${written} in the workspace, but ${obstacle}.`,
      setting,
    );
  }
  return path.join(around.workspaceFolder, written.replace(FOLDER_VARIABLE, "."));
}

function findServer(written: string, around: Surroundings): string {
  const onPath = (name: string) =>
    around.searchPath
      .split(path.delimiter)
      .filter((folder) => path.isAbsolute(folder))
      .map((folder) => path.join(folder, name))
      .find((file) => around.isExecutable(file));
  const fail = (tried: string): never => {
    throw new LaunchError(`Cannot find the ${PROGRAM} server. Tried ${tried}.`, "path");
  };

  if (written === "") {
    const packaged = path.join(around.extensionFolder, "dist", "bin", PROGRAM);
    if (around.isExecutable(packaged)) return packaged;
    return (
      onPath(PROGRAM) ??
      fail(`the setting transformLsp.server.path (empty), ${packaged} and ${PROGRAM} on PATH`)
    );
  }
  // A server that the user named is never swapped for another: it may have other dialects.
  if (!written.includes("/")) {
    return onPath(written) ?? fail(`${written} on PATH, as transformLsp.server.path says`);
  }
  const file = resolvePath(written, "path", around);
  if (around.isExecutable(file)) return file;
  return fail(`${file}, as transformLsp.server.path says, but that is no executable file`);
}

/** @throws LaunchError */
export function planLaunch(settings: ServerSettings, around: Surroundings): Launch {
  const plugins = (flag: string, setting: "dialectPlugins" | "passPlugins") =>
    settings[setting].flatMap((file) => [flag, resolvePath(file, setting, around)]);
  return {
    command: findServer(settings.path.trim(), around),
    args: [
      "--stdio",
      ...plugins("--load-dialect-plugin", "dialectPlugins"),
      ...plugins("--load-pass-plugin", "passPlugins"),
      ...settings.args.map((argument) =>
        argument.includes(FOLDER_VARIABLE)
          ? argument.split(FOLDER_VARIABLE).join(resolvePath(FOLDER_VARIABLE, "args", around))
          : argument,
      ),
    ],
    // A relative path among the arguments must not reach into an untrusted folder either.
    cwd: (around.trusted ? around.workspaceFolder : undefined) ?? around.extensionFolder,
  };
}
