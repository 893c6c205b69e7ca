import * as path from "node:path";

/** Where a project's build usually leaves its programs, from the workspace folder. */
const BUILD_FOLDERS = ["build/bin", "build/tools", "install/bin", "../build/bin", "bin"];

export interface DriverPlaces {
  /** Absent if there is none, or it is not trusted. */
  workspaceFolder: string | undefined;
  /** The value of PATH. */
  searchPath: string;
  /** The names of the executable files in a folder that `wanted` accepts. */
  programsIn(folder: string, wanted: (name: string) => boolean): string[];
}

export interface DriverChoice {
  /** The value for `transformLsp.driver.path`. */
  setting: string;
  file: string;
  /** Whether it is the program of the RUN line. */
  named: boolean;
}

/** A name from a document goes into a notification, which would make a link of `[a](b)`. */
export function isPlainName(name: string): boolean {
  return /^[\w.+-]+$/.test(name);
}

/** The `*-opt` programs at hand, the one that a RUN line names first. None is started. */
export function findDrivers(named: string | undefined, places: DriverPlaces): DriverChoice[] {
  const { workspaceFolder } = places;
  const bare = (name: string) => name.replace(/-\d+$/, "");
  const choicesIn = (folder: string, setting: (name: string) => string) =>
    places
      .programsIn(folder, (name) => bare(name).endsWith("-opt") || bare(name) === named)
      .map((name) => ({
        setting: setting(name),
        file: path.join(folder, name),
        named: bare(name) === named,
      }));
  const built =
    workspaceFolder === undefined
      ? []
      : BUILD_FOLDERS.flatMap((folder) =>
          choicesIn(path.join(workspaceFolder, folder), (name) => `${folder}/${name}`),
        );
  const installed = places.searchPath
    .split(path.delimiter)
    .filter((folder) => path.isAbsolute(folder))
    .flatMap((folder) => choicesIn(folder, (name) => name));
  return [...built, ...installed]
    .filter((one, index, all) => all.findIndex(({ setting }) => setting === one.setting) === index)
    .sort((a, b) => Number(b.named) - Number(a.named));
}
