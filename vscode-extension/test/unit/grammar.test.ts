import assert from "node:assert/strict";
import * as fs from "node:fs";
import { test } from "node:test";
import * as oniguruma from "vscode-oniguruma";
import * as textmate from "vscode-textmate";

async function loadGrammar(): Promise<textmate.IGrammar> {
  await oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const source = fs.readFileSync(require.resolve("../../syntaxes/mlir.tmLanguage.json"), "utf8");
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: () => Promise.resolve(null),
  });
  return registry.addGrammar(textmate.parseRawGrammar(source, "mlir.json"));
}
const grammar = loadGrammar();

const OP = "entity.name.function.operation";
const TYPE = "entity.name.type.builtin";
const KEY = "entity.other.attribute-name";

/** Each line, with whole tokens of it and their innermost scopes. */
const CASES: [string, Record<string, string>][] = [
  [
    "%t, %l:2 = transform.structured.tile_using_for %m#1 tile_sizes [8, -1] : !transform.any_op",
    {
      "%l": "variable.other.value",
      "%m#1": "variable.other.value",
      "transform.structured.tile_using_for": OP,
      "-1": "constant.numeric",
      "!transform.any_op": "entity.name.type.dialect",
    },
  ],
  [
    'transform.named_sequence @"a b"(%r: !op {transform.readonly})',
    {
      "transform.named_sequence": "keyword.control.transform",
      '@"a b"': "variable.other.constant.symbol",
      "transform.readonly": KEY,
    },
  ],
  ["%r = transform.include @f", { "transform.include": "keyword.control.transform" }],
  ["%r = call @f() {index = 1.5e-3}", { call: OP, index: KEY, "1.5e-3": "constant.numeric" }],
  ['"scf.yield"(%0) {s = "a.b"}', { '"scf.yield"': OP, "a.b": "string.quoted.double" }],
  [
    "^bb0(%x: tensor<4x?x[8]xbf16>, %i: index, %c: vector<2xcomplex<f8E4M3FN>>)",
    {
      "^bb0": "entity.name.label",
      "?": "constant.numeric.dimension",
      bf16: TYPE,
      index: TYPE,
      complex: TYPE,
      f8E4M3FN: TYPE,
    },
  ],
  ["index.add %a, %b", { "index.add": OP }],
  [
    'a "//\\0A" // %x "',
    { "\\0A": "constant.character.escape", '// %x "': "comment.line.double-slash" },
  ],
  [
    "// transform-lsp: entry-point=main",
    { "transform-lsp:": "keyword.other.directive", "entry-point": KEY },
  ],
  ["// expected-error @below {{x}}", { "expected-error": "keyword.other.directive" }],
  ["// -----", { "-----": "keyword.control.section" }],
];

for (const [line, expected] of CASES) {
  test(`highlights ${line}`, async () => {
    const { tokens } = (await grammar).tokenizeLine(line, null);
    const scopes = new Map(
      tokens.map((token) => [line.slice(token.startIndex, token.endIndex), token.scopes.at(-1)]),
    );
    for (const [text, scope] of Object.entries(expected)) {
      assert.equal(scopes.get(text), `${scope}.mlir`, text);
    }
  });
}

test("no keyword is found inside a longer word", async () => {
  const { tokens } = (await grammar).tokenizeLine("tile_sizes modulo d0 si32x into_x", null);
  assert.deepEqual(new Set(tokens.flatMap((token) => token.scopes)), new Set(["source.mlir"]));
});

test("an open string ends with its line", async () => {
  const { ruleStack } = (await grammar).tokenizeLine('match ops{["linalg.', null);
  assert.equal(ruleStack.depth, 1);
});
