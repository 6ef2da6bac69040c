#pragma once

// Lets a caller end a step that is under way. The request belongs to the calling thread, since the loops that
// must hear it lie many calls deep, and some of them know of no back end.

#include <chrono>
#include <exception>
#include <functional>
#include <utility>

namespace flo::detail {

/// Abandons a step. A job changes its result only once a step is complete, so nothing is lost.
struct Interrupted : std::exception {};

/// While it lives, this thread's long loops call `asks_to_stop` some twenty times a second.
class InterruptScope {
 public:
  /// An empty function suspends the asking.
  explicit InterruptScope(std::function<bool()> asks_to_stop)
      : asks_to_stop_(std::move(asks_to_stop)),
        outer_(std::exchange(current(), asks_to_stop_ ? this : nullptr)) {}
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;
  ~InterruptScope() { current() = outer_; }

  static bool is_active() { return current() != nullptr; }

  /// For a parallel region, which no exception may leave. Once true, it stays so.
  static bool is_interrupted() noexcept { return is_active() && current()->poll(); }

  /// Throws Interrupted if the caller has asked to stop, or what the caller's function threw.
  static void check() {
    if (is_interrupted()) std::rethrow_exception(current()->cause_);
  }

  /// Between two questions. Tests set it to 0, so that every loop asks.
  static inline std::chrono::milliseconds interval{50};

 private:
  using Clock = std::chrono::steady_clock;

  static InterruptScope*& current() {
    thread_local InterruptScope* scope = nullptr;
    return scope;
  }

  bool poll() noexcept {
    if (cause_ || Clock::now() < next_poll_) return cause_ != nullptr;
    // The function may use flo itself.
    current() = nullptr;
    try {
      if (asks_to_stop_()) throw Interrupted();
    } catch (...) {
      cause_ = std::current_exception();
    }
    current() = this;
    next_poll_ = Clock::now() + interval;
    return cause_ != nullptr;
  }

  std::function<bool()> asks_to_stop_;
  InterruptScope* outer_;
  Clock::time_point next_poll_ = Clock::now() + interval;
  std::exception_ptr cause_;
};

}  // namespace flo::detail
