import { expect, test } from "../support/fixtures";

/** Only `mlir-opt` has MLIR's `test` dialect, so no other engine can show this payload. */
const SCRIPT = `func.func @f(%a: tensor<64x64xf32>) -> tensor<64x64xf32> {
  test.format_symbol_name_attr_op @own
  %0 = linalg.exp ins(%a : tensor<64x64xf32>) outs(%a : tensor<64x64xf32>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}
!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %exp = transform.structured.match ops{["linalg.exp"]} in %root : (!op) -> !op
    %tile, %loop = transform.structured.tile_using_for %exp tile_sizes [8] : (!op) -> (!op, !op)
    transform.yield
  }
}
`;

test("the packaged server previews a script through a driver", async ({ code }) => {
  await code.open("driven.mlir", SCRIPT);
  await expect(code.status).toContainText("test dialect");
  await code.configure({ "transformLsp.driver.path": "mlir-opt-22" });
  await expect(code.status).toContainText("applied");

  await code.goTo(SCRIPT, "8]");
  await code.page.keyboard.press("Control+k");
  await code.page.keyboard.press("v");
  await expect(code.preview).toContainText("test.format_symbol_name_attr_op");
  await expect(code.preview).toContainText("tensor<8x64xf32>");
  await code.overtype(1, "16");
  await expect(code.preview).toContainText("tensor<16x64xf32>");
  await code.configure({});
});
