#pragma once

// How the amounts at one sphere's vertices are shared out among another's, so that their total stays.

#include <array>
#include <cmath>
#include <cstddef>
#include <vector>

#include "flo/detail/resample/weights.hpp"

namespace flo::detail::resampling {

/// The overlap of two vertices.
struct Share {
  Index source;
  Index target;
  /// At last, as a share of the source's vertex.
  double area;
};

struct Shares {
  Array<Share> list;
  std::array<Buckets, 2> by_end;
};

/// Scales the shares of each vertex on one side so that they add up to its area.
template <class Backend>
void fit_areas(Backend& backend, Share* shares, const Buckets& by_vertex, const Array<double>& vertex_areas) {
  const Index* offsets = by_vertex.offsets.data();
  const Index* items = by_vertex.items.data();
  const double* areas = vertex_areas.data();
  backend.for_each(static_cast<Index>(vertex_areas.size()), [=] FLO_KERNEL(Index i) {
    double total = 0;
    for (Index k = offsets[i]; k < offsets[i + 1]; ++k) total += shares[items[k]].area;
    // A vertex in no face still has an amount to give.
    for (Index k = offsets[i]; k < offsets[i + 1]; ++k)
      shares[items[k]].area = greater(areas[i], 1e-20) * (shares[items[k]].area / total);
  });
}

/// Each vertex overlaps the corners of the triangle that it lies in on the other sphere. Sinkhorn's scaling
/// then fits the overlaps to both sides' areas, so that an even density stays even.
template <class Backend>
Shares shares_between(Backend& backend, const maps::Globe& from, const maps::Globe& to,
                      const Array<maps::Place>& forwards) {
  const Array<double> source_areas = vertex_areas(backend, from);
  const Array<double> target_areas = vertex_areas(backend, to);
  const Array<maps::Place> backwards = places_in(backend, to, from, 1);
  const Index of_source = 3 * from.vertex_count();
  const Index count = of_source + 3 * to.vertex_count();
  Shares result{Array<Share>(backend, count), {}};
  Share* shares = result.list.data();
  for (int side = 0; side < 2; ++side) {
    const maps::Place* places = (side == 0 ? backwards : forwards).data();
    const double* own = (side == 0 ? source_areas : target_areas).data();
    const double* others = (side == 0 ? target_areas : source_areas).data();
    backend.for_each(side == 0 ? of_source : count - of_source, [=] FLO_KERNEL(Index item) {
      const Index i = item / 3;
      const Index other = places[i].corners[0] == none ? none : places[i].corners[item % 3];
      Share share{side == 0 ? i : other, side == 0 ? other : i, 0};
      if (other != none) {
        // The finer mesh samples the overlap better.
        const double trust = others[other] / (own[i] + others[other] + 1e-20);
        share.area = trust * trust * (own[i] + 1e-20) * places[i].weights[item % 3];
      }
      shares[side * of_source + item] = share;
    });
  }
  for (int side = 0; side < 2; ++side) {
    result.by_end[side] =
        group_by(backend, count, (side == 0 ? from : to).vertex_count(), [=] FLO_KERNEL(Index k) {
          return !(shares[k].area > 1e-100) ? none : side == 0 ? shares[k].source : shares[k].target;
        });
  }
  for (int round = 0; round < 40; ++round) {
    fit_areas(backend, shares, result.by_end[1], target_areas);
    fit_areas(backend, shares, result.by_end[0], source_areas);
  }
  const double* areas = source_areas.data();
  backend.for_each(count, [=] FLO_KERNEL(Index k) {
    if (shares[k].area > 0) shares[k].area /= greater(areas[shares[k].source], 1e-20);
  });
  return result;
}

/// A vertex that gets nothing but missing values is missing.
template <class Backend>
std::vector<double> shared_out(Backend& backend, const Shares& all, const std::vector<double>& values,
                               std::size_t columns, Index rows) {
  const Array<double> given = uploaded(backend, values);
  const Array<double> result(backend, columns * rows);
  const double* from = given.data();
  double* to = result.data();
  const Share* shares = all.list.data();
  const Index* offsets = all.by_end[1].offsets.data();
  const Index* items = all.by_end[1].items.data();
  backend.for_each(rows, [=] FLO_KERNEL(Index i) {
    for (std::size_t c = 0; c < columns; ++c) {
      double total = NAN;
      for (Index k = offsets[i]; k < offsets[i + 1]; ++k) {
        const double amount = shares[items[k]].area * from[columns * shares[items[k]].source + c];
        if (std::isfinite(amount)) total = std::isnan(total) ? amount : total + amount;
      }
      to[columns * i + c] = total;
    }
  });
  return downloaded(backend, result);
}

}  // namespace flo::detail::resampling
