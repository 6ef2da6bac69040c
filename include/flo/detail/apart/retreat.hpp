// Takes back as much of a move as makes crossings. That always ends, since at no move the faces are as they
// were.
#pragma once

#include <cstdint>

#include "flo/detail/proximity/known_crossings.hpp"

namespace flo::detail {

/// Around a crossing, the retreat fades out within this many rings.
inline constexpr int retreat_rings = 12;

/// Each vertex gives up a share of its move. That of the offending faces grows in each round, and is spread
/// over their neighbours, since a step in it would be a crease. `offenders_at` may round the positions first.
template <class Backend>
void retreat(Backend& backend, const Rings rings, Index count, const Vec3* from, Vec3* x, double first_share,
             const FindOffenders& offenders_at) {
  constexpr int sweeps = 24;
  constexpr double growth = 1.2;
  // Of the first share, in each sweep.
  constexpr double fading = 0.01;
  const Array<Vec3> all_goals = copied(backend, x, count);
  const Array<Index> all_rounds = zeros<Index>(backend, count);
  const Array<double> all_floors = zeros<double>(backend, count);
  Array<double> all_shares = zeros<double>(backend, count);
  Array<double> spare = zeros<double>(backend, count);
  const Vec3* goals = all_goals.data();
  Index* last_rounds = all_rounds.data();
  double* floors = all_floors.data();
  for (Index round = 1;; ++round) {
    const Array<Crossing> offenders = offenders_at(x);
    if (offenders.empty()) return;
    const Crossing* found = offenders.data();
    backend.for_each(static_cast<Index>(offenders.size()), [=] FLO_KERNEL(Index k) {
      for (int c = 0; c < 3; ++c) atomic_store(last_rounds + rings.faces[found[k].face][c], round);
    });
    // A long chain of retreats, each of which causes the next, is cut short by longer strides.
    const double stride = first_share * greater(1.0, round * round / 200.0);
    const double* shares = all_shares.data();
    const auto raise = [=] FLO_KERNEL(Index i) {
      if (last_rounds[i] != round || coincide(x[i], from[i])) return 0;
      floors[i] = lesser(growth * shares[i] + stride, 1.0);
      return 1;
    };
    if (sum<Index>(backend, count, raise) == 0) return;
    const Array<std::uint8_t> marks = rings_around(backend, rings, count, offenders, retreat_rings);
    const std::uint8_t* is_near = marks.data();
    const Array<Index> all_active =
        those_where(backend, count, [=] FLO_KERNEL(Index i) { return is_near[i] != 0 || shares[i] > 0; });
    const Index* active = all_active.data();
    for (int sweep = 1; sweep <= sweeps; ++sweep, all_shares.swap(spare)) {
      const double* before = all_shares.data();
      double* after = spare.data();
      const bool is_last = sweep == sweeps;
      backend.for_each(static_cast<Index>(all_active.size()), [=] FLO_KERNEL(Index place) {
        const Index i = active[place];
        double total = 0;
        for (Index k = rings.offsets[i]; k < rings.offsets[i + 1]; ++k) total += before[rings.columns[k]];
        const double share = after[i] =
            greater(greater(floors[i], before[i]),
                    total / (rings.offsets[i + 1] - rings.offsets[i]) - fading * first_share);
        if (is_last && share > 0 && !coincide(goals[i], from[i]))
          x[i] = share == 1 ? from[i] : goals[i] + share * (from[i] - goals[i]);
      });
    }
  }
}

}  // namespace flo::detail
