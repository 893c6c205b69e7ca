#pragma once

#include "core/ir/Program.h"

namespace tlsp {

struct ReadModule {
  /// Never null. If the payload cannot be read, it has only the scripts and the modules around
  /// them.
  mlir::OwningOpRef<mlir::ModuleOp> module;
  bool hasPayload = false;
  /// Why the payload is missing or unfit; empty if it is sound.
  std::string payloadProblem;
  Obstacle obstacle = Obstacle::BrokenPayload;
};

/// Reads part of a file. The payload is parsed and verified apart from the scripts in it, so that
/// neither costs the other. The scripts are not verified yet.
ReadModule readModule(Program &program, FileId file, Range part,
                      llvm::ArrayRef<Range> omitted = {});

} // namespace tlsp
