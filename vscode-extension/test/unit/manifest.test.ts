import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";
import { test } from "node:test";
import manifest from "../../package.json";
import { PROJECT_FOLDER } from "../../scripts/paths";

const read = (file: string) => fs.readFileSync(path.join(PROJECT_FOLDER, file), "utf8");
const { commands, configuration } = manifest.contributes;
const settings = new Map<string, { default: unknown }>(
  configuration.flatMap((section) => Object.entries(section.properties)),
);

test("every setting of the server is offered, with the server's default", () => {
  const rows = [
    ...read("docs/protocol.md").matchAll(/^\| `(transformLsp\.[\w.]+)` \| `(.*?)` \|/gm),
  ];
  assert.ok(rows.length > 0);
  for (const [, name = "", value = ""] of rows) {
    assert.deepEqual(settings.get(name)?.default, JSON.parse(value), name);
  }
});

test("every setting and command is documented", () => {
  const docs = read("docs/vscode.md") + read("docs/protocol.md");
  const names = [...settings.keys(), ...commands.map(({ title }) => title.replace("…", ""))];
  assert.deepEqual(
    names.filter((name) => !docs.includes(name)),
    [],
  );
});

test("every command has a handler", () => {
  const handlers = read("vscode-extension/src/commands/register.ts");
  for (const { command } of commands) {
    assert.match(handlers, new RegExp(`^ +${command.replace("transformLsp.", "")}: \\(`, "m"));
  }
});

test("an untrusted folder can set nothing of the server, the driver or executing", () => {
  assert.deepEqual(
    manifest.capabilities.untrustedWorkspaces.restrictedConfigurations,
    [...settings.keys()].filter((name) => /^transformLsp\.(server\.|driver\.|verify$)/.test(name)),
  );
});

test("the lock file leaves the registry to whoever installs", () => {
  assert.doesNotMatch(read("vscode-extension/package-lock.json"), /"resolved"/);
});
