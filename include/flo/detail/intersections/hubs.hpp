#pragma once

// The faces of a fan all touch at its hub, so no tree can tell them apart, and testing each against each
// would take quadratic time. But where a fan does not overlap itself as seen from its hub, none need be
// tested.

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>
#include <vector>

#include "flo/detail/geometry/triangle.hpp"

namespace flo::detail {

/// Fewer faces at a vertex or an edge are simply tested each against each.
inline constexpr Index crowd = 32;

inline std::vector<Index> valences_of(const std::vector<Face>& faces, std::size_t vertex_count) {
  std::vector<Index> valences(vertex_count, 0);
  for (const Face& face : faces) {
    for (const Index vertex : face.item) ++valences[vertex];
  }
  return valences;
}

/// Whether the faces cover no direction twice, seen along their mean normal. Each is the pair of its other
/// two corners, from the hub.
inline bool is_simple_fan(const std::vector<std::pair<Vec3, Vec3>>& spokes) {
  Vec3 normal{0, 0, 0};
  for (const auto& [first, second] : spokes) normal += cross(normalized(first), normalized(second));
  const Vec3 up = normalized(cross(normal, spokes.front().first));
  const Vec3 right = cross(up, normalized(normal));
  const auto angle_of = [&](Vec3 spoke) { return std::atan2(dot(spoke, up), dot(spoke, right)); };
  std::vector<std::pair<double, double>> sectors;
  for (const auto& [first, second] : spokes) {
    if (!(dot(normal, cross(first, second)) > 0)) return false;
    const double from = angle_of(first);
    const double to = angle_of(second);
    sectors.emplace_back(from, to < from ? to + 2 * pi : to);
  }
  std::sort(sectors.begin(), sectors.end());
  sectors.emplace_back(sectors.front().first + 2 * pi, 0);
  const auto overlap = [](const auto& a, const auto& b) { return a.second > b.first + 1e-12; };
  return std::adjacent_find(sectors.begin(), sectors.end(), overlap) == sectors.end();
}

/// For each face, a vertex of it that has a large and simple fan, or `none`.
inline std::vector<Index> find_hubs(const std::vector<Face>& faces, const std::vector<Vec3>& x) {
  std::vector<Index> valences = valences_of(faces, x.size());
  std::map<Index, std::vector<std::pair<Vec3, Vec3>>> fans;
  for (const Face& face : faces) {
    for (int c = 0; c < 3; ++c) {
      if (valences[face[c]] < crowd || coincide(area_vector(edges_of(x.data(), face)), {0, 0, 0})) continue;
      fans[face[c]].emplace_back(x[face[next(c)]] - x[face[c]], x[face[previous(c)]] - x[face[c]]);
    }
  }
  for (const auto& [hub, spokes] : fans) {
    if (!is_simple_fan(spokes)) valences[hub] = 0;
  }
  std::vector<Index> hubs(faces.size(), none);
  for (std::size_t f = 0; f < faces.size(); ++f) {
    const Index* busiest = std::max_element(faces[f].item, faces[f].item + 3,
                                            [&](Index a, Index b) { return valences[a] < valences[b]; });
    if (valences[*busiest] >= crowd) hubs[f] = *busiest;
  }
  return hubs;
}

}  // namespace flo::detail
