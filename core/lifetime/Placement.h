#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <vector>

namespace tlsp::lifetime {

/// Where the ops of one result lie, relative to an operand or to another result. This is what
/// effects cannot say; whether an operand is consumed is never decided here.
struct Placement {
  enum class Where : std::uint8_t {
    /// The operand's ops, or for a value handle their results.
    Same,
    /// Ops that exist already, inside the operand's.
    Found,
    /// The producers of operands of the operand's ops.
    Producer,
    /// The users of their results.
    User,
    /// New or rewritten ops that lie where the operand's lay.
    Beside,
    /// New ops inside the operand's.
    Inside,
    /// New ops directly inside those of the result `anchor`.
    InResult,
    /// Loops, each directly inside the one before; the first lies where the operand's ops lay.
    LoopNest,
    /// New ops somewhere in the function of the operand's.
    InFunction,
    /// New ops somewhere in their module.
    InModule,
    /// A parameter, or ops of which nothing useful is known.
    Unrelated,
  };
  /// For `anchor`: the last result of the op.
  static constexpr int kLast = -1;
  /// For `names`: those of the operand's ops.
  static constexpr const char *kKept = "=";
  /// For `names`: any with the Linalg interface.
  static constexpr const char *kLinalg = "*";

  Where where = Where::Unrelated;
  /// Separated by blanks; empty if unknown.
  const char *names = "";
  /// The operand that it is placed by and takes its names from.
  unsigned operand = 0;
  int anchor = 0;
  /// Whether a script goes on with this result in place of the operand.
  bool succeeds = false;
  /// Whether it has an op for each of the operand's, whenever the step succeeds.
  bool total = false;
  /// Whether it stands for any number of results.
  bool variadic = false;
};

/// The placement of each result of an op with this many; empty if the op has no entry.
std::vector<Placement> resultPlacements(llvm::StringRef opName, unsigned results);

/// Whether the table has an entry for the op, or the analysis follows it by itself.
bool hasResultModel(llvm::StringRef opName);

/// Whether the op is meant for whole functions or modules, which tells what a target of unknown
/// name is.
bool takesWholeFunctions(llvm::StringRef opName);

/// Every op name for which `hasResultModel` holds.
std::vector<std::string> modelledOps();

} // namespace tlsp::lifetime
