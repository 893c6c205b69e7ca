#pragma once

#include "server/cli/Options.h"

/// Each throws `Failure` when it cannot go on.
namespace tlsp::cli {

ExitStatus runCheck(const Options &options);
ExitStatus runPreview(const Options &options);
ExitStatus runTrace(const Options &options);
ExitStatus runBench(const Options &options);
ExitStatus runTune(const Options &options);
ExitStatus runExplain(const Options &options);

} // namespace tlsp::cli
