import assert from "node:assert/strict";
import { test } from "node:test";
import { writeSetting } from "../../src/model/settingsComment";

function written(text: string, value = "b.mlir"): string {
  return writeSetting(text, "payload", value).reduceRight(
    (result, change) => result.slice(0, change.start) + change.text + result.slice(change.end),
    text,
  );
}

const CASES: [title: string, before: string, after: string][] = [
  ["starts a comment", "module {}", "// transform-lsp: payload=b.mlir\nmodule {}"],
  [
    "joins a comment",
    "// transform-lsp: run=true \r\n",
    "// transform-lsp: run=true payload=b.mlir \r\n",
  ],
  [
    "replaces a quoted value",
    '// transform-lsp: payload = "a b" run=true',
    "// transform-lsp: payload=b.mlir run=true",
  ],
  [
    "replaces a value after code",
    "} /// transform-lsp: payload=a",
    "} /// transform-lsp: payload=b.mlir",
  ],
  [
    "stays out of a remark",
    "// transform-lsp: run=true // payload=a",
    "// transform-lsp: run=true payload=b.mlir // payload=a",
  ],
  [
    "stays out of another value",
    '// transform-lsp: library="payload=a"',
    '// transform-lsp: library="payload=a" payload=b.mlir',
  ],
  [
    "stays out of a string",
    '"// transform-lsp: payload=a"',
    '// transform-lsp: payload=b.mlir\n"// transform-lsp: payload=a"',
  ],
  [
    "stays out of an ignore comment",
    "// transform-lsp: ignore=x",
    "// transform-lsp: payload=b.mlir\n// transform-lsp: ignore=x",
  ],
];
for (const [title, before, after] of CASES) {
  test(`writing a setting ${title}`, () => assert.equal(written(before), after));
}

test("a value with spaces is quoted", () => {
  assert.equal(written("", "a b"), '// transform-lsp: payload="a b"\n');
  assert.equal(written("", 'a "b"'), `// transform-lsp: payload='a "b"'\n`);
});
