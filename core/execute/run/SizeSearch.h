#pragma once

#include "core/execute/Signature.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <optional>

namespace tlsp::execute {

/// A prime, so that no tile divides it.
inline constexpr std::int64_t kGuessedSize = 13;
/// The progress of a call that passed all its checks.
inline constexpr unsigned kAllChecksPassed = std::numeric_limits<unsigned>::max();

/// Looks for `count` sizes, none above `largest`, on which a function passes its checks. It changes
/// one or two at a time, for as long as `progress` says that the call then fails a later check.
std::optional<Sizes> searchSizes(std::size_t count, const Sizes &staticSizes, std::int64_t largest,
                                 llvm::function_ref<unsigned(const Sizes &)> progress);

} // namespace tlsp::execute
