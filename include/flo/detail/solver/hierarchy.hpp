#pragma once

// Smoothed aggregation (Vanek, Mandel and Brezina, "Algebraic Multigrid by Smoothed Aggregation", 1996),
// built once from a Laplacian and shared by every solve.

#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "flo/detail/core/buckets.hpp"
#include "flo/detail/solver/aggregation.hpp"
#include "flo/detail/solver/sparse.hpp"

namespace flo::detail {

/// A row of the prolongator, cut to its largest entries. The fixed width makes the loop over it free of
/// branches, and keeps a vertex of huge valence from filling the coarse matrix. Unused places weigh 0.
struct alignas(16) Interpolation {
  static constexpr int width = 4;
  Index columns[width];  // NOLINT(modernize-avoid-c-arrays): std::array is not usable in device code
  float weights[width];  // NOLINT(modernize-avoid-c-arrays)
};

/// The way from one level to the next coarser one, and the Laplacian there.
struct Coarsening {
  Array<Interpolation> prolongator;
  Sparse restrictor;
  Sparse laplacian;
};

struct Hierarchy {
  static constexpr int max_levels = 24;
  static constexpr Index coarsest_rows = 48;

  /// Not owned.
  Rows finest{};
  std::vector<Coarsening> coarsenings;

  [[nodiscard]] int level_count() const { return static_cast<int>(coarsenings.size()) + 1; }
  [[nodiscard]] Rows laplacian(int level) const {
    return level == 0 ? finest : coarsenings[level - 1].laplacian.rows();
  }
};

/// The sum of the magnitudes in row i of a Laplacian, diagonal included: a bound on its eigenvalues.
FLO_HD inline float absolute_row_sum(const Rows& a, Index i) {
  float diagonal = 0;
  float others = 0;
  for (Index k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
    diagonal += a.values[k];
    others += std::fabs(a.values[k]);
  }
  return std::fabs(diagonal) + others;
}

/// Row i of (I - damping A) T, where T copies each aggregate's value to its vertices. What does not fit
/// stays with the vertex's own aggregate, so that the weights add up to 1.
FLO_HD inline Interpolation smoothed_row(const Rows& a, const Index* aggregate_of, Index i) {
  constexpr int candidates = 8;
  Entry found[candidates];  // NOLINT(modernize-avoid-c-arrays)
  int count = 0;
  const Index own = aggregate_of[i];
  for (Index k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
    const Index other = aggregate_of[a.columns[k]];
    if (other == own) continue;
    int place = 0;
    while (place < count && found[place].column != other) ++place;
    if (place == count && count < candidates) found[count++] = {other, 0};
    if (place < count) found[place].value += a.values[k];
  }
  const float damping = 1.45F / greater(absolute_row_sum(a, i), 1e-30F);
  Interpolation row{{own, own, own, own}, {1, 0, 0, 0}};
  for (int place = 1; place < Interpolation::width && count > 0; ++place) {
    int largest = 0;
    for (int c = 1; c < count; ++c) {
      if (std::fabs(found[c].value) > std::fabs(found[largest].value)) largest = c;
    }
    row.columns[place] = found[largest].column;
    row.weights[place] = damping * found[largest].value;
    row.weights[0] -= row.weights[place];
    found[largest] = found[--count];
  }
  return row;
}

template <class Backend>
Sparse transposed(Backend& backend, const Interpolation* p, Index fine_count, Index coarse_count) {
  constexpr int width = Interpolation::width;
  Buckets by_column = group_by(backend, width * fine_count, coarse_count, [=] FLO_KERNEL(Index item) {
    return p[item / width].weights[item % width] == 0 ? none : p[item / width].columns[item % width];
  });
  const auto entries = static_cast<Index>(by_column.items.size());
  Sparse result{std::move(by_column.offsets), std::move(by_column.items), Array<float>(backend, entries)};
  Index* columns = result.columns.data();
  float* values = result.values.data();
  backend.for_each(entries, [=] FLO_KERNEL(Index k) {
    values[k] = p[columns[k] / width].weights[columns[k] % width];
    columns[k] /= width;
  });
  return result;
}

FLO_HD inline int used_width(const Interpolation& row) {
  int used = Interpolation::width;
  while (used > 1 && row.weights[used - 1] == 0) --used;
  return used;
}

/// R A P, as a Laplacian again: P keeps constants, so the rows still add up to 0.
template <class Backend>
Sparse galerkin_product(Backend& backend, const Rows r, const Rows a, const Interpolation* p) {
  const auto columns_reached = [=] FLO_KERNEL(Index i) {
    Index bound = used_width(p[i]);
    for (Index k = a.offsets[i]; k < a.offsets[i + 1]; ++k) bound += used_width(p[a.columns[k]]);
    return lesser(bound, r.count);
  };
  const Sparse product =
      accumulate_rows(backend, a.count, columns_reached, [=] FLO_KERNEL(Index i, RowTable & table) {
        const auto add = [&](const Interpolation& row, float factor) {
          for (int c = 0, used = used_width(row); c < used; ++c)
            table.add(row.columns[c], factor * row.weights[c]);
        };
        float diagonal = 0;
        for (Index k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
          add(p[a.columns[k]], -a.values[k]);
          diagonal += a.values[k];
        }
        add(p[i], diagonal);
      });
  const Rows ap = product.rows();
  const auto columns_gathered = [=] FLO_KERNEL(Index row) {
    Index bound = 0;
    for (Index k = r.offsets[row]; k < r.offsets[row + 1]; ++k) {
      bound = lesser(bound + ap.offsets[r.columns[k] + 1] - ap.offsets[r.columns[k]], r.count);
    }
    return bound;
  };
  return accumulate_rows(backend, r.count, columns_gathered, [=] FLO_KERNEL(Index row, RowTable & table) {
    for (Index k = r.offsets[row]; k < r.offsets[row + 1]; ++k) {
      for (Index m = ap.offsets[r.columns[k]]; m < ap.offsets[r.columns[k] + 1]; ++m) {
        if (ap.columns[m] != row) table.add(ap.columns[m], -r.values[k] * ap.values[m]);
      }
    }
  });
}

template <class Backend>
Coarsening coarsen(Backend& backend, const Rows a, float threshold) {
  Aggregates aggregates = aggregate(backend, a, threshold);
  if (aggregates.count > a.count / 2) aggregates = aggregate(backend, a, 0);

  Coarsening result{Array<Interpolation>(backend, a.count), {}, {}};
  Interpolation* p = result.prolongator.data();
  const Index* aggregate_of = aggregates.of_vertex.data();
  backend.for_each(a.count, [=] FLO_KERNEL(Index i) { p[i] = smoothed_row(a, aggregate_of, i); });
  result.restrictor = transposed(backend, p, a.count, aggregates.count);
  result.laplacian = galerkin_product(backend, result.restrictor.rows(), a, p);
  return result;
}

/// A connected graph has at most half as many rows on each level as on the one before. A crowd ends with a
/// row for each part.
template <class Backend>
Hierarchy build_hierarchy(Backend& backend, Rows laplacian) {
  Hierarchy hierarchy{laplacian, {}};
  float threshold = first_strength;
  do {
    hierarchy.coarsenings.push_back(coarsen(backend, laplacian, threshold));
    laplacian = hierarchy.coarsenings.back().laplacian.rows();
    threshold *= strength_decay;
  } while (laplacian.count > Hierarchy::coarsest_rows && laplacian.entries > 0 &&
           hierarchy.level_count() < Hierarchy::max_levels);
  return hierarchy;
}

}  // namespace flo::detail
