#pragma once

#include "core/catalog/Catalog.h"
#include "core/query/Probe.h"
#include "core/syntax/Names.h"

/// Cuts statements out of a file for a `ProbeQuery`, and reads types from the answer.
namespace tlsp {

/// The statement up to `end`, with its regions emptied and the dialect that its op has there.
Probe probeOf(const Names &names, const Catalog &catalog, const Statement &statement, Offset end);

/// The type that follows an argument's name; empty if only the op's parser knows it.
std::string writtenTypeOf(const Names &names, const Definition &value);
/// One type for each value of the definition, given what its statement parsed to; none if unknown.
std::vector<std::string> parsedTypesOf(const Names &names, const Definition &value,
                                       const ParsedStatement &parsed);

} // namespace tlsp
