#pragma once

#include "core/jobs/JobStatus.h"

#include <functional>

/// How the front asks a base, which is the warm process or a checkpoint, for a job.
namespace tlsp {

/// Sends copies of the descriptors. Returns false, and sets `errno`, if the base is gone or the
/// system refuses.
bool requestFork(int control, const JobChannels &channels, bool toRender = false);

/// Forks for each request, and returns only in those children. Exits when the front hangs up.
/// `prepare` is called before each fork, so that what it makes is there for later ones too.
JobChannels serveForks(int control,
                       const std::function<void(const JobChannels &, bool toRender)> &prepare);

} // namespace tlsp
