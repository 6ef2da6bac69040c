// A tangle is a crossing of a few neighbours, where a small triangle has folded over. Smoothing undoes it
// sooner than a retreat would, and also where the input has no area to retreat to.
#pragma once

#include <utility>

#include "flo/detail/mesh/connectivity.hpp"
#include "flo/detail/proximity/crossings.hpp"

namespace flo::detail {

/// Smooths the vertices within that many rings of the offenders, but for those that are still at `from`.
template <class Backend>
void smooth_around(Backend& backend, const FaceSet set, Index vertex_count, const Array<Crossing>& offenders,
                   int rings, const Vec3* from, Vec3* x) {
  const Array<Index> all_distances = zeros<Index>(backend, vertex_count);
  // 0 is for a vertex that has not been reached.
  Index* distances = all_distances.data();
  const Crossing* found = offenders.data();
  backend.for_each(static_cast<Index>(3 * offenders.size()), [=] FLO_KERNEL(Index k) {
    atomic_store(distances + set.faces[found[k / 3].face][k % 3], 1);
  });
  for (int ring = 1; ring <= rings; ++ring) {
    backend.for_each(set.count, [=] FLO_KERNEL(Index f) {
      const Face face = set.faces[f];
      for (int c = 0; c < 3; ++c) {
        if (atomic_load(distances + face[c]) != ring) continue;
        compare_and_swap(distances + face[next(c)], 0, ring + 1);
        compare_and_swap(distances + face[previous(c)], 0, ring + 1);
      }
    });
  }
  // Only the faces around them are connected, which takes next to no time.
  const Array<Index> all_near = those_where(backend, set.count, [=] FLO_KERNEL(Index f) {
    return distances[set.faces[f][0]] + distances[set.faces[f][1]] + distances[set.faces[f][2]] > 0;
  });
  Array<Face> patch(backend, all_near.size());
  Face* faces = patch.data();
  const Index* near = all_near.data();
  backend.for_each(static_cast<Index>(patch.size()),
                   [=] FLO_KERNEL(Index k) { faces[k] = set.faces[near[k]]; });
  const Connectivity connectivity = connect(backend, std::move(patch), vertex_count);
  const Rings around = connectivity.rings();
  const Array<Index> all_free = those_where(backend, vertex_count, [=] FLO_KERNEL(Index i) {
    return distances[i] != 0 && !coincide(x[i], from[i]);
  });
  const Array<Vec3> all_moves(backend, all_free.size());
  const auto count = static_cast<Index>(all_free.size());
  const Index* free = all_free.data();
  Vec3* moves = all_moves.data();
  for (int sweep = 0; sweep < 2 * (rings + 1) * (rings + 1); ++sweep) {
    backend.for_each(count, [=] FLO_KERNEL(Index place) {
      const Index i = free[place];
      Vec3 total{};
      for (Index k = around.offsets[i]; k < around.offsets[i + 1]; ++k) total += x[around.columns[k]] - x[i];
      moves[place] = (0.7 / (around.offsets[i + 1] - around.offsets[i])) * total;
    });
    backend.for_each(count, [=] FLO_KERNEL(Index place) { x[free[place]] += moves[place]; });
  }
}

/// Smooths ever more widely around what is left, for that many rounds. Returns whether nothing is.
template <class Backend>
bool smooth_out(Backend& backend, const FaceSet& set, Index vertex_count, const Array<Crossing>& offenders,
                int rounds, const Vec3* from, Vec3* x, const FindOffenders& offenders_at) {
  Array<Crossing> left = copied(backend, offenders.data(), offenders.size());
  for (int round = 0; round < rounds && !left.empty(); ++round) {
    smooth_around(backend, set, vertex_count, left, 1 + round / 2, from, x);
    left = offenders_at(x);
  }
  return left.empty();
}

/// For the tangles that grow out of faces without area, which contact does not guard.
inline constexpr int thorough_smoothing = 10;

}  // namespace flo::detail
