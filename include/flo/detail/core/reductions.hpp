#pragma once

// Conveniences over a back end's one reduction, `reduce_each`.

#include <array>
#include <type_traits>

#include "flo/detail/core/array.hpp"
#include "flo/detail/core/lanes.hpp"

namespace flo::detail {

/// Several sums taken in one pass.
template <int Count>
struct Sums {
  double item[Count];  // NOLINT(modernize-avoid-c-arrays): std::array is not usable in device code

  FLO_HD double& operator[](int k) { return item[k]; }
  FLO_HD const double& operator[](int k) const { return item[k]; }
  FLO_HD friend Sums operator+(const Sums& a, const Sums& b) {
    Sums total{};
    for (int k = 0; k < Count; ++k) total.item[k] = a.item[k] + b.item[k];
    return total;
  }
};

inline constexpr int most_team_sums = 10;

/// The numbers from `begin` up to, but without, `end`.
struct Span {
  Index begin;
  Index end;
};

/// What one task of a reduction covers: from starts[task] to starts[task + 1], or without starts all of
/// 0..count.
FLO_HD inline Span span_of_task(const Index* starts, Index task, Index count) {
  return starts == nullptr ? Span{0, count} : Span{starts[task], starts[task + 1]};
}

/// The sum of term(i, k) over the span, in order.
template <class Term>
FLO_HD auto span_total(Index i, Span span, Term term) {
  decltype(term(i, i)) total{};
  for (Index k = span.begin; k < span.end; ++k) total = total + term(i, k);
  return total;
}

struct Plus {
  template <class T>
  FLO_HD T operator()(const T& a, const T& b) const {
    return a + b;
  }
};

struct Least {
  FLO_HD double operator()(double a, double b) const { return lesser(a, b); }
};

struct Greatest {
  FLO_HD double operator()(double a, double b) const { return greater(a, b); }
};

template <class Term>
struct OnlyTask {
  Term term;
  FLO_HD auto operator()(Index /*task*/, Index i) const { return term(i); }
};

/// Whether a reduction's term says, by a member `is_costly`, that it is worth wider vectors.
template <class Term, class = void>
inline constexpr bool is_costly = false;
template <class Term>
inline constexpr bool is_costly<OnlyTask<Term>, std::enable_if_t<Term::is_costly>> = true;

/// Leaves the sum of term(0..count) in the back end's memory, without waiting for it.
template <class Backend, class T, class Term>
void sum_into(Backend& backend, T* total, Index count, Term term) {
  backend.reduce_each(1, count, T{}, OnlyTask<Term>{term}, Plus{}, total);
}

template <class Backend, class T, class Term, class Combine>
T reduce(Backend& backend, Index count, T identity, Term term, Combine combine) {
  const Array<T> total(backend, 1);
  backend.reduce_each(1, count, identity, OnlyTask<Term>{term}, combine, total.data());
  return fetch(backend, total.data());
}

/// Waits for the sum of term(0..count).
template <class T, class Backend, class Term>
T sum(Backend& backend, Index count, Term term) {
  return reduce(backend, count, T{}, term, Plus{});
}

}  // namespace flo::detail
