#pragma once

// Untangles a map on the host, by collapsing its flawed parts and growing them again, as in Praun and Hoppe,
// "Spherical Parametrization and Remeshing" (2003).

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "flo/detail/map/coverage.hpp"
#include "flo/detail/map/refinement.hpp"

namespace flo::detail::spherical {

/// Loosens the limbs that hold these vertices: all around them that the map has shrunk 30 times or more.
inline void loosen_limbs(PartialMap& partial, std::vector<Index> front, double floor) {
  const auto area = [&](const std::vector<Vec3>& x, Index f) {
    return norm(area_vector(edges_of(x.data(), partial.mesh.face(f))));
  };
  while (!front.empty()) {
    const Index v = front.back();
    front.pop_back();
    if (std::exchange(partial.loose[v], std::uint8_t{1}) != 0) continue;
    partial.mesh.around(v, [&](Index h) {
      if (area(partial.map, h / 3) <= 1e-3 * area(partial.rest, h / 3) + floor)
        front.push_back(partial.mesh.head(h));
    });
  }
}

/// Loosens the corners of flawed faces, and their neighbours. A crowded face needs the room of its limb.
inline void loosen_flaws(PartialMap& partial, const std::vector<Index>& flawed, double floor) {
  std::vector<Index> corners;
  std::vector<Index> crowded;
  for (const Index f : flawed) {
    const Face face = partial.mesh.face(f);
    for (int c = 0; c < 3; ++c) corners.push_back(face[c]);
    const Triple<double> squared = squared_lengths(edges_of(partial.map.data(), face));
    if (squared[0] + squared[1] + squared[2] < 1e4 * floor) crowded.push_back(face[0]);
  }
  loosen_limbs(partial, std::move(crowded), floor);
  // Once each, since a hub is a corner of very many.
  std::sort(corners.begin(), corners.end());
  corners.erase(std::unique(corners.begin(), corners.end()), corners.end());
  for (const Index v : corners)
    partial.mesh.around(v, [&](Index h) { partial.loose[v] = partial.loose[partial.mesh.head(h)] = 1; });
}

/// Whether the faces that are left are upright and cover the sphere once.
inline bool is_embedded(const PartialMap& partial) {
  Coverage sum{};
  for (Index v = 0; v < partial.vertex_count(); ++v) {
    if (!partial.mesh.has(v)) continue;
    partial.mesh.around(v, [&](Index h) {
      if (h % 3 == 0) sum = sum + coverage_of(partial.map.data(), partial.mesh.face(h / 3), 0);
    });
  }
  return sum.is_sound();
}

inline void place_tetrahedron(PartialMap& partial) {
  Index top = 0;
  while (!partial.mesh.has(top)) ++top;
  partial.map[top] = {0, 0, 1};
  double angle = 0;
  partial.mesh.around(top, [&](Index h) {
    partial.map[partial.mesh.head(h)] = normalized({std::cos(angle), std::sin(angle), -std::sqrt(0.125)});
    angle += 2 * pi / 3;
  });
}

/// Makes a map from nothing. It fails only where a face gets too thin for double.
inline void grow_whole(PartialMap& partial, RestMetric rest_metric) {
  std::fill(partial.loose.begin(), partial.loose.end(), 1);
  std::vector<Round> rounds = Coarsening(partial, rest_metric.floor).run();
  place_tetrahedron(partial);
  Refinement(partial, std::move(rounds), rest_metric).run();
}

/// Grows the map again around these faces. Fails if that would keep too little of it.
inline bool regrow_flaws(PartialMap& partial, const std::vector<Index>& flawed, RestMetric rest_metric) {
  const auto keeps_enough = [&] {
    return std::count(partial.loose.begin(), partial.loose.end(), 1) <= 0.3 * partial.vertex_count();
  };
  loosen_flaws(partial, flawed, rest_metric.floor);
  if (!keeps_enough()) return false;
  std::vector<Round> rounds = Coarsening(partial, rest_metric.floor).run();
  if (!keeps_enough()) return false;
  Refinement(partial, std::move(rounds), rest_metric).run();
  return true;
}

}  // namespace flo::detail::spherical
