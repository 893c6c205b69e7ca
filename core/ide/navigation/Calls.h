#pragma once

#include "core/ide/navigation/Navigation.h"

/// Which sequence or function refers to which: includes, matchers, actions and calls alike.
namespace tlsp {

struct Caller {
  IndexedFilePtr file;
  StatementId statement = 0;
  std::vector<Range> sites;
};

/// Those that hold the uses among these occurrences of a symbol.
std::vector<Caller> findCallers(const std::vector<Occurrence> &occurrences);

struct Callee {
  /// The first of the sites.
  Mention mention;
  std::vector<Range> sites;
};

/// The symbols that the statement refers to, in order of first mention.
std::vector<Callee> findCallees(const IndexedFile &file, StatementId statement);

} // namespace tlsp
