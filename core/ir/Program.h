#pragma once

#include "core/ir/SourceIndex.h"
#include "core/trace/SoundPayload.h"

#include "mlir/IR/AsmState.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/ADT/StringSet.h"

namespace tlsp {

/// A statement that MLIR could not read or verify, or that names something we lack.
/// The rules decide how each is worded.
struct LoadProblem {
  enum class Kind : std::uint8_t {
    Syntax,
    Invalid,
    /// A warning from the parser or the verifier.
    Warning,
    /// An op name that is not registered. `span` is the name.
    UnknownOp,
    /// An attribute or type of a dialect that we lack, in a script. `subject` is its name.
    UnknownDialect,
    /// A reference to a sequence that is neither defined nor declared. `subject` is its name.
    UndefinedSequence,
    /// An op that cannot stand in its parent. `subject` is the parent's name.
    Misplaced,
    /// Libraries that cannot be merged.
    Link,
    /// Text beyond one of our limits.
    Limit,
  };
  Kind kind = Kind::Syntax;
  Span span;
  std::string message = {};
  /// The statement and its op name, where the problem lies in one.
  Range statement = {};
  std::string opName = {};
  std::string subject = {};
  bool inScript = true;
  /// The script op that stands for the statement now, often a placeholder; may be null.
  mlir::Operation *op = nullptr;
  /// MLIR's diagnostic and its notes, if it gave one.
  std::vector<MlirDiagnostic> upstream = {};
  /// Whether it is a bracket or a string that is left open, which no build of MLIR reads.
  bool breaksAnyParser = false;
};

/// One section with its libraries and payload, as far as they could be read. Lives in a job.
///
/// Its scripts are safe to analyse: what did not parse or verify is an `OpaqueOp`, every block has
/// its terminator, and every op in the body of a sequence is a transform op. Annotations on the
/// arguments of named sequences may be wrong or missing, and includes may be recursive.
struct Program {
  Program(mlir::MLIRContext &context, const Inputs &inputs)
      : context(context), inputs(inputs), source(inputs) {}

  mlir::MLIRContext &context;
  const Inputs &inputs;
  SourceIndex source;
  /// The part of the main file that it was read from.
  Range section;

  /// File metadata that no dialect claims, which `mlir-opt` prints back.
  mutable mlir::FallbackAsmResourceMap resources;

  /// The section, with its libraries linked in.
  mlir::OwningOpRef<mlir::ModuleOp> module;
  /// A separate payload file, or a copy of the section if the script is to be no part of it.
  mlir::OwningOpRef<mlir::ModuleOp> payloadModule;
  /// The libraries, if they could not be linked into `module`.
  mlir::OwningOpRef<mlir::ModuleOp> libraryModule;

  /// The outermost transform ops, named sequences among them, those of libraries too.
  std::vector<mlir::Operation *> scripts;
  /// What a run starts with: one named sequence, or the top-level sequences in order, or nothing.
  std::vector<mlir::Operation *> entries;

  /// Whether there is any op beside scripts and modules.
  bool hasPayload = false;
  /// Why the payload cannot be run on; empty if it can.
  std::string payloadProblem;
  Obstacle payloadObstacle = Obstacle::BrokenPayload;

  /// Script ops that a run must stop at, with the reason. Every `OpaqueOp` is one.
  llvm::DenseMap<mlir::Operation *, std::string> blockers;
  std::vector<LoadProblem> problems;
  /// Named sequences whose first line is broken; naming one is no further mistake.
  llvm::StringSet<> brokenSequences;
  /// Ops that were read with a stand-in for a foreign type or a template's placeholder, or hold a
  /// foreign attribute. They may not verify, and their attributes are not to be judged.
  llvm::DenseSet<mlir::Operation *> tolerated;
  /// The placeholders and bare words of a template that have no value.
  std::vector<Span> unfilled;
  /// Whether a script op was kept although the verifier rejects it, with no problem to say so.
  bool unverified = false;

  mlir::ModuleOp payload() const { return payloadModule ? *payloadModule : *module; }
  /// Whether all of it was read, so that `mlir-opt` would accept it.
  bool isWhole() const;
  /// Whether nothing outside the scripts is wrong or missing.
  bool payloadIsSound = false;
};

/// How many arguments of a sequence, after the first, the settings do not bind.
std::size_t countUnboundArguments(const Program &program, mlir::Operation *entry);

/// Reads the section of the main file at `section`. It never fails: see `Program::problems`.
std::unique_ptr<Program> loadProgram(mlir::MLIRContext &context, const Inputs &inputs,
                                     Range section, const std::optional<SoundPayload> &sound = {},
                                     std::uint32_t payloadSection = 0);

} // namespace tlsp
