#include "core/execute/run/SizeSearch.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

#include <numeric>

namespace tlsp::execute {
namespace {

constexpr unsigned kMostTries = 4000;

class SizeSearch {
public:
  SizeSearch(Sizes start, Sizes values, llvm::function_ref<unsigned(const Sizes &)> progress)
      : best(std::move(start)), values(std::move(values)), progress(progress),
        furthest(progress(best)) {}

  std::optional<Sizes> run() {
    while (furthest != kAllChecksPassed)
      if (!changeOne() && !changeAllAlike() && !changeTwo())
        return std::nullopt;
    shrinkToFit();
    return best;
  }

private:
  bool improves(const Sizes &sizes) {
    if (sizes == best || ++tries > kMostTries)
      return false;
    unsigned reached = progress(sizes);
    if (reached <= furthest)
      return false;
    best = sizes;
    furthest = reached;
    return true;
  }

  /// Later arguments tend to be outputs, whose sizes follow from the others'.
  bool changeOne() {
    for (std::int64_t value : values) {
      for (std::size_t index = best.size(); index-- > 0;) {
        Sizes sizes = best;
        sizes[index] = value;
        if (improves(sizes))
          return true;
      }
    }
    return false;
  }

  bool changeAllAlike() {
    for (std::int64_t old : llvm::SetVector<std::int64_t>(best.begin(), best.end())) {
      for (std::int64_t value : values) {
        Sizes sizes = best;
        std::ranges::replace(sizes, old, value);
        if (improves(sizes))
          return true;
      }
    }
    return false;
  }

  bool changeTwo() {
    for (std::int64_t value : values) {
      for (std::size_t first = 0; first < best.size() && tries < kMostTries; ++first) {
        for (std::size_t second = 0; second < first; ++second) {
          Sizes sizes = best;
          sizes[first] = sizes[second] = value;
          if (improves(sizes))
            return true;
        }
      }
    }
    return false;
  }

  /// An operand may be larger than its op needs, but in real use it is not.
  void shrinkToFit() {
    for (std::int64_t &size : best) {
      for (std::int64_t tooSmall = kGuessedSize; tooSmall + 1 < size;) {
        std::int64_t valid = std::exchange(size, std::midpoint(tooSmall, size));
        if (progress(best) != kAllChecksPassed)
          tooSmall = std::exchange(size, valid);
      }
    }
  }

  Sizes best;
  const Sizes values;
  llvm::function_ref<unsigned(const Sizes &)> progress;
  unsigned furthest;
  unsigned tries = 0;
};

} // namespace

std::optional<Sizes> searchSizes(std::size_t count, const Sizes &staticSizes, std::int64_t largest,
                                 llvm::function_ref<unsigned(const Sizes &)> progress) {
  // Sizes that test much come first: 1 and 0 pass most checks, and hide most mistakes.
  llvm::SetVector<std::int64_t> values;
  values.insert_range(std::array{3, 29, 5, 7, 2, 4});
  values.insert_range(staticSizes);
  values.insert_range(std::array{6, 8, 9, 10, 11, 12, 16, 32, 53, 64, 1});
  for (std::int64_t size : staticSizes)
    values.insert(size * kGuessedSize);
  values.insert_range(std::array<std::int64_t, 2>{kGuessedSize * kGuessedSize, 0});
  values.remove_if([&](std::int64_t value) { return value > largest; });
  return SizeSearch(Sizes(count, std::min(kGuessedSize, largest)), {values.begin(), values.end()},
                    progress)
      .run();
}

} // namespace tlsp::execute
