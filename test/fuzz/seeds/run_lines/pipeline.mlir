// DEFINE: %{bind} = debug-bind-trailing-args=func.func,^arith.addf,#1;2
// DEFINE: %{passes} = builtin.module(func.func(cse),transform-interpreter{%{bind}})
// RUN: /usr/bin/mlir-opt-22 %s --pass-pipeline="%{passes}" > %t
// REDEFINE: %{bind} = entry-point=other
// RUN: cat %s | %mlir_opt -p '%{passes}' || true
