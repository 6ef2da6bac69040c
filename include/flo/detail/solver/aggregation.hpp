#pragma once

// Groups strongly coupled vertices around roots that lie three edges apart: a distance-2 maximal
// independent set, found in parallel rounds (Bell, Dalton and Olson, "Exposing Fine-Grained Parallelism in
// Algebraic Multigrid Methods", 2012).

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "flo/detail/solver/sparse.hpp"

namespace flo::detail {

/// The share of the diagonal above which an edge is strong, and how that falls on each level, as in Vanek,
/// Mandel and Brezina (1996).
inline constexpr float first_strength = 0.08F;
inline constexpr float strength_decay = 0.6F;

struct Aggregates {
  Index count = 0;
  Array<Index> of_vertex;
};

/// Which edges of a Laplacian are strong: those above a share of their ends' geometric mean diagonal.
struct Couplings {
  Rows matrix;
  const std::uint8_t* strong;

  template <class Visit>
  FLO_HD void for_neighbours(Index i, Visit visit) const {
    for (Index k = matrix.offsets[i]; k < matrix.offsets[i + 1]; ++k) {
      if (strong[k] != 0) visit(matrix.columns[k]);
    }
  }

  /// Of a vertex and its neighbours. It has no branch, since none could be predicted.
  [[nodiscard]] FLO_HD std::uint32_t highest_at(Index i, const std::uint32_t* values) const {
    std::uint32_t best = values[i];
    for (Index k = matrix.offsets[i], end = matrix.offsets[i + 1]; k < end; ++k)
      best = greater(best, values[matrix.columns[k]] * strong[k]);
    return best;
  }
};

template <class Backend>
Array<std::uint8_t> strong_edges(Backend& backend, const Rows a, float threshold) {
  const Array<float> diagonals(backend, a.count);
  float* root_diagonal = diagonals.data();
  backend.for_each(a.count, [=] FLO_KERNEL(Index i) {
    float total = 0;
    for (Index k = a.offsets[i]; k < a.offsets[i + 1]; ++k) total += a.values[k];
    root_diagonal[i] = std::sqrt(greater(total, 0.0F));
  });
  Array<std::uint8_t> flags(backend, a.entries);
  std::uint8_t* strong = flags.data();
  backend.for_each(a.count, [=] FLO_KERNEL(Index i) {
    for (Index k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
      const float bar = threshold * (root_diagonal[i] * root_diagonal[a.columns[k]]);
      strong[k] = threshold == 0 || a.values[k] >= bar ? 1 : 0;
    }
  });
  return flags;
}

/// A vertex's claim to be a root. Anything between these two is the priority of an undecided vertex.
inline constexpr std::uint32_t claim_lost = 0;
inline constexpr std::uint32_t claim_won = 0xffffffffU;

FLO_HD inline std::uint32_t priority_of(Index i) {
  return lesser(scrambled(static_cast<std::uint32_t>(i) + 1), claim_won - 1);
}

/// Settles every open claim: it wins if it is the highest within `spacing` strong edges.
template <class Backend>
void choose_roots(Backend& backend, const Couplings couplings, std::uint32_t* claim, int spacing = 2) {
  const Index count = couplings.matrix.count;
  const Array<std::uint32_t> highest_claims(backend, static_cast<std::size_t>(spacing - 1) * count);
  for (Index open = none; open != 0;) {
    const std::uint32_t* highest = claim;
    for (std::size_t ring = 0; ring + 1 < static_cast<std::size_t>(spacing); ++ring) {
      std::uint32_t* wider = highest_claims.data() + ring * count;
      backend.for_each(count, [=] FLO_KERNEL(Index i) {
        if (open == none || (wider[i] != claim_won && wider[i] != claim_lost))
          wider[i] = couplings.highest_at(i, highest);
      });
      highest = wider;
    }
    open = sum<Index>(backend, count, [=] FLO_KERNEL(Index i) {
      if (claim[i] == claim_lost || claim[i] == claim_won) return 0;
      const std::uint32_t best = couplings.highest_at(i, highest);
      if (best != claim_won && best != claim[i]) return 1;
      claim[i] = best == claim_won ? claim_lost : claim_won;
      return 0;
    });
  }
}

/// Gives each vertex without a root that of its most strongly coupled neighbour that has one.
template <class Backend>
void join_neighbours(Backend& backend, const Couplings couplings, bool strong_only, Array<Index>& roots) {
  const Rows a = couplings.matrix;
  Array<Index> joined(backend, a.count);
  const Index* before = roots.data();
  Index* after = joined.data();
  backend.for_each(a.count, [=] FLO_KERNEL(Index i) {
    Index root = before[i];
    float strongest = 0;
    for (Index k = a.offsets[i]; before[i] == none && k < a.offsets[i + 1]; ++k) {
      if (before[a.columns[k]] == none || (strong_only && couplings.strong[k] == 0)) continue;
      if (root == none || a.values[k] > strongest) {
        root = before[a.columns[k]];
        strongest = a.values[k];
      }
    }
    after[i] = root;
  });
  roots.swap(joined);
}

/// Aggregates keep their roots' order, and with it the locality of the numbering.
template <class Backend>
Aggregates number_aggregates(Backend& backend, Array<Index> roots) {
  const auto count = static_cast<Index>(roots.size());
  const Array<Index> numbers(backend, count + 1);
  Index* number = numbers.data();
  Index* root = roots.data();
  backend.for_each(count, [=] FLO_KERNEL(Index i) {
    if (root[i] == none) root[i] = i;
    number[i] = root[i] == i ? 1 : 0;
  });
  const Index aggregate_count = backend.counts_to_offsets(number, count);
  backend.for_each(count, [=] FLO_KERNEL(Index i) { root[i] = number[root[i]]; });
  return {aggregate_count, std::move(roots)};
}

/// Chooses roots more than `spacing` strong edges apart, and gives each its neighbours. The rest get `none`.
template <class Backend>
Array<Index> first_roots(Backend& backend, const Couplings couplings, int spacing) {
  const Index count = couplings.matrix.count;
  const Array<std::uint32_t> claims(backend, count);
  std::uint32_t* claim = claims.data();
  backend.for_each(count, [=] FLO_KERNEL(Index i) {
    claim[i] = claim_lost;
    couplings.for_neighbours(i, [&](Index) { claim[i] = priority_of(i); });
  });
  choose_roots(backend, couplings, claim, spacing);

  Array<Index> roots(backend, count);
  Index* root = roots.data();
  backend.for_each(count, [=] FLO_KERNEL(Index i) { root[i] = claim[i] == claim_won ? i : none; });
  join_neighbours(backend, couplings, true, roots);
  return roots;
}

/// Larger aggregates than those of `aggregate`, whose roots are more than `spacing` edges apart.
template <class Backend>
Aggregates aggregate_widely(Backend& backend, const Rows a, float threshold, int spacing) {
  const Array<std::uint8_t> strong = strong_edges(backend, a, threshold);
  const Couplings couplings{a, strong.data()};
  Array<Index> roots = first_roots(backend, couplings, spacing);
  for (int ring = 2; ring <= spacing + 1; ++ring) join_neighbours(backend, couplings, ring <= spacing, roots);
  return number_aggregates(backend, std::move(roots));
}

/// At a threshold of 0 every edge counts as strong.
template <class Backend>
Aggregates aggregate(Backend& backend, const Rows a, float threshold) {
  const Array<std::uint8_t> strong = strong_edges(backend, a, threshold);
  const Couplings couplings{a, strong.data()};
  Array<Index> roots = first_roots(backend, couplings, 2);

  // Roots chosen at random leave wide gaps. Filling those with further aggregates speeds up convergence.
  const Array<std::uint32_t> claims(backend, a.count);
  std::uint32_t* claim = claims.data();
  Index* root = roots.data();
  backend.for_each(a.count, [=] FLO_KERNEL(Index i) {
    int free_neighbours = 0;
    if (root[i] == none)
      couplings.for_neighbours(i, [&](Index j) { free_neighbours += root[j] == none ? 1 : 0; });
    claim[i] = free_neighbours >= 3 ? priority_of(i) : claim_lost;
  });
  choose_roots(backend, couplings, claim);
  backend.for_each(a.count, [=] FLO_KERNEL(Index i) {
    if (root[i] != none) return;
    if (claim[i] == claim_won) root[i] = i;
    couplings.for_neighbours(i, [&](Index j) {
      if (claim[j] == claim_won && root[i] == none) root[i] = j;
    });
  });
  join_neighbours(backend, couplings, true, roots);
  join_neighbours(backend, couplings, false, roots);
  return number_aggregates(backend, std::move(roots));
}

}  // namespace flo::detail
