#pragma once

// Mends the worst few faces of a map, a vertex at a time. One face that is flipped, thin or crushed would
// otherwise cut short every step of the whole map.

#include <cstdint>
#include <utility>

#include "flo/detail/map/sheet.hpp"

namespace flo::detail::maps {

/// From vertex i to the middle of its neighbours.
FLO_HD inline Vec3 way_to_middle(const Rings& rings, const Vec3* x, Index i) {
  Vec3 way{};
  for (Index k = rings.offsets[i]; k < rings.offsets[i + 1]; ++k) way += x[rings.columns[k]] - x[i];
  return (1.0 / (rings.offsets[i + 1] - rings.offsets[i])) * way;
}

/// Moves a vertex so that its faces cost less, or not at all. Its neighbours must stand still meanwhile.
FLO_HD inline void relax_vertex(const Sheet& sheet, const Prices& prices, Vec3* x, Index i) {
  double before = 0;
  double stiffness = 0;
  Vec3 gradient{};
  for_corners_at(sheet.rings, i, [&](Index f, int corner) {
    const Patch patch(x, sheet.rings.faces[f]);
    const FaceCost cost = patch.cost(sheet.goals[f], prices);
    before += cost.value;
    gradient += patch.gradient(sheet.goals[f], cost, corner);
    stiffness += cost.stiffness * dot(patch.edges[corner], patch.edges[corner]) / (patch.det * patch.det);
  });
  const Vec3 start = x[i];
  const Vec3 normal = sheet.normal_at(start);
  // Going half as far again as is best spreads a change faster.
  Vec3 way = before < flipped_cost ? (-1.5 / stiffness) * (gradient - dot(gradient, normal) * normal)
                                   : way_to_middle(sheet.rings, x, i);
  for (int attempt = 0; attempt < 3; ++attempt, way = 0.4 * way) {
    x[i] = sheet.placed(start + way);
    double after = 0;
    for_corners_at(sheet.rings, i, [&](Index f, int) {
      after += Patch(x, sheet.rings.faces[f]).cost(sheet.goals[f], prices).value;
    });
    if (after < before) return;
  }
  x[i] = start;
}

/// Some vertices, as marks and as a list.
struct Selection {
  Array<Index> marks;
  Array<Index> list;
};

/// The corners of the faces that cost more than `limit` times their importance, and their neighbours.
template <class Backend>
Selection select_worst(Backend& backend, const Sheet sheet, const Prices prices, const Vec3* x,
                       double limit) {
  Array<Index> marks = zeros<Index>(backend, sheet.vertex_count);
  Index* is_marked = marks.data();
  backend.for_each(sheet.face_count, [=] FLO_KERNEL(Index f) {
    const Rings& rings = sheet.rings;
    if (Patch(x, rings.faces[f]).cost(sheet.goals[f], prices).value <= limit * sheet.goals[f].importance)
      return;
    for (int c = 0; c < 3; ++c) {
      const Index i = rings.faces[f][c];
      for (Index k = rings.offsets[i]; k < rings.offsets[i + 1]; ++k)
        atomic_store(is_marked + rings.columns[k], 1);
    }
  });
  Array<Index> list =
      those_where(backend, sheet.vertex_count, [=] FLO_KERNEL(Index i) { return is_marked[i] != 0; });
  return {std::move(marks), std::move(list)};
}

/// Calls move(i) for each selected vertex about every seventh round, and never for two neighbours at once.
template <class Backend, class Move>
void take_turns(Backend& backend, const Rings rings, const Selection& selection, std::uint32_t rounds,
                Move move) {
  const Index* is_marked = selection.marks.data();
  const Index* vertices = selection.list.data();
  for (std::uint32_t round = 1; round <= rounds && !selection.list.empty(); ++round) {
    const std::uint32_t salt = scrambled(round);
    backend.for_each(static_cast<Index>(selection.list.size()), [=] FLO_KERNEL(Index item) {
      const Index i = vertices[item];
      const std::uint32_t rank = scrambled(i ^ salt);
      for (Index k = rings.offsets[i]; k < rings.offsets[i + 1]; ++k) {
        const Index j = rings.columns[k];
        if (is_marked[j] != 0 && scrambled(j ^ salt) > rank) return;
      }
      move(i);
    });
  }
}

/// Relaxes around the faces that cost far more than `usual`, which is the cost of the map as a whole.
template <class Backend>
void relax_worst(Backend& backend, const Sheet sheet, const Prices prices, double usual, Vec3* x) {
  const Selection worst = select_worst(backend, sheet, prices, x, 30 * greater(usual, 0.1));
  // Many would be no mere flaws, and are for descent to mend.
  const bool are_few = worst.list.size() < 2000 + sheet.vertex_count / 30U;
  take_turns(backend, sheet.rings, worst, are_few ? 80 : 20,
             [=] FLO_KERNEL(Index i) { relax_vertex(sheet, prices, x, i); });
}

}  // namespace flo::detail::maps
