import * as path from "node:path";

export const EXTENSION_FOLDER = path.resolve(__dirname, "..");
export const PROJECT_FOLDER = path.dirname(EXTENSION_FOLDER);
export const BUILT_SERVER = path.join(PROJECT_FOLDER, "build", "bin", "transform-lsp");
export const VSIX = path.join(EXTENSION_FOLDER, "transform-lsp.vsix");
