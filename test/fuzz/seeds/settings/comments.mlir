// transform-lsp: payload="my model.mlir" library=lib/ entry-point=main root-tag=start // why
// transform-lsp: bind=#1;2 passes-before=cse run=true template=false timeout=2.5
// transform-lsp: allow-unregistered-dialects=true ignore-file=opaque-op,unknown-op
// transform-lsp: ignore=empty-handle
%a = transform.structured.match ops{["${OP}", "@OP@", "{{op}}"]} in %root {% if x %}
// expected-error-re @below {{needs {{[0-9]+ (op|value)s?}} here}}
// expected-note @+1 {{this one}}
transform.yield // expected-remark @unknown {{done}}
