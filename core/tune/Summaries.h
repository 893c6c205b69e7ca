#pragma once

#include "core/tune/Benchmark.h"
#include "core/tune/Tuner.h"

/// Times and verdicts in words, for the command line and for editors alike.
namespace tlsp {

/// "184 ms", "9.12 ms" or "31.5 µs".
std::string describeMilliseconds(double milliseconds);
/// "20× faster", "1.3× slower", or "as fast" if noise may be all that tells the two apart.
std::string describeSpeedup(const execute::Timing &before, const execute::Timing &after);

/// "20× faster, same numbers", or "2 of 3 functions differ". There is one function at least.
std::string summarise(const std::vector<TimedFunction> &functions);
std::string describeInOneLine(const TimedFunction &function);
/// How the best trial stands against the script as it was and against none, and what to beware of.
std::vector<std::string> compareBest(const Tuning &tuning);

} // namespace tlsp
