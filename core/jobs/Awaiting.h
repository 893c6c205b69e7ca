#pragma once

#include "core/jobs/EventLoop.h"
#include "core/source/Async.h"

/// For work that takes many jobs, one after the other.
namespace tlsp {

/// Awaits a function that takes a callback and gives a `Task`.
template <typename T>
class CallbackAwaiter : public std::suspend_always {
public:
  using Start = std::function<Task(std::function<void(T)>)>;
  explicit CallbackAwaiter(Start start) : start(std::move(start)) {}

  void await_suspend(std::coroutine_handle<> waiter) {
    task = start([this, waiter](T answer) {
      result = std::move(answer);
      waiter.resume();
    });
  }
  T await_resume() { return std::move(*result); }

private:
  Start start;
  Task task;
  std::optional<T> result;
};

/// The way back to callbacks. `done` comes from the loop, and may drop the task.
template <typename T>
[[nodiscard]] Task whenDone(EventLoop &loop, Async<T> work, std::function<void(T)> done) {
  auto deliver = [](EventLoop &loop, Async<T> work, std::function<void(T)> done) -> Async<bool> {
    T result = co_await work;
    Task timer =
        loop.after({}, [result = std::move(result), done]() mutable { done(std::move(result)); });
    co_await std::suspend_always();
    co_return true;
  };
  return std::make_shared<Async<bool>>(deliver(loop, std::move(work), std::move(done)));
}

/// Runs the loop until the work has ended.
template <typename T>
T runToEnd(EventLoop &loop, Async<T> work) {
  loop.runUntil([&] { return work.await_ready(); });
  return work.await_resume();
}

} // namespace tlsp
