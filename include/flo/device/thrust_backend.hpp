#pragma once

// The device back end on Thrust's OpenMP system, which has no kernels or streams. It runs the device's
// stages, with the device's algorithms and order of work, where there is no GPU.

#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/sort.h>
#include <thrust/system/omp/execution_policy.h>

#include <cstddef>
#include <cstdint>
#include <string>

#include "flo/detail/core/float4.hpp"
#include "flo/detail/core/reductions.hpp"
#include "flo/detail/solver/sparse.hpp"
#include "flo/device/algorithms.hpp"
#include "flo/host/memory.hpp"

namespace flo::detail {

/// See HostBackend for what each member does.
class ThrustBackend : public HostAddressed {
 public:
  static constexpr Index busy_items = 256;

  explicit ThrustBackend(const Placement& placement) : arena_(host_cache(placement), placement) {}

  [[nodiscard]] static std::string name() { return "thrust-openmp"; }
  Arena& arena() { return arena_; }
  /// Like a GPU, it is handed copies of the caller's arrays.
  [[nodiscard]] static bool reaches(int /*cuda_device*/) { return false; }

  template <class Body>
  static void for_each(Index count, Body body) {
    if (count < 2048) {
      thrust::for_each_n(thrust::seq, thrust::counting_iterator<Index>(0), count, body);
    } else {
      thrust::for_each_n(thrust::omp::par, thrust::counting_iterator<Index>(0), count, body);
    }
  }

  template <class Body>
  static void for_each_costly(Index count, Body body) {
    for_each(count, body);
  }

  template <class Body>
  static void for_each_shared(Index count, Body body) {
    for_each(count, [body](Index i) { body(i, Lanes{}); });
  }

  template <class Body>
  static void for_each_search(Index count, Body body) {
    for_each(count, body);
  }

  /// Thrust's own reduction splits its work by the number of processors; fixed pieces repeat everywhere.
  template <class T, class Term, class Combine>
  void reduce_each(Index tasks, Index count, T identity, Term term, Combine combine, T* totals,
                   const Index* starts = nullptr) {
    const Index pieces = tasks > 1 ? 1 : lesser(count / 4 + 1, 2048);
    const Array<T> partials(*this, tasks * pieces);
    T* partial = partials.data();
    for_each(tasks * pieces, [=](Index job) {
      const Span span = span_of_task(starts, job / pieces, count);
      const auto bound = [&](std::int64_t piece) {
        return span.begin + static_cast<Index>(piece * (span.end - span.begin) / pieces);
      };
      T total = identity;
      for (Index i = bound(job % pieces); i < bound(job % pieces + 1); ++i)
        total = combine(total, term(job / pieces, i));
      partial[job] = total;
    });
    for_each(tasks, [=](Index task) {
      totals[task] = identity;
      for (Index piece = 0; piece < pieces; ++piece)
        totals[task] = combine(totals[task], partial[task * pieces + piece]);
    });
  }

  Index counts_to_offsets(Index* values, Index count) {
    ArenaAllocator allocator(arena_);
    return thrust_counts_to_offsets(thrust::omp::par(allocator), *this, values, count);
  }

  static void sort_by_key(Array<std::uint64_t>& keys, Array<Index>& values, int /*bits*/) {
    // The OpenMP sort allocates inside its parallel region, which an arena does not allow.
    thrust::stable_sort_by_key(thrust::omp::par, keys.data(), keys.data() + keys.size(), values.data());
  }

  /// Tasks take turns between slots, as they would on a GPU.
  [[nodiscard]] static Index team_count(Index tasks, Index /*rows*/) { return tasks > 1 ? 2 : 1; }

  template <class Program>
  void run_teams(Index tasks, Index rows, const Program& program) {
    Team team{this};
    for (Index task = 0; task < tasks; ++task) program(team, task, task % team_count(tasks, rows));
  }

 private:
  /// The calling thread runs the program, and Thrust its loops.
  struct Team {
    ThrustBackend* backend;

    [[nodiscard]] Team fitted(Index /*rows*/) const { return *this; }
    [[nodiscard]] static bool is_too_wide_for(Index /*rows*/) { return false; }
    [[nodiscard]] static bool is_interrupted() { return false; }
    static void join() {}

    template <class Body>
    void each(Index count, Body body) {
      for_each(count, body);
    }
    template <class Term, class Finish>
    void rows(const Rows& matrix, Term term, Finish finish) {
      for_each(matrix.count, [=](Index i) { finish(i, row_total(matrix.offsets, i, term)); });
    }
    template <class SpanOf, class Term, class Finish>
    void long_rows(Index count, SpanOf span_of, Term term, Finish finish) {
      for_each(count, [=](Index i) { finish(i, span_total(i, span_of(i), term)); });
    }
    template <class Term, class Finish>
    double sum_rows(const Rows& matrix, Term term, Finish finish) {
      return sum(matrix.count, [=](Index i) { return finish(i, row_total(matrix.offsets, i, term)); });
    }
    template <class Term>
    double sum(Index count, Term term) {
      return detail::sum<double>(*backend, count, [=](Index i) -> double { return term(i); });
    }
    template <int Count, class Term>
    Sums<Count> sums(Index count, Term term) {
      return detail::sum<Sums<Count>>(*backend, count, term);
    }
  };

  Arena arena_;
};

}  // namespace flo::detail
