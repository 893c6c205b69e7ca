#pragma once

#include "core/execute/run/Heap.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

/// All that executed code can call, and the way back when it fails.
namespace tlsp::execute {

/// Null unless the symbol is on the fixed list: allocation, copying, libm and failed assertions.
void *findRuntimeSymbol(llvm::StringRef name);

struct Fault {
  /// A check is ours, and an assertion the payload's own.
  enum class Kind : std::uint8_t { FailedCheck, FailedAssertion, Crash, OutOfTime, OutOfMemory };
  Kind kind = Kind::Crash;
  /// Completes "it ...", except for the limits.
  std::string description = {};
  /// The position of a failed check among those of its function.
  unsigned check = 0;
};

/// Of this process.
double processorSeconds();

/// The job's signal handler leaves it here.
inline const void *faultAddress = nullptr;

/// Calls `code` on a stack of its own, with `heap` behind `malloc`. It has to be in a job, whose
/// signal handlers lead back here.
std::optional<Fault> runGuarded(Heap &heap, llvm::function_ref<void()> code);

} // namespace tlsp::execute
