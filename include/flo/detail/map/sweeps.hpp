#pragma once

// Lowers the cost one vertex at a time. Vertices of one colour share no face, so they move in parallel.

#include <cstdint>
#include <vector>

#include "flo/detail/core/atomics.hpp"
#include "flo/detail/core/reductions.hpp"
#include "flo/detail/map/domain.hpp"
#include "flo/detail/map/moebius.hpp"
#include "flo/detail/map/star.hpp"

namespace flo::detail::spherical {

/// A vertex whose neighbours use up all colours gets this one, and never moves.
inline constexpr Index colour_count = 32;

/// The first colour that no neighbour of higher rank has, or `none` until they all have one.
FLO_HD inline Index free_colour(const Rings& rings, const Index* colours, Index i) {
  const std::uint32_t rank = scrambled(i);
  std::uint64_t taken = 0;
  for (Index k = rings.offsets[i]; k < rings.offsets[i + 1]; ++k) {
    if (scrambled(rings.columns[k]) < rank) continue;
    const Index colour = atomic_load(colours + rings.columns[k]);
    if (colour == none) return none;
    taken |= std::uint64_t{1} << colour;
  }
  Index colour = 0;
  while (colour < colour_count && (taken >> colour & 1) != 0) ++colour;
  return colour;
}

/// Greedy colouring in a scrambled order. The result does not depend on the timing of threads.
template <class Backend>
Array<Index> colour_vertices(Backend& backend, Domain domain) {
  Array<Index> array(backend, domain.vertex_count);
  Index* colours = array.data();
  backend.for_each(domain.vertex_count, [=] FLO_KERNEL(Index i) { colours[i] = none; });
  const auto still_blank = [=] FLO_KERNEL(Index i) {
    if (atomic_load(colours + i) != none) return 0;
    const Index colour = free_colour(domain.rings, colours, i);
    atomic_store(colours + i, colour);
    return colour == none ? 1 : 0;
  };
  while (sum<Index>(backend, domain.vertex_count, still_blank) > 0) {
  }
  return array;
}

/// What the sweeps over one mesh share.
struct Sweeps {
  Domain domain;
  Array<Target> targets;
  Array<Index> by_colour;
  std::vector<Index> colour_starts;
  /// What each vertex gained in its last move.
  Array<float> gains;
  /// Whether to hold the vertices that sway the centre.
  bool steady = false;
};

template <class Backend>
void sort_by_colour(Backend& backend, Sweeps& sweeps) {
  const Index count = sweeps.domain.vertex_count;
  const Array<Index> colours = colour_vertices(backend, sweeps.domain);
  Array<std::uint64_t> keys(backend, count);
  sweeps.by_colour = Array<Index>(backend, count);
  const Index* colour = colours.data();
  std::uint64_t* key = keys.data();
  Index* vertex = sweeps.by_colour.data();
  backend.for_each(count, [=] FLO_KERNEL(Index i) {
    key[i] = colour[i];
    vertex[i] = i;
  });
  backend.sort_by_key(keys, sweeps.by_colour, 6);
  const Array<Index> starts(backend, colour_count + 1);
  find_starts(backend, keys, colour_count, starts.data());
  sweeps.colour_starts = downloaded(backend, starts);
}

template <class Backend>
Sweeps prepare_sweeps(Backend& backend, Domain domain, RestMetric rest_metric) {
  Sweeps sweeps{domain,
                Array<Target>(backend, domain.face_count()),
                {},
                {},
                Array<float>(backend, domain.vertex_count)};
  sort_by_colour(backend, sweeps);
  Target* targets = sweeps.targets.data();
  backend.for_each(domain.face_count(), [=] FLO_KERNEL(Index f) {
    targets[f] = rest_metric.target_of(edges_of(domain.rest, domain.rings.faces[f]));
  });
  return sweeps;
}

/// The mean cost of a face: a little more than q.
template <class Backend>
double mean_cost(Backend& backend, const Sweeps& sweeps, const Vec3* x) {
  const Face* faces = sweeps.domain.rings.faces;
  const Target* targets = sweeps.targets.data();
  const auto cost = [=] FLO_KERNEL(Index f) {
    return Strain(x[faces[f][0]], corner_face_at(x, faces[f], targets[f], 0)).cost;
  };
  return sum<double>(backend, sweeps.domain.face_count(), cost) / sweeps.domain.face_count();
}

struct RingStar {
  const Domain& domain;
  const Target* targets;
  const Vec3* x;
  Index vertex;

  template <class Visit>
  FLO_HD void operator()(Visit visit) const {
    domain.around(vertex, [&](Index f, int corner) {
      visit(corner_face_at(x, domain.rings.faces[f], targets[f], corner));
    });
  }
};

/// Moves every vertex, or only those in a ring that gained something last time. Returns the fall of the
/// mean cost.
template <class Backend>
double sweep(Backend& backend, const Sweeps& sweeps, bool everywhere, Vec3* x) {
  const Domain domain = sweeps.domain;
  const Target* targets = sweeps.targets.data();
  const bool steady = sweeps.steady;
  float* gains = sweeps.gains.data();
  if (everywhere) backend.clear(gains, domain.vertex_count * sizeof(float));
  for (Index colour = 0; colour < colour_count; ++colour) {
    const Index* vertices = sweeps.by_colour.data() + sweeps.colour_starts[colour];
    const Index count = sweeps.colour_starts[colour + 1] - sweeps.colour_starts[colour];
    if (count == 0) break;
    backend.for_each_costly(count, [=] FLO_KERNEL(Index k) {
      constexpr float slight = 1e-4F;
      const Index i = vertices[k];
      bool restless = everywhere || gains[i] > slight;
      for (Index e = domain.rings.offsets[i]; !restless && e < domain.rings.offsets[i + 1]; ++e) {
        restless = gains[domain.rings.columns[e]] > slight;
      }
      const Vec3 edge = x[domain.rings.columns[domain.rings.offsets[i]]] - x[i];
      if (steady && sways_centre(domain.masses[i] / (4 * pi), edge)) restless = false;
      const Move move =
          restless ? relaxed(x[i], RingStar{domain, targets, x, i}, sweep_overshoot) : Move{x[i], 0, 1};
      x[i] = move.to;
      gains[i] = static_cast<float>(move.gain);
    });
  }
  const auto gain = [=] FLO_KERNEL(Index i) { return static_cast<double>(gains[i]); };
  return sum<double>(backend, domain.vertex_count, gain) / domain.face_count();
}

}  // namespace flo::detail::spherical
