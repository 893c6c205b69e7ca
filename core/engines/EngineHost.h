#pragma once

#include "core/trace/RunRequest.h"

namespace tlsp {

/// What an engine needs of the process that it runs in.
class EngineHost {
public:
  /// These reach the front even if the process dies afterwards.
  virtual void sendStep(const Step &step) = 0;
  virtual void sendResult(const RunResult &result) = 0;
  virtual void sendRendering(Rendering rendering) = 0;
  /// Gives the process this share of the time limit of one run from now on. See
  /// `Activity::isObserving`.
  virtual void startRunClock(double share) = 0;
  /// Gives it the longer limit for reading and printing.
  virtual void stopRunClock() = 0;

  struct Output {
    std::string out;
    std::string error;
  };
  /// What was written to the standard streams since the last call.
  virtual Output takeOutput() = 0;

protected:
  ~EngineHost() = default;
};

} // namespace tlsp
