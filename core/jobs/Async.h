#pragma once

#include "core/jobs/EventLoop.h"

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

/// For work that takes many jobs, one after the other.
namespace tlsp {

/// A coroutine's result. It starts at once, so several run side by side until they are awaited.
/// Dropping it cancels whatever it waits for.
template <typename T>
class [[nodiscard]] Async {
public:
  struct promise_type {
    std::optional<T> value;
    std::exception_ptr failure;
    std::coroutine_handle<> waiter = std::noop_coroutine();

    struct ResumeWaiter : std::suspend_always {
      std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> self) noexcept {
        return self.promise().waiter;
      }
    };
    Async get_return_object() { return Async(Handle::from_promise(*this)); }
    std::suspend_never initial_suspend() noexcept { return {}; }
    ResumeWaiter final_suspend() noexcept { return {}; }
    void return_value(T result) { value = std::move(result); }
    void unhandled_exception() { failure = std::current_exception(); }
  };

  bool await_ready() const { return handle.done(); }
  void await_suspend(std::coroutine_handle<> waiter) { handle.promise().waiter = waiter; }
  T await_resume() {
    if (handle.promise().failure)
      std::rethrow_exception(handle.promise().failure);
    return std::move(*handle.promise().value);
  }

  Async(Async &&other) noexcept : handle(std::exchange(other.handle, nullptr)) {}
  Async &operator=(Async &&) = delete;
  ~Async() {
    if (handle)
      handle.destroy();
  }

private:
  using Handle = std::coroutine_handle<promise_type>;
  explicit Async(Handle handle) : handle(handle) {}
  Handle handle;
};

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
