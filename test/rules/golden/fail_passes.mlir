// transform-lsp: payload=inputs/matmul.mlir

transform.sequence failures(propagate) {
^bb0(%root: !op):
  %fn = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
  %new = transform.apply_registered_pass "canonicalise" to %fn : (!op) -> !op
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !op):
  %fn = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
  %new = transform.apply_registered_pass "canonicalize" with options = {"top-dwn" = true} to %fn : (!op) -> !op
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !op):
  %fn = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
  %new = transform.apply_registered_pass "canonicalize" with options = {"speed" = 3} to %fn : (!op) -> !op
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !op):
  %fn = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
  %new = transform.apply_registered_pass "canonicalize" with options = {"max-iterations" = "many"} to %fn : (!op) -> !op
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !op):
  %fn = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
  %new = transform.apply_registered_pass "acme-lower-everything" to %fn : (!op) -> !op
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !op):
  %fn = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
  %new = transform.apply_registered_pass "--cse" to %fn : (!op) -> !op
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !op):
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %new = transform.apply_registered_pass "canonicalize" to %mm : (!op) -> !op
}

// -----

transform.sequence failures(propagate) {
^bb0(%root: !op):
  %fn = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
  %new = transform.apply_registered_pass "one-shot-bufferize" to %fn : (!op) -> !op
}

// FINDINGS
// 6 `"canonicalise"` error unknown-pass: no pass is named canonicalise; did you mean canonicalize?
//     fix: Change to canonicalize
//         6 `canonicalise` -> `canonicalize`
// 14 `"top-dwn"` error unknown-pass: canonicalize has no option top-dwn; did you mean top-down?
//     fix: Change to top-down
//         14 `top-dwn` -> `top-down`
// 22 `"speed"` error unknown-pass: canonicalize has no option speed; it has top-down, region-simplify, max-iterations, max-num-rewrites, test-convergence, disable-patterns and enable-patterns
// 30 `"max-iterations"` error unknown-pass: canonicalize does not accept max-iterations=many
// 38 `"acme-lower-everything"` error unknown-pass: no pass is named acme-lower-everything; if it is your project's, load it with --load-pass-plugin
// 46 `"--cse"` error unknown-pass: no pass is named --cse; did you mean cse?
//     fix: Change to cse
//         46 `--cse` -> `cse`
// 54 `%mm` error wrong-target: apply_registered_pass needs an op that is isolated from above, such as a function, but %mm holds 1 linalg.matmul
//     see matmul.mlir:5 `linalg.matmul`: the linalg.matmul comes from here
// 62 `%fn` error wrong-target: apply_registered_pass needs a builtin.module for one-shot-bufferize, but %fn holds 1 func.func
//     see matmul.mlir:1 `func.func`: the func.func comes from here
