#pragma once

#include "core/trace/Trace.h"

#include <map>
#include <string>
#include <vector>

namespace tlsp {

/// One statement cut out of a file, so that errors elsewhere do not keep MLIR from reading it.
struct Probe {
  /// The definitions of the aliases that it needs.
  std::string aliases;
  std::string statement;
};

/// What MLIR's parser would take next.
struct Expected {
  /// Keywords and punctuation.
  std::vector<std::string> tokens;
  bool value = false;
  bool type = false;
  bool attribute = false;
};

/// What MLIR's parser made of a statement; all is empty if it did not parse.
struct ParsedStatement {

  std::vector<std::string> resultTypes;
  /// Of the arguments that its own syntax declares, by name with `%`.
  std::map<std::string, std::string> argumentTypes;
  /// Of those types that have one.
  std::map<std::string, Shape> shapes;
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
