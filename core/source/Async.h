#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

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

} // namespace tlsp
