#pragma once

#include <map>
#include <string>
#include <vector>

namespace tlsp {

/// One statement cut out of a file, so that errors elsewhere do not keep MLIR from reading it.
struct Probe {
  /// The definitions of the aliases that it needs.
  std::string aliases;
  std::string statement;
  /// If its op name has no dialect: the names of the ops around it as they are written, outermost
  /// first and its own last, and where in `statement` its own starts.
  std::vector<std::string> path = {};
  std::size_t nameAt = 0;
};

/// What MLIR's parser would take next.
struct Expected {
  /// Keywords and punctuation.
  std::vector<std::string> tokens;
  bool value = false;
  bool type = false;
  bool attribute = false;
};

/// What MLIR's parser made of a statement.
struct ParsedStatement {
  /// Empty if it did not parse.
  std::string opName;
  std::vector<std::string> resultTypes;
  /// Of the arguments that its own syntax declares, by name with `%`.
  std::map<std::string, std::string> argumentTypes;
  /// The op in generic form, without its result names and with its regions left empty.
  std::string genericForm;
};

struct ProbeAnswer {
  Expected expected;
  std::vector<ParsedStatement> statements;
};

/// Asks MLIR's parser about single statements. It reads none of the project's files.
struct ProbeQuery {
  using Answer = ProbeAnswer;
  /// Text that ends at the cursor, which in an alias lies in `aliases`. It may be empty.
  Probe unfinished;
  std::vector<Probe> statements;
};

} // namespace tlsp
