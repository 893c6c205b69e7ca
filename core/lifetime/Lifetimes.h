#pragma once

#include "core/ir/Program.h"
#include "core/lifetime/HandleFacts.h"

namespace tlsp {

/// What the static analysis found in all the scripts of a program.
struct Lifetimes {
  std::vector<HandleFacts> handles;
};

Lifetimes analyseLifetimes(const Program &program);

} // namespace tlsp
