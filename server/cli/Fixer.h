#pragma once

#include "core/findings/Finding.h"
#include "core/source/SourceFile.h"

#include <set>

namespace tlsp::cli {

/// Repairs one file in rounds, since a fix may uncover the next finding or overlap another fix.
class Fixer {
public:
  Fixer(SourceFile original, bool allowUnsafe);

  /// Takes the findings of the text last returned, at first those of the original. Returns the next
  /// text to analyse, or nothing when `text()` is final. A fix that adds a syntax error is undone.
  std::optional<SourceFile> advance(std::vector<Finding> findings);

  const SourceFile &text() const { return accepted; }
  std::size_t appliedCount() const { return applied; }
  /// The findings of `text()` that keep a fix which was undone, or for which no round was left.
  std::size_t declinedCount() const;

private:
  void judge(std::vector<Finding> findings);
  std::vector<TextEdit> chooseEdits();

  bool allowUnsafe;
  SourceFile accepted;
  std::vector<Finding> acceptedFindings;
  std::size_t applied = 0;

  std::optional<SourceFile> proposed;
  std::vector<Fix> proposedFixes;
  /// Set once fixes did harm together, to find the one to blame.
  bool oneAtATime = false;
  std::vector<Fix> refused;
  /// Hashes of the accepted texts, so that fixes which undo each other come to an end.
  std::set<std::size_t> seenTexts;
  unsigned rounds = 0;
};

} // namespace tlsp::cli
