import * as esbuild from "esbuild";
import * as fs from "node:fs";
import * as path from "node:path";
import { EXTENSION_FOLDER, PROJECT_FOLDER } from "./paths";

export const DIST = path.join(EXTENSION_FOLDER, "dist");

/** The licences of the packages that went into the bundle, which ask to be passed on with it. */
function thirdPartyNotices(inputs: string[]): string {
  const folders = inputs.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
  return [...new Set(folders)]
    .map((folder) => {
      const absolute = path.join(EXTENSION_FOLDER, folder);
      const licence = fs.readdirSync(absolute).find((name) => /^licen[cs]e/i.test(name));
      if (!licence) throw new Error(`${folder} has no licence file`);
      return `${path.basename(folder)}\n\n${fs.readFileSync(path.join(absolute, licence), "utf8")}`;
    })
    .join("\n\n");
}

/** Fills dist/ with all that the extension needs but the server. */
export function bundle(): void {
  fs.rmSync(DIST, { recursive: true, force: true });
  const { metafile } = esbuild.buildSync({
    absWorkingDir: EXTENSION_FOLDER,
    entryPoints: ["src/extension.ts"],
    outdir: DIST,
    bundle: true,
    platform: "node",
    target: "node20",
    external: ["vscode"],
    metafile: true,
  });
  fs.writeFileSync(path.join(DIST, "NOTICES.txt"), thirdPartyNotices(Object.keys(metafile.inputs)));
  const schema = "transform-lsp.schema.json";
  fs.copyFileSync(path.join(PROJECT_FOLDER, "schemas", schema), path.join(DIST, schema));
  fs.copyFileSync(path.join(PROJECT_FOLDER, "LICENSE"), path.join(DIST, "LICENSE.txt"));
}
