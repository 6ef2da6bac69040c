#pragma once

#include <array>
#include <utility>

#include "flo/detail/core/float4.hpp"
#include "flo/detail/core/interrupt.hpp"
#include "flo/detail/core/reductions.hpp"
#include "flo/detail/solver/sparse.hpp"
#include "flo/host/instruction_sets.hpp"
#include "flo/host/threads.hpp"

namespace flo::detail {

/// Threads that run one program side by side, each loop ending at a barrier. See docs/architecture.md.
class HostTeam {
 public:
  /// On cache lines of its own. Sums alternate between two places, so that one barrier each is enough.
  struct alignas(64) Partial {
    std::array<Sums<most_team_sums>, 2> value;
  };

  HostTeam(Seat seat, Partial* partials, bool is_interruptible)
      : seat_(seat), partials_(partials), is_interruptible_(is_interruptible) {}

  /// The part of the team worth waking for this many rows. If that is not the whole, `join` must follow.
  [[nodiscard]] HostTeam fitted(Index rows) const {
    HostTeam team = *this;
    if (is_too_wide_for(rows)) {
      team.idle_ = seat_.rank != 0;
      team.seat_ = {};
    }
    return team;
  }
  [[nodiscard]] bool is_too_wide_for(Index rows) const { return rows < 400; }
  void join() const { seat_.wait_for_all(); }

  template <class Body>
  void each(Index count, Body body) {
    if (idle_) return;
    run_vectorized([&body, first = seat_.first(count), end = seat_.last(count)] {
      const Body own = body;  // a copy that no store can alias
      for (Index i = first, last = end; i < last; ++i) own(i);
    });
    seat_.wait_for_all();
  }

  /// finish(i, sum of term(i, k) over the entries k of row i).
  template <class Term, class Finish>
  void rows(const Rows& matrix, Term term, Finish finish) {
    const Index* offsets = matrix.offsets;
    each(matrix.count, [=](Index i) { finish(i, row_total(offsets, i, term)); });
  }

  /// As `rows`, for few and long rows whose terms are Sums. span_of(i) gives row i's entries.
  template <class SpanOf, class Term, class Finish>
  void long_rows(Index count, SpanOf span_of, Term term, Finish finish) {
    each(count, [=](Index i) { finish(i, span_total(i, span_of(i), term)); });
  }

  /// As `rows`, and gives every member the sum of what `finish` returns.
  template <class Term, class Finish>
  double sum_rows(const Rows& matrix, Term term, Finish finish) {
    const Index* offsets = matrix.offsets;
    return sum(matrix.count, [=](Index i) { return finish(i, row_total(offsets, i, term)); });
  }

  /// Gives every member the sum of term(0..count). Sums are for whole teams only.
  template <class Term>
  double sum(Index count, Term term) {
    return sums<1>(count, [term](Index i) { return Sums<1>{{static_cast<double>(term(i))}}; })[0];
  }

  /// Likewise for a term that returns several numbers, up to `most_team_sums`.
  template <int Count, class Term>
  Sums<Count> sums(Index count, Term term) {
    Sums<Count> total{};
    run_vectorized([&term, &total, first = seat_.first(count), end = seat_.last(count)] {
      const Term own = term;
      Sums<Count> own_total{};
      for (Index i = first, last = end; i < last; ++i) own_total = own_total + own(i);
      total = own_total;
    });
    if (seat_.size == 1) return total;
    turn_ ^= 1;
    for (int k = 0; k < Count; ++k) partials_[seat_.rank].value[turn_][k] = std::exchange(total[k], 0);
    seat_.wait_for_all();
    for (int rank = 0; rank < seat_.size; ++rank) {
      for (int k = 0; k < Count; ++k) total[k] += partials_[rank].value[turn_][k];
    }
    return total;
  }

  /// Whether the program should end early. Only the calling thread can tell, so the members agree by a sum.
  bool is_interrupted() {
    return is_interruptible_ &&
           sum(seat_.size, [](Index) { return InterruptScope::is_interrupted() ? 1 : 0; }) > 0;
  }

 private:
  Seat seat_;
  Partial* partials_;
  bool is_interruptible_;
  int turn_ = 0;
  bool idle_ = false;
};

}  // namespace flo::detail
