#pragma once

// The frame that the rules' examples share. These are macros so that each example stays one string
// literal. It is `TLSP_EXAMPLE_START`, the example's own lines, then `TLSP_EXAMPLE_END`.

#define TLSP_EXAMPLE_START                                                                         \
  "module attributes {transform.with_named_sequence} {\n"                                          \
  "  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) "   \
  "{\n"                                                                                            \
  "    %fn = transform.structured.match ops{[\"func.func\"]} in %root\n"                           \
  "      : (!transform.any_op) -> !transform.any_op\n"                                             \
  "    %mm = transform.structured.match ops{[\"linalg.matmul\"]} in %fn\n"                         \
  "      : (!transform.any_op) -> !transform.any_op"

#define TLSP_EXAMPLE_PAYLOAD                                                                       \
  "func.func @layer(%x: tensor<256x128xf32>, %w: tensor<128x256xf32>) -> tensor<256x256xf32> {\n"  \
  "  %zero = arith.constant 0.0 : f32\n"                                                           \
  "  %empty = tensor.empty() : tensor<256x256xf32>\n"                                              \
  "  %acc = linalg.fill ins(%zero : f32) outs(%empty : tensor<256x256xf32>) -> "                   \
  "tensor<256x256xf32>\n"                                                                          \
  "  %y = linalg.matmul ins(%x, %w : tensor<256x128xf32>, tensor<128x256xf32>)\n"                  \
  "                     outs(%acc : tensor<256x256xf32>) -> tensor<256x256xf32>\n"                 \
  "  return %y : tensor<256x256xf32>\n"                                                            \
  "}\n"

#define TLSP_EXAMPLE_END "\n    transform.yield\n  }\n}\n" TLSP_EXAMPLE_PAYLOAD

/// A file whose entry point has `%root`, `%fn` and `%mm`, and goes on with `lines`.
#define TLSP_EXAMPLE(lines) TLSP_EXAMPLE_START lines TLSP_EXAMPLE_END

/// A file with a payload of its own, whose entry point has `%op`, an op of this name.
#define TLSP_PAYLOAD_EXAMPLE(name, lines, payload)                                                 \
  "module attributes {transform.with_named_sequence} {\n"                                          \
  "  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) "   \
  "{\n"                                                                                            \
  "    %op = transform.structured.match ops{[\"" name "\"]} in %root\n"                            \
  "      : (!transform.any_op) -> !transform.any_op\n" lines                                       \
  "    transform.yield\n  }\n}\n" payload

#define TLSP_EXAMPLE_BUFFERS                                                                       \
  "!matrix = memref<128x128xf32>\n"                                                                \
  "func.func @product(%x: !matrix, %w: !matrix, %y: !matrix) {\n"                                  \
  "  linalg.matmul ins(%x, %w : !matrix, !matrix) outs(%y : !matrix)\n"                            \
  "  return\n"                                                                                     \
  "}\n"

/// A file with `lines` in its script module, and the same payload.
#define TLSP_MODULE_EXAMPLE(lines)                                                                 \
  "module attributes {transform.with_named_sequence} {" lines "\n}\n" TLSP_EXAMPLE_PAYLOAD
