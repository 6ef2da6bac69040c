#pragma once

// All that flo asks of OpenMP. Without OpenMP there is one thread.

#include <cstdint>
#include <string>

#include "flo/types/errors.hpp"
#include "flo/types/view.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif
#if defined(_OPENMP) && defined(__unix__)
#include <pthread.h>
#endif

namespace flo::detail {

#if defined(_OPENMP) && defined(__unix__)
/// A forked child would wait for ever for the threads that GCC's OpenMP keeps, so they end before a fork.
inline const int fork_handler =
    pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
#endif

inline void check_threads(int threads) {
  constexpr int max_threads = 1024;
  if (threads < 0 || threads > max_threads) {
    throw OptionError("the number of threads must be from 0 (all) to " + std::to_string(max_threads));
  }
}

/// One thread's place among those that run together.
struct Seat {
  int rank = 0;
  int size = 1;

  /// This thread's share of 0..count is first(count)..last(count).
  [[nodiscard]] Index first(Index count) const {
    return static_cast<Index>(std::int64_t{count} * rank / size);
  }
  [[nodiscard]] Index last(Index count) const { return Seat{rank + 1, size}.first(count); }

  void wait_for_all() const {
#ifdef _OPENMP
    if (size > 1) {
#pragma omp barrier
    }
#endif
  }
};

inline int available_threads([[maybe_unused]] int asked) {
#ifdef _OPENMP
  return asked > 0 ? asked : omp_get_max_threads();
#else
  return 1;
#endif
}

/// While it lives, this thread's loops that name no number of threads take this many. 0 changes nothing.
class ThreadLimit {
 public:
  explicit ThreadLimit(int threads) {
    check_threads(threads);
    set(available_threads(threads));
  }
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;
  ~ThreadLimit() { set(before_); }

 private:
  static void set([[maybe_unused]] int threads) {
#ifdef _OPENMP
    omp_set_num_threads(threads);
#endif
  }

  int before_ = available_threads(0);
};

/// Runs work(seat) on up to `threads` threads; OpenMP may grant fewer.
template <class Work>
void in_parallel([[maybe_unused]] int threads, const Work& work) {
#ifdef _OPENMP
#pragma omp parallel num_threads(threads) if (threads > 1)
  work(Seat{omp_get_thread_num(), omp_get_num_threads()});
#else
  work(Seat{});
#endif
}

}  // namespace flo::detail
