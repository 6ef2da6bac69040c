#pragma once

// The rotation that brings a map closest to its template, found among all rotations.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "flo/detail/geometry/quaternion.hpp"
#include "flo/detail/map/field.hpp"
#include "flo/detail/register/pose.hpp"

namespace flo::detail::registration {

/// A way in which a surface may be mistaken for a match of its template.
enum Reading { as_given = 0, negated = 1, mirrored = 2, negated_and_mirrored = 3 };

struct Turn {
  Quaternion rotation;
  double cost;
  int reading;
  /// Of all features together.
  double correlation;
};

/// What a rotation costs: the mismatch of the features and the positions at a grid's nodes, and the ties.
struct RigidCost {
  /// Both have the layers of a Pairing.
  maps::Grid own_grid;
  maps::Features own;
  maps::Grid wanted_grid;
  maps::Features wanted;
  double weight_of_position;
  /// A tie costs stiffness |R from - to|^2. For each axis, this is the sum of each tie's `to`, times its
  /// stiffness and that coordinate of its `from`.
  Triple<Vec3> ties;
};

/// Sets the cost of each turn, from the features at the nodes of `probes`.
template <class Backend>
void price_turns(Backend& backend, const RigidCost cost, const maps::Grid probes, std::vector<Turn>& turns) {
  const Index count = cost.own.layers > 0 ? probes.node_count() : 0;
  const Index places = cost.own.layers - 1;
  const maps::FeatureArray at_probes = maps::sampled(
      backend, cost.own, count, [=] FLO_KERNEL(Index i) { return cost.own_grid.place(probes.point(i)); });
  const maps::Features own = at_probes.view();
  const Array<Quaternion> points_and_shares(backend, count);
  Quaternion* points = points_and_shares.data();
  backend.for_each(count, [=] FLO_KERNEL(Index i) {
    points[i] = {probes.point(i), probes.share_of(i) * own(i, places)[3]};
  });
  const Array<Turn> on_device = uploaded(backend, turns);
  Turn* all = on_device.data();
  backend.for_each_costly(static_cast<Index>(turns.size()), [=] FLO_KERNEL(Index t) {
    const Quaternion q = all[t].rotation;
    const double handedness = (all[t].reading & mirrored) != 0 ? -1 : 1;
    const Triple<Vec3> axes{
        {turned({handedness, 0, 0}, q), turned({0, handedness, 0}, q), turned({0, 0, handedness}, q)}};
    double mass = 1e-300;
    double product = 0;
    PointPairs pairs{};
    for (Index i = 0; i < count; ++i) {
      const Vec3 p = points[i].v;
      const maps::Place place = cost.wanted_grid.place(p.x * axes[0] + p.y * axes[1] + p.z * axes[2]);
      mass += points[i].w;
      for (Index layer = 0; layer < places; ++layer)
        product += points[i].w * dot(cost.wanted(place, layer), own(i, layer));
      if (cost.weight_of_position > 0)
        pairs = pairs +
                PointPairs::of(widened(own(i, places)).v, widened(cost.wanted(place, places)).v, points[i].w);
    }
    all[t].correlation = ((all[t].reading & negated) != 0 ? -product : product) / mass;
    all[t].cost = -2 * (all[t].correlation + cost.weight_of_position * pairs.likeness(handedness < 0) +
                        dot(axes[0], cost.ties[0]) + dot(axes[1], cost.ties[1]) + dot(axes[2], cost.ties[2]));
  });
  turns = downloaded(backend, on_device);
}

/// Spread evenly, by the spiral of Alexa, "Super-Fibonacci Spirals", 2022.
inline std::vector<Turn> turns_everywhere(int count, int readings) {
  std::vector<Turn> turns;
  for (int i = 0; i < count; ++i) {
    const double along = i + 0.5;
    const double first = 2 * pi * along / std::sqrt(2.0);
    const double second = 2 * pi * along / 1.533751168755204288;
    const double r = std::sqrt(along / count);
    const double s = std::sqrt(1 - along / count);
    const Quaternion rotation{{r * std::sin(first), r * std::cos(first), s * std::sin(second)},
                              s * std::cos(second)};
    for (int reading = 0; reading < readings; ++reading) turns.push_back({rotation, 0, reading, 0});
  }
  return turns;
}

/// For each reading in turn, its cheapest turns that are at least `apart` radians from each other.
inline std::vector<Turn> best_apart(std::vector<Turn> turns, std::ptrdiff_t most, double apart) {
  std::stable_sort(turns.begin(), turns.end(), [](const Turn& a, const Turn& b) {
    return a.reading != b.reading ? a.reading < b.reading : a.cost < b.cost;
  });
  std::vector<Turn> best;
  std::ptrdiff_t taken = 0;
  for (const Turn& turn : turns) {
    const auto is_near = [&](const Turn& other) {
      const Quaternion& q = other.rotation;
      return std::abs(dot(q.v, turn.rotation.v) + q.w * turn.rotation.w) > std::cos(apart / 2);
    };
    if (!best.empty() && best.back().reading != turn.reading) taken = 0;
    if (taken == most || std::any_of(best.end() - taken, best.end(), is_near)) continue;
    best.push_back(turn);
    ++taken;
  }
  return best;
}

/// The turn, and twelve that lie evenly around it at about `angle` radians.
inline std::vector<Turn> turns_around(const Turn& turn, double angle) {
  std::vector<Turn> turns{turn};
  for (int corner = 0; corner < 12; ++corner) {
    Triple<double> icosahedron{};
    icosahedron[corner % 3] = (corner / 3 % 2 == 0 ? 1 : -1) * 0.5257 * angle / 2;
    icosahedron[next(corner % 3)] = (corner < 6 ? 1 : -1) * 0.8507 * angle / 2;
    const Vec3 axis{icosahedron[0], icosahedron[1], icosahedron[2]};
    const Quaternion& q = turn.rotation;
    const Quaternion moved{q.v + q.w * axis + cross(axis, q.v), q.w - dot(axis, q.v)};
    turns.push_back({(1 / std::sqrt(squared_norm(moved))) * moved, 0, turn.reading, 0});
  }
  return turns;
}

/// Replaces each turn by the best of those around it.
template <class Backend>
void refine_turns(Backend& backend, const RigidCost& cost, maps::Grid probes, double angle,
                  std::vector<Turn>& turns) {
  constexpr std::size_t each = 13;
  std::vector<Turn> trials;
  for (const Turn& turn : turns) {
    for (const Turn& trial : turns_around(turn, angle)) trials.push_back(trial);
  }
  price_turns(backend, cost, probes, trials);
  for (std::size_t t = 0; t < turns.size(); ++t) {
    turns[t] = *std::min_element(&trials[each * t], &trials[each * t] + each,
                                 [](const Turn& a, const Turn& b) { return a.cost < b.cost; });
  }
}

/// The best turn for each of the first readings.
template <class Backend>
std::vector<Turn> search_rotations(Backend& backend, const RigidCost& cost, int readings) {
  // No rotation is further from all of these than the features' blur.
  std::vector<Turn> turns = turns_everywhere(6000, readings);
  price_turns(backend, cost, {8}, turns);
  turns = best_apart(turns, 24, 0.3);
  for (const double angle : {0.12, 0.08, 0.05}) refine_turns(backend, cost, {8}, angle, turns);
  turns = best_apart(turns, 4, 0.3);
  for (const double angle : {0.05, 0.03, 0.02, 0.01}) refine_turns(backend, cost, {16}, angle, turns);
  return best_apart(turns, 1, 0);
}

}  // namespace flo::detail::registration
