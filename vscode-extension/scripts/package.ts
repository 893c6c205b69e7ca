// Makes transform-lsp.vsix. It holds the built server, unless there is none or --no-server is given.
// scripts/package passes --standalone, a folder with the self-contained server, and --out.
import { createVSIX } from "@vscode/vsce";
import * as fs from "node:fs";
import * as path from "node:path";
import { parseArgs } from "node:util";
import { bundle, DIST } from "./bundle";
import { BUILT_SERVER, EXTENSION_FOLDER, VSIX } from "./paths";

const { values } = parseArgs({
  options: {
    "no-server": { type: "boolean" },
    standalone: { type: "string" },
    out: { type: "string" },
  },
});
const withServer =
  values.standalone !== undefined || (!values["no-server"] && fs.existsSync(BUILT_SERVER));

bundle();
if (values.standalone !== undefined) fs.cpSync(values.standalone, DIST, { recursive: true });
else if (withServer)
  fs.cpSync(BUILT_SERVER, path.join(DIST, "bin", "transform-lsp"), { dereference: true });
else console.log("The package holds no server: the extension will look for one on PATH.");

createVSIX({
  cwd: EXTENSION_FOLDER,
  packagePath: values.out ?? VSIX,
  target: withServer ? `${process.platform}-${process.arch}` : undefined,
  dependencies: false,
  allowMissingRepository: true,
  // It is in dist/, where vsce does not look.
  skipLicense: true,
}).catch((error: unknown) => {
  console.error(String(error));
  process.exitCode = 1;
});
