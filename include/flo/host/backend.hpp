#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "flo/detail/core/array.hpp"
#include "flo/host/instruction_sets.hpp"
#include "flo/host/memory.hpp"
#include "flo/host/radix_sort.hpp"
#include "flo/host/team.hpp"

namespace flo::detail {

/// The host back end. Every back end has these members, and repeats its results bit for bit.
class HostBackend : public HostAddressed {
 public:
  /// A costly loop with this many items keeps the back end busy.
  static constexpr Index busy_items = 1024;

  explicit HostBackend(const Placement& placement)
      : arena_(host_cache(placement), placement),
        threads_(available_threads(placement.threads)),
        partials_(threads_) {}

  [[nodiscard]] static std::string name() { return "host"; }
  Arena& arena() { return arena_; }

  /// Whether loops can follow a pointer into that CUDA device's memory, or into the host's for -1.
  [[nodiscard]] static bool reaches(int cuda_device) { return cuda_device < 0; }

  template <class Body>
  void for_each(Index count, Body body) {
    InterruptScope::check();
    in_parallel(threads_for(count), [&](Seat seat) {
      const Body own = body;  // a copy that no store can alias
      for (Index i = seat.first(count), end = seat.last(count); i < end; ++i) own(i);
    });
  }

  /// As `for_each`, for a body of hundreds of operations, which is worth threads sooner, and wider vectors.
  template <class Body>
  void for_each_costly(Index count, Body body) {
    InterruptScope::check();
    constexpr Index run = 32;
    in_parallel(count < 8 * run ? 1 : std::min(std::max(widest_team_, 2), threads_), [&](Seat seat) {
      run_vectorized([&] {
        const Body own = body;
        // Short runs in turn, since the cost varies along the range.
        for (std::int64_t first = seat.rank * run; first < count; first += seat.size * run) {
          for (auto i = static_cast<Index>(first); i < std::min<std::int64_t>(first + run, count); ++i)
            own(i);
        }
      });
    });
  }

  /// As `for_each`, for a body that searches: it branches, and its cost varies without bound. An interrupt
  /// ends the loop halfway.
  template <class Body>
  void for_each_search(Index count, Body body) {
    take_runs(count, /*run=*/64, [&](Index first, Index last) {
      const Body own = body;
      for (Index i = first; i < last; ++i) own(i);
    });
  }

  /// As `for_each_search`, for body(i, lanes) that has a long loop, which a GPU's threads can share.
  template <class Body>
  void for_each_shared(Index count, Body body) {
    take_runs(count, /*run=*/32, [&](Index first, Index last) {
      run_vectorized([&] {
        const Body own = body;
        for (Index i = first; i < last; ++i) own(i, Lanes{});
      });
    });
  }

  /// totals[task] = term(task, 0) combined with all up to term(task, count - 1), for each task. With
  /// `starts`, a task has its own span instead, and `count` is their mean length.
  template <class T, class Term, class Combine>
  void reduce_each(Index tasks, Index count, T identity, Term term, Combine combine, T* totals,
                   const Index* starts = nullptr) {
    const int threads = tasks > 1 ? threads_ : threads_for(count);
    const Index pieces = tasks > 1 ? 1 : threads;
    const Array<T> partial(*this, pieces > 1 ? pieces : 0);
    T* results = pieces > 1 ? partial.data() : totals;
    const auto reduce_shares = [&](Seat seat) {
      const Term own = term;
      for (Index job = seat.rank; job < tasks * pieces; job += seat.size) {
        const Seat piece{job % pieces, pieces};
        const Index task = job / pieces;
        T total = identity;
        const auto [first, last] = span_of_task(starts, task, count);
        for (Index i = first + piece.first(last - first), end = first + piece.last(last - first); i < end;
             ++i) {
          total = combine(total, own(task, i));
        }
        results[job] = total;
      }
    };
    in_parallel(threads, [&](Seat seat) {
      if constexpr (is_costly<Term>) return run_vectorized([&] { reduce_shares(seat); });
      reduce_shares(seat);
    });
    if (pieces > 1) *totals = std::accumulate(results, results + pieces, identity, combine);
  }

  /// Turns `count` sizes into `count + 1` offsets, and returns the last.
  static Index counts_to_offsets(Index* values, Index count) {
    Index total = 0;
    for (Index i = 0; i < count; ++i) {
      const Index size = std::exchange(values[i], total);
      total += size;
    }
    return values[count] = total;
  }

  /// Stable. The keys are under 2^bits.
  void sort_by_key(Array<std::uint64_t>& keys, Array<Index>& values, int bits) {
    radix_sort(*this, threads_for(static_cast<Index>(keys.size())), keys, values, bits);
  }

  /// How many teams `run_teams` sets to work at once.
  [[nodiscard]] Index team_count(Index tasks, Index /*rows*/) const {
    return tasks < threads_ ? 1 : threads_;
  }

  /// Runs program(team, task, slot) for each task, on systems of about `rows` rows. Tasks that run at the
  /// same time have different slots, all under `team_count`.
  template <class Program>
  void run_teams(Index tasks, Index rows, const Program& program) {
    const bool is_interruptible = InterruptScope::is_active();
    const bool thread_per_team = team_count(tasks, rows) > 1;
    in_parallel(thread_per_team ? threads_ : threads_for(rows), [&](Seat seat) {
      const Seat among_teams = thread_per_team ? seat : Seat{};
      HostTeam team(thread_per_team ? Seat{} : seat, partials_.data(), is_interruptible);
      for (Index task = among_teams.rank; task < tasks; task += among_teams.size) {
        program(team, task, among_teams.rank);
      }
    });
    InterruptScope::check();
  }

 private:
  /// Each thread takes the next run of items once it is free.
  template <class Work>
  void take_runs(Index count, Index run, const Work& work) {
    std::atomic<std::int64_t> taken = 0;
    in_parallel(count < 8 * run ? 1 : std::min(std::max(widest_team_, 2), threads_), [&](Seat seat) {
      for (std::int64_t first = 0; (first = taken.fetch_add(run, std::memory_order_relaxed)) < count;) {
        work(static_cast<Index>(first), static_cast<Index>(std::min<std::int64_t>(first + run, count)));
        if (seat.rank == 0 && InterruptScope::is_interrupted()) taken = count;
      }
    });
    InterruptScope::check();
  }

  /// Below a few thousand items a thread costs more to wake than it saves. But GCC's OpenMP ends the threads
  /// that a smaller team leaves out, and has to start them again, so a team is one thread or the widest so
  /// far.
  int threads_for(Index count) {
    const int wanted = std::clamp(count / 2048, 1, threads_);
    widest_team_ = std::max(widest_team_, wanted);
    return wanted == 1 ? 1 : widest_team_;
  }

  Arena arena_;
  int threads_;
  int widest_team_ = 1;
  std::vector<HostTeam::Partial> partials_;
};

}  // namespace flo::detail
