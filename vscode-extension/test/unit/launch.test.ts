import assert from "node:assert/strict";
import { test } from "node:test";
import { planLaunch, type ServerSettings } from "../../src/model/launch";

const PACKAGED = "/extension/dist/bin/transform-lsp";
const ON_PATH = "/usr/bin/transform-lsp";

function plan(files: string[], settings: Partial<ServerSettings> = {}, trusted = true) {
  return planLaunch(
    { path: "", args: [], dialectPlugins: [], passPlugins: [], ...settings },
    {
      extensionFolder: "/extension",
      homeFolder: "/home",
      workspaceFolder: "/folder",
      trusted,
      searchPath: ".:/bin:/usr/bin",
      isExecutable: (file) => files.includes(file),
    },
  );
}

test("the setting comes first, then the package, then PATH", () => {
  assert.equal(plan(["/a", PACKAGED, ON_PATH], { path: "/a" }).command, "/a");
  assert.equal(plan([PACKAGED, ON_PATH]).command, PACKAGED);
  assert.equal(plan(["transform-lsp", ON_PATH]).command, ON_PATH);
});

test("the setting may start at home, in the workspace or on PATH", () => {
  const files = ["/home/a", "/folder/b/a", "/bin/a"];
  const paths = ["~/a", "b/a", "${workspaceFolder}/b/a", "a"];
  const found = paths.map((path) => plan(files, { path }).command);
  assert.deepEqual(found, ["/home/a", "/folder/b/a", "/folder/b/a", "/bin/a"]);
});

test("a miss names the places tried, and a named server has no stand-in", () => {
  assert.throws(() => plan([]), /server\.path \(empty\), \/extension\/dist\/bin\/.* on PATH/);
  assert.throws(() => plan([PACKAGED], { path: "/a" }), /Tried \/a, as transformLsp\.server\.path/);
});

test("plugins and arguments reach the command line", () => {
  const { args, cwd } = plan([PACKAGED], {
    dialectPlugins: ["d.so"],
    passPlugins: ["/p.so"],
    args: ["-x"],
  });
  assert.equal(
    args.join(" "),
    "--stdio --load-dialect-plugin /folder/d.so --load-pass-plugin /p.so -x",
  );
  assert.equal(cwd, "/folder");
});

test("no relative path reaches into an untrusted folder", () => {
  assert.throws(() => plan(["/folder/b/a"], { path: "b/a" }, false), /not trusted/);
  assert.throws(() => plan([PACKAGED], { passPlugins: ["p.so"] }, false), {
    setting: "passPlugins",
  });
  assert.equal(plan([PACKAGED], {}, false).cwd, "/extension");
});

test("an argument may name the workspace folder, if that is trusted", () => {
  const args = ["--driver=${workspaceFolder}/my-opt"];
  assert.equal(plan([PACKAGED], { args }).args.at(-1), "--driver=/folder/my-opt");
  assert.throws(() => plan([PACKAGED], { args }, false), /not trusted/);
});
