#pragma once

#include <optional>

namespace tlsp {

/// A job's time limit, in processor time so that a busy machine does not change a verdict.
/// What a run spends on being observed has a limit of its own.
class JobClock {
public:
  /// For reading, observing and printing, however short a run's limit is.
  static double secondsForOurWork(double timeoutSeconds);

  /// From now on SIGPROF comes at each tick.
  void start(double seconds);
  /// Goes on from where another process has stopped.
  void resume(const JobClock &paused);
  /// For the signal handler. Gives the limit that has been passed, and then stops.
  std::optional<double> tick(bool isObserving);

private:
  struct Account {
    double limit = 0;
    double spent = 0;
  };
  double interval() const;

  Account script;
  Account observing;
};

} // namespace tlsp
