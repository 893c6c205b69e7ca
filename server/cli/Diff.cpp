#include "server/cli/Diff.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

#include <algorithm>

namespace tlsp::cli {
namespace {

using llvm::StringRef;
using Lines = std::vector<StringRef>;

constexpr std::size_t kContext = 3;
/// The search needs memory quadratic in the edits. Past this, what is left counts as replaced.
constexpr int kMaxEdits = 4000;

/// A line of each text.
struct Pair {
  std::size_t before = 0;
  std::size_t after = 0;
};

Lines linesOf(StringRef text) {
  Lines lines;
  while (!text.empty()) {
    auto [line, rest] = text.split('\n');
    lines.push_back(line);
    text = rest;
  }
  return lines;
}

/// The numbers of the lines that occur in `other` too. No other can be kept, and leaving them out
/// makes the search cheap when a step rewrites everything.
std::vector<std::size_t> sharedLines(const Lines &lines, const Lines &other) {
  llvm::DenseSet<StringRef> known(other.begin(), other.end());
  std::vector<std::size_t> shared;
  for (auto [number, line] : llvm::enumerate(lines))
    if (known.contains(line))
      shared.push_back(number);
  return shared;
}

/// The lines that stay, in order, by Myers' greedy algorithm.
std::vector<Pair> keptLines(const Lines &before, const Lines &after) {
  std::vector<std::size_t> left = sharedLines(before, after);
  std::vector<std::size_t> right = sharedLines(after, before);
  auto width = static_cast<int>(left.size());
  auto height = static_cast<int>(right.size());

  // reach[d][i] is how far d edits get in `left`, on the diagonal 2 * i - d.
  std::vector<std::vector<int>> reach;
  auto comesByInsertion = [&](int d, int i) {
    return i == 0 || (i < d && reach[d - 1][i - 1] < reach[d - 1][i]);
  };
  auto startOf = [&](int d, int i) {
    if (d == 0)
      return 0;
    return comesByInsertion(d, i) ? reach[d - 1][i] : reach[d - 1][i - 1] + 1;
  };
  int lastD = 0;
  int lastI = 0;
  for (int d = 0, furthest = 0; d <= kMaxEdits && furthest < width + height; ++d) {
    std::vector<int> row(d + 1);
    for (int i = 0; i <= d; ++i) {
      int x = startOf(d, i);
      int y = x - ((2 * i) - d);
      for (; x < width && y < height && before[left[x]] == after[right[y]]; ++y)
        ++x;
      row[i] = x;
      if (x <= width && y <= height && x + y > furthest) {
        furthest = x + y;
        lastD = d;
        lastI = i;
      }
    }
    reach.push_back(std::move(row));
  }

  std::vector<Pair> kept;
  for (int d = lastD, i = lastI; d >= 0 && !reach.empty(); --d) {
    for (int x = reach[d][i] - 1; x >= startOf(d, i); --x)
      kept.push_back({left[x], right[x - ((2 * i) - d)]});
    i -= d == 0 || comesByInsertion(d, i) ? 0 : 1;
  }
  std::ranges::reverse(kept);
  return kept;
}

/// Lines [begin, end) of the one text become those of the other.
struct Change {
  Pair begin;
  Pair end;
};

std::string spanText(std::size_t begin, std::size_t end) {
  return std::to_string(begin == end ? begin : begin + 1) + "," + std::to_string(end - begin);
}

} // namespace

std::vector<std::string> unifiedDiff(std::string_view beforeText, std::string_view afterText) {
  Lines before = linesOf(beforeText);
  Lines after = linesOf(afterText);
  std::vector<Pair> kept = keptLines(before, after);
  kept.push_back({before.size(), after.size()});

  std::vector<Change> changes;
  Pair at;
  for (Pair pair : kept) {
    if (pair.before > at.before || pair.after > at.after)
      changes.push_back({at, pair});
    at = {pair.before + 1, pair.after + 1};
  }

  std::vector<std::string> diff;
  auto add = [&](const char *sign, const Lines &lines, std::size_t begin, std::size_t end) {
    for (std::size_t number = begin; number < end; ++number)
      diff.push_back(sign + lines[number].str());
  };
  for (auto first = changes.begin(), last = first; first != changes.end(); first = ++last) {
    while (last + 1 != changes.end() && last[1].begin.before - last->end.before <= 2 * kContext)
      ++last;
    std::size_t lead = std::min(kContext, first->begin.before);
    std::size_t tail = std::min(kContext, before.size() - last->end.before);
    diff.push_back("@@ -" + spanText(first->begin.before - lead, last->end.before + tail) + " +" +
                   spanText(first->begin.after - lead, last->end.after + tail) + " @@");
    std::size_t shown = first->begin.before - lead;
    for (auto change = first; change <= last; ++change) {
      add(" ", before, shown, change->begin.before);
      add("-", before, change->begin.before, change->end.before);
      add("+", after, change->begin.after, change->end.after);
      shown = change->end.before;
    }
    add(" ", before, shown, shown + tail);
  }
  return diff;
}

} // namespace tlsp::cli
