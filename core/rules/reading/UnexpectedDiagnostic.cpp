#include "core/rules/Rule.h"
#include "core/rules/support/Example.h"

namespace tlsp {

// Found by core/query/ExpectationCheck.cpp.
extern const Rule kUnexpectedDiagnosticRule{
    .id = rule::kUnexpectedDiagnostic,
    .summary = "MLIR gives a warning, a remark or a note that no `expected-*` comment names.",
    .explanation = "The test would fail under `--verify-diagnostics`. This is reported only where "
                   "the file was run as its `RUN` line runs it.",
    .broken = "// RUN: mlir-opt %s --transform-interpreter --verify-diagnostics\n" TLSP_EXAMPLE(R"(
    %count = transform.num_associations %mm : (!transform.any_op) -> !transform.param<i64>
    transform.debug.emit_param_as_remark %count : !transform.param<i64>)"),
    .repaired =
        "// RUN: mlir-opt %s --transform-interpreter --verify-diagnostics\n" TLSP_EXAMPLE(R"(
    %count = transform.num_associations %mm : (!transform.any_op) -> !transform.param<i64>
    // expected-remark @below {{1 : i64}}
    transform.debug.emit_param_as_remark %count : !transform.param<i64>)"),
};

} // namespace tlsp
