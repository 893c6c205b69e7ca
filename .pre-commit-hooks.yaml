- id: transform-lsp
  name: transform-lsp
  description: Checks MLIR Transform dialect scripts, with the transform-lsp on PATH.
  language: system
  entry: transform-lsp --check
  files: \.mlir$
  # It uses every core itself, and reports a finding in a shared library once.
  require_serial: true
