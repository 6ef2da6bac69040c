#pragma once

// The faces at a crowded edge all touch, as those of a fan do. Two of them intersect only if they lie on each
// other, so each need only be tested against the next one around the edge.

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>
#include <vector>

#include "flo/detail/geometry/crossing.hpp"
#include "flo/detail/intersections/hubs.hpp"

namespace flo::detail {

/// For each crowded edge, its faces that have area, in their order around it.
inline std::vector<std::vector<Index>> find_books(const std::vector<Face>& faces,
                                                  const std::vector<Vec3>& x) {
  struct Page {
    Index face;
    Vec3 normal;
  };
  const std::vector<Index> valences = valences_of(faces, x.size());
  std::map<std::pair<Index, Index>, std::vector<Page>> edges;
  for (std::size_t f = 0; f < faces.size(); ++f) {
    for (int c = 0; c < 3; ++c) {
      const Index low = lesser(faces[f][next(c)], faces[f][previous(c)]);
      const Index high = greater(faces[f][next(c)], faces[f][previous(c)]);
      if (lesser(valences[low], valences[high]) < crowd || !FlatTriangle(x.data(), faces[f]).has_area())
        continue;
      const Vec3 normal = normalized(cross(x[high] - x[low], x[faces[f][c]] - x[low]));
      edges[{low, high}].push_back({static_cast<Index>(f), normal});
    }
  }
  std::vector<std::vector<Index>> books;
  for (const auto& [edge, pages] : edges) {
    if (static_cast<Index>(pages.size()) < crowd) continue;
    const Vec3 right = pages.front().normal;
    const Vec3 up = cross(normalized(x[edge.second] - x[edge.first]), right);
    std::vector<std::pair<double, Index>> angles;
    angles.reserve(pages.size());
    for (const Page& page : pages)
      angles.emplace_back(std::atan2(dot(page.normal, up), dot(page.normal, right)), page.face);
    std::sort(angles.begin(), angles.end());
    books.emplace_back();
    for (const auto& [angle, face] : angles) books.back().push_back(face);
  }
  return books;
}

}  // namespace flo::detail
