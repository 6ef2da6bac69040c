#pragma once

// The descents of a registration, from blurred features and coarse warps to sharp ones and single vertices.

#include <vector>

#include "flo/detail/map/coarse_to_fine.hpp"
#include "flo/detail/register/matcher.hpp"

namespace flo::detail::registration {

/// With this and the stages' pulls, a cortex is distorted about as much as by FreeSurfer.
inline constexpr double area_price = 0.85;

struct Stage {
  int rung;
  Index grid_size;
  int passes;
  double pull;
  double weight_of_position;
  /// Of all landmarks together.
  double springs;
};

inline std::vector<Stage> coarse_stages(bool has_positions) {
  // Where position can lead, blurred folds pull gently, since they tell little of which fold is which.
  return {{0, 8, 2, has_positions ? 0.18 : 0.45, 20, 0.5},
          {1, 16, 2, has_positions ? 0.32 : 0.9, 15, 2},
          {2, 32, 2, 0.63, 8, 8}};
}

template <class Backend>
std::vector<Stage> stages_for(const maps::SphereDescent<Backend>& descent, const Pairing& pairing,
                              bool has_landmarks) {
  std::vector<Stage> stages = coarse_stages(pairing.has_positions);
  // Each descent lets the area outside the mask give way a little further.
  if (pairing.has_mask) {
    stages.push_back(stages[2]);
    stages.insert(stages.begin() + 1, 6, stages[1]);
  }
  // The discs must come home before the single vertices are made to.
  if (has_landmarks) stages.insert(stages.end(), {{2, 32, 2, 0.63, 8, 30}, {2, 32, 2, 0.63, 8, 100}});
  const auto add_fine = [&](Index size, int passes, double springs) {
    stages.push_back({3, size, passes, 0.8, 5, springs});
  };
  for (Index size = 64; descent.can_warp(size); size *= 2) add_fine(size, 1, 30);
  add_fine(maps::finest, 1, has_landmarks ? 300 : 30);
  if (has_landmarks) add_fine(maps::finest, 2, 3000), add_fine(maps::finest, 2, 1e5);
  return stages;
}

template <class Backend>
void rotate(Backend& backend, Index count, const Quaternion rotation, Vec3* x) {
  backend.for_each(count, [=] FLO_KERNEL(Index i) { x[i] = normalized(turned(x[i], rotation)); });
}

/// A lattice of this size stands for the surface while starts are tried.
inline constexpr Index trial_size = 16;

/// Without positions, the best rotation may lead each fold to its neighbour's place. So the coarse stages are
/// tried from turns around it, and this is the one that ends lowest.
template <class Backend>
Turn best_start(Backend& backend, const Matcher<Backend>& matcher, const maps::Sheet& sheet,
                const Vec3* first_map, const Turn& best, double strength) {
  const maps::Lattice lattice = maps::lattice_of(backend, Grid{trial_size});
  const Array<maps::Goal> goals = maps::gather_goals(backend, sheet, first_map, lattice,
                                                     faces_by_cell(backend, sheet, first_map, lattice.grid));
  const Index count = lattice.grid.node_count();
  const maps::Sheet coarse{count, lattice.grid.cell_count(), lattice.connectivity.rings(), goals.data(),
                           true};
  const Vec3* homes = lattice.nodes.data();
  std::vector<Turn> starts = turns_around(best, 0.4);
  std::vector<Match> matches;
  for (const Stage& stage : coarse_stages(false)) {
    matches.push_back(matcher.at(stage.rung, 0, {coarse, homes, homes}));
    matches.back().pulls.strength = static_cast<float>(stage.pull * strength);
  }
  for (Turn& start : starts) {
    const Array<Vec3> x = copied(backend, homes, count);
    rotate(backend, count, start.rotation, x.data());
    for (const Match& match : matches)
      start.cost = maps::descend(backend, {coarse, {area_price}, match.pulls}, {0.005, 30}, x.data()).value;
  }
  return *std::min_element(starts.begin(), starts.end(),
                           [](const Turn& a, const Turn& b) { return a.cost < b.cost; });
}

}  // namespace flo::detail::registration
