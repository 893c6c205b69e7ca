#pragma once

#include "core/engines/driver/Invocation.h"

namespace tlsp {

/// How much of the handles the probes show. Each is for a driver that refuses the one before.
enum class ProbeLevel : std::uint8_t {
  All,
  /// Without `transform.debug.*`, so op handles alone.
  OpHandles,
  /// Without the results of statements that we cannot read, whose types are guessed.
  CertainOpHandles,
  /// Only where the run is.
  Markers,
};

struct ProbeRequest {
  ProbeLevel level = ProbeLevel::All;
  /// The payload is printed before and after each execution of these.
  llvm::SmallVector<mlir::Operation *, 2> printAround = {};
  /// Whether it is printed with its aliases and resources.
  bool asFile = false;
};

/// A place at which the script prints a marker.
struct ProbeSite {
  enum class Kind : std::uint8_t {
    BlockStart,
    BlockEnd,
    Step,
    /// What follows is about `handle`.
    Handle,
    /// Once for each op of that handle.
    Count,
    /// The first ops of that handle follow.
    Items,
    /// The payload follows.
    Before,
    After,
  };
  Kind kind = Kind::Step;
  /// The step, or the op that owns `block`.
  mlir::Operation *op = nullptr;
  mlir::Block *block = nullptr;
  mlir::Value handle = {};
};

/// The probes for a program's scripts. Each marker is a `transform.print` named `mark` and the
/// index of its site; the remark on a parameter or a value starts with the same.
///
/// A probe must not keep a handle alive, so it uses one only right after its definition. In a
/// matcher, which changes nothing, the probes come last, and so run only if it accepts.
class Instrumentation {
public:
  Instrumentation(const Program &program, const ProbeRequest &request);

  /// Whether `foreach_match` or `collect_matching` calls the sequence as a matcher.
  bool isMatcher(mlir::Operation *sequence) const;

  /// A hash of the inputs, so that no text in them can pass for a marker.
  std::string mark;
  std::vector<ProbeSite> sites;
  Insertions insertions;

private:
  class BlockProber;

  llvm::StringSet<> matchers;
};

/// The names of the symbols in a script op's own text: all that it may call.
std::vector<std::string> symbolsNamedBy(const SourceIndex &source, mlir::Operation *op);

} // namespace tlsp
