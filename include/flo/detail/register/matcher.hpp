#pragma once

// The pulls of one stage: the features at a blur, and the positions once the poses are aligned.

#include <cmath>
#include <vector>

#include "flo/detail/map/descent.hpp"
#include "flo/detail/register/pairing.hpp"
#include "flo/detail/register/rotation.hpp"

namespace flo::detail::registration {

/// Pulls, with the arrays that they point to.
struct Match {
  maps::Pulls pulls = {};
  FeatureArray own = {};
  Field wanted = {};
  Array<float> masses = {};
  Array<float> trust = {};
};

/// Blurs took in the zeros outside the mask, which this undoes. Near its edge the two sides' blurs cover
/// different ground, so the last lane becomes a trust that fades there.
template <class Backend>
void allow_for_mask(Backend& backend, const Field& field) {
  const Features features = field.at_nodes.view();
  backend.for_each(field.grid.node_count(), [=] FLO_KERNEL(Index node) {
    const Index places = features.layers - 1;
    const float inside = features(node, places)[3];
    for (Index layer = 0; layer <= places; ++layer)
      features(node, layer) = (1 / greater(inside, 0.01F)) * features(node, layer);
    const Float4 p = features(node, places);
    features(node, places) = Float4::of(p[0], p[1], p[2], inside * inside * inside * inside);
  });
}

/// The surface's side of a pairing, on its first map.
template <class Backend>
std::vector<Field> own_ladder(Backend& backend, const Pairing& pairing, const maps::Sheet& sheet,
                              const Vec3* first_map) {
  const maps::LocatorTree tree = maps::build_locator(backend, first_map, sheet.rings.faces, sheet.face_count);
  std::vector<Field> ladder = ladder_of(backend, tree.locator, "the surface's map", 1, pairing.own.view(),
                                        grid_for(sheet.vertex_count));
  for (const Field& field : ladder) {
    if (pairing.has_mask) allow_for_mask(backend, field);
  }
  const Grid grid = ladder[0].grid;
  const Features widest = ladder[0].at_nodes.view();
  standardize(
      backend, widest, grid.node_count(),
      [=] FLO_KERNEL(Index node) { return grid.share_of(node) * widest(node, widest.layers - 1)[3]; },
      pairing.weights);
  return ladder;
}

/// A mesh of the surface, or a coarser one that stands for it.
struct Mover {
  maps::Sheet sheet;
  /// Where its vertices lie in the first map, and where they lie now.
  const Vec3* homes;
  const Vec3* x;
};

template <class Backend>
class Matcher {
 public:
  /// The first map is valid. The pairing outlives this.
  Matcher(Backend& backend, const Pairing& pairing, const maps::Sheet& sheet, const Vec3* first_map)
      : backend_(backend), pairing_(pairing), ladder_(own_ladder(backend, pairing, sheet, first_map)) {}

  /// The best rotation of the first map, for each of the first readings.
  [[nodiscard]] std::vector<Turn> best_turns(const Triple<Vec3>& ties, int readings) const {
    const Field& wanted = pairing_.ladder[0];
    return search_rotations(backend_,
                            {ladder_[0].grid, ladder_[0].at_nodes.view(), wanted.grid, wanted.at_nodes.view(),
                             pairing_.has_positions ? 4.0 : 0, ties},
                            readings);
  }

  /// From now on, the template's features count with this sign.
  void set_sign(float sign) { sign_ = sign; }
  [[nodiscard]] float sign() const { return sign_; }

  [[nodiscard]] Match at(int rung, double weight_of_position, const Mover& mover) const;

 private:
  Backend& backend_;
  const Pairing& pairing_;
  std::vector<Field> ladder_;
  float sign_ = 1;
};

template <class Backend>
Match Matcher<Backend>::at(int rung, double weight_of_position, const Mover& mover) const {
  const maps::Sheet sheet = mover.sheet;
  const Vec3* homes = mover.homes;
  const Vec3* x = mover.x;
  const Index count = sheet.vertex_count;
  const Index places = pairing_.feature_layers();
  const auto scale = static_cast<float>(pairing_.has_positions ? std::sqrt(weight_of_position) : 0);
  const Index layers = places + (scale > 0 ? 1 : 0);
  const Grid own_grid = ladder_[rung].grid;
  const Grid grid = pairing_.ladder[rung].grid;
  Match match{{},
              FeatureArray(backend_, count, layers),
              {grid, FeatureArray(backend_, grid.node_count(), layers)},
              Array<float>(backend_, count),
              Array<float>(backend_, count)};
  const Features blurred = ladder_[rung].at_nodes.view();
  const Features of_template = pairing_.ladder[rung].at_nodes.view();
  const Features own = match.own.view();
  const Features wanted = match.wanted.at_nodes.view();
  float* masses = match.masses.data();
  float* trust = match.trust.data();
  backend_.for_each(count, [=] FLO_KERNEL(Index i) {
    const maps::Place place = own_grid.place(homes[i]);
    for (Index layer = 0; layer < layers; ++layer) own(i, layer) = blurred(place, layer);
    trust[i] = blurred(place, places)[3];
    masses[i] = trust[i] * maps::share_at(sheet, i);
  });
  standardize(
      backend_, own, count, [=] FLO_KERNEL(Index i) { return masses[i]; }, pairing_.weights);
  const float sign = sign_;
  backend_.for_each(grid.node_count(), [=] FLO_KERNEL(Index node) {
    for (Index layer = 0; layer < layers; ++layer)
      wanted(node, layer) = (layer < places ? sign : scale) * of_template(node, layer);
  });
  if (layers > places) {
    const Pose pose = fitted_pose(sum<PointPairs>(backend_, count, [=] FLO_KERNEL(Index i) {
      return PointPairs::of(widened(own(i, places)).v, widened(wanted(grid.place(x[i]), places)).v,
                            masses[i]);
    }));
    backend_.for_each(
        count, [=] FLO_KERNEL(Index i) { own(i, places) = narrowed(pose(widened(own(i, places)).v)); });
  }
  match.pulls = {own, masses, grid, wanted, static_cast<float>(steepness_of(backend_, match.wanted))};
  match.pulls.trust = trust;
  return match;
}

/// Goals under which the faces outside the mask give way. A lesion has another area than what it replaced, so
/// those faces and the others each keep the share of the sphere that they have at x.
template <class Backend>
Array<maps::Goal> masked_goals(Backend& backend, const Pairing& pairing, const maps::Sheet sheet,
                               const Vec3* x) {
  const Features own = pairing.own.view();
  const auto counts = [=] FLO_KERNEL(Index f) {
    const Face face = sheet.rings.faces[f];
    return own(face[0], own.layers - 1)[3] + own(face[1], own.layers - 1)[3] +
               own(face[2], own.layers - 1)[3] >
           0;
  };
  const auto areas = sum<Sums<4>>(backend, sheet.face_count, [=] FLO_KERNEL(Index f) {
    const double now = maps::Patch(x, sheet.rings.faces[f]).det;
    const double goal = 8 * pi * sheet.goals[f].importance;
    return counts(f) ? Sums<4>{{now, goal, 0, 0}} : Sums<4>{{0, 0, now, goal}};
  });
  Array<maps::Goal> result = copied(backend, sheet.goals, sheet.face_count);
  maps::Goal* goals = result.data();
  backend.for_each(sheet.face_count, [=] FLO_KERNEL(Index f) {
    goals[f].log_size += static_cast<float>(std::log(counts(f) ? areas[0] / areas[1] : areas[2] / areas[3]));
  });
  return result;
}

}  // namespace flo::detail::registration
