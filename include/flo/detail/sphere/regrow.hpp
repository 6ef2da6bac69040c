#pragma once

// Untangles a map on the host, by collapsing its flawed parts and growing them again.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "flo/detail/sphere/coverage.hpp"
#include "flo/detail/sphere/refinement.hpp"

namespace flo::detail::spherical {

/// Loosens the limbs that hold these vertices: all around them that the map has shrunk 30 times or more.
inline void loosen_limbs(Draft& draft, std::vector<Index> front, double floor) {
  const auto area = [&](const std::vector<Vec3>& x, Index f) {
    return norm(area_vector(edges_of(x.data(), draft.mesh.face(f))));
  };
  while (!front.empty()) {
    const Index v = front.back();
    front.pop_back();
    if (std::exchange(draft.loose[v], std::uint8_t{1}) != 0) continue;
    draft.mesh.around(v, [&](Index h) {
      if (area(draft.map, h / 3) <= 1e-3 * area(draft.rest, h / 3) + floor)
        front.push_back(draft.mesh.head(h));
    });
  }
}

/// Loosens the corners of flawed faces, and their neighbours. A crowded face needs the room of its limb.
inline void loosen_flaws(Draft& draft, const std::vector<Index>& flawed, double floor) {
  std::vector<Index> corners;
  std::vector<Index> crowded;
  for (const Index f : flawed) {
    const Face face = draft.mesh.face(f);
    for (int c = 0; c < 3; ++c) corners.push_back(face[c]);
    const Triple<double> squared = squared_lengths(edges_of(draft.map.data(), face));
    if (squared[0] + squared[1] + squared[2] < 1e4 * floor) crowded.push_back(face[0]);
  }
  loosen_limbs(draft, std::move(crowded), floor);
  // Once each, since a hub is a corner of very many.
  std::sort(corners.begin(), corners.end());
  corners.erase(std::unique(corners.begin(), corners.end()), corners.end());
  for (const Index v : corners)
    draft.mesh.around(v, [&](Index h) { draft.loose[v] = draft.loose[draft.mesh.head(h)] = 1; });
}

/// Whether the faces that are left are upright and cover the sphere once.
inline bool is_embedded(const Draft& draft) {
  Coverage sum{};
  for (Index v = 0; v < draft.vertex_count(); ++v) {
    if (!draft.mesh.has(v)) continue;
    draft.mesh.around(v, [&](Index h) {
      if (h % 3 == 0) sum = sum + coverage_of(draft.map.data(), draft.mesh.face(h / 3), 0);
    });
  }
  return sum.is_sound();
}

inline void place_tetrahedron(Draft& draft) {
  Index top = 0;
  while (!draft.mesh.has(top)) ++top;
  draft.map[top] = {0, 0, 1};
  double angle = 0;
  draft.mesh.around(top, [&](Index h) {
    draft.map[draft.mesh.head(h)] = normalized({std::cos(angle), std::sin(angle), -std::sqrt(0.125)});
    angle += 2 * pi / 3;
  });
}

/// Makes a map from nothing. It fails only where a face gets too thin for double.
inline void grow_whole(Draft& draft, Gauge gauge) {
  std::fill(draft.loose.begin(), draft.loose.end(), 1);
  std::vector<Round> rounds = Coarsening(draft, gauge.floor).run();
  place_tetrahedron(draft);
  Refinement(draft, std::move(rounds), gauge).run();
}

/// Grows the map again around these faces. Fails if that would keep too little of it.
inline bool regrow_flaws(Draft& draft, const std::vector<Index>& flawed, Gauge gauge) {
  const auto keeps_enough = [&] {
    return std::count(draft.loose.begin(), draft.loose.end(), 1) <= 0.3 * draft.vertex_count();
  };
  loosen_flaws(draft, flawed, gauge.floor);
  if (!keeps_enough()) return false;
  std::vector<Round> rounds = Coarsening(draft, gauge.floor).run();
  if (!keeps_enough()) return false;
  Refinement(draft, std::move(rounds), gauge).run();
  return true;
}

}  // namespace flo::detail::spherical
