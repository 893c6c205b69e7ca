// RUN: mlir-opt %s --split-input-file --verify-diagnostics --cse -allow-unregistered-dialect \
// RUN:   --transform-preload-library='transform-library-paths=%S/lib,%p/more.mlir' \
// RUN:   --transform-interpreter="entry-point=main debug-payload-root-tag=start" 2>&1 | FileCheck %s
// RUN: not env A=1 acme-opt < %s -o %t && cat %t ; mlir-transform-opt %S/model.mlir --transform=%s
