#pragma once

#include "core/query/Probe.h"
#include "core/syntax/Names.h"

/// Cuts statements out of a file for a `ProbeQuery`, and reads types from the answer.
namespace tlsp {

/// The statement with its regions emptied.
Probe probeOf(const Names &names, const Statement &statement);
/// The same up to `end`.
Probe probeUpTo(const Names &names, const Statement &statement, Offset end);

/// The type that follows an argument's name; empty if only the op's parser knows it.
std::string writtenTypeOf(const Names &names, const Definition &value);
/// One type for each value of the definition, given what its statement parsed to; none if unknown.
std::vector<std::string> parsedTypesOf(const Names &names, const Definition &value,
                                       const ParsedStatement &parsed);

} // namespace tlsp
