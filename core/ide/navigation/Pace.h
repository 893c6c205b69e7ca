#pragma once

#include "core/source/Async.h"

#include <string_view>

namespace tlsp {

/// Lets a search through many files take turns with other work.
class Pace {
public:
  struct Progress {
    /// Such as "Reading files".
    std::string_view task;
    std::size_t done = 0;
    /// 0 if it is not known yet.
    std::size_t total = 0;
  };
  struct Pause : std::suspend_always {
    Pace &pace;
    Progress progress;

    bool await_ready() const { return !pace.isTurnOver(); }
    void await_suspend(std::coroutine_handle<> search) const { pace.resumeLater(search, progress); }
  };

  /// To be awaited after each small piece of work.
  Pause pause(std::string_view task, std::size_t done, std::size_t total = 0) {
    return {{}, *this, {task, done, total}};
  }

protected:
  ~Pace() = default;
  virtual bool isTurnOver() const = 0;
  virtual void resumeLater(std::coroutine_handle<> search, Progress progress) = 0;
};

} // namespace tlsp
