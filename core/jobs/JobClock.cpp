#include "core/jobs/JobClock.h"

#include <algorithm>
#include <sys/time.h>

namespace tlsp {

// What a signal handler calls is not instrumented: AddressSanitizer would allocate.
[[gnu::no_sanitize_address]] static void tickEvery(double seconds) {
  timeval interval{0, static_cast<suseconds_t>(seconds * 1e6)};
  itimerval timer{interval, interval};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

double JobClock::secondsForOurWork(double timeoutSeconds) {
  constexpr double kLeastSeconds = 60;
  return std::max(timeoutSeconds, kLeastSeconds);
}

[[gnu::no_sanitize_address]] double JobClock::interval() const {
  // No shorter than the kernel's own tick, or some of ours would be lost.
  constexpr double kShortest = 0.01;
  constexpr double kLongest = 0.5;
  constexpr double kTicks = 200;
  return std::clamp(script.limit / kTicks, kShortest, kLongest);
}

void JobClock::start(double seconds) {
  constexpr double kObservingPerSecond = 10;
  JobClock fresh;
  fresh.script = {seconds};
  fresh.observing = {secondsForOurWork(kObservingPerSecond * seconds)};
  resume(fresh);
}

void JobClock::resume(const JobClock &paused) {
  *this = paused;
  tickEvery(interval());
}

[[gnu::no_sanitize_address]] std::optional<double> JobClock::tick(bool isObserving) {
  Account &account = isObserving ? observing : script;
  account.spent += interval();
  if (account.spent < account.limit)
    return std::nullopt;
  tickEvery(0);
  return account.limit;
}

} // namespace tlsp
