#include "core/rules/Rule.h"
#include "core/rules/support/Example.h"

namespace tlsp {

// Found by core/query/ExpectationCheck.cpp.
extern const Rule kMissingExpectedRule{
    .id = rule::kMissingExpected,
    .summary = "An `expected-*` comment names a diagnostic that MLIR did not give.",
    .explanation = "The test would fail under `--verify-diagnostics`. This is reported only where "
                   "the file was run as its `RUN` line runs it.",
    .broken = "// RUN: mlir-opt %s --transform-interpreter --verify-diagnostics\n" TLSP_EXAMPLE(R"(
    // expected-error @below {{wrong operation name}}
    transform.match.operation_name %mm ["linalg.matmul"] : !transform.any_op)"),
    .repaired =
        "// RUN: mlir-opt %s --transform-interpreter --verify-diagnostics\n" TLSP_EXAMPLE(R"(
    // expected-error @below {{wrong operation name}}
    transform.match.operation_name %mm ["linalg.fill"] : !transform.any_op)"),
};

} // namespace tlsp
