#pragma once

// A descent cannot straighten long thin triangles, which is how CAD programs write walls and sheets. Those
// surfaces are nearly developable, so one exact solve lays them out (Levy, Petitjean, Ray and Maillot, "Least
// Squares Conformal Maps for Automatic Texture Atlas Generation", 2002).

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <tuple>
#include <utility>
#include <vector>

#include "flo/detail/map/cholesky.hpp"
#include "flo/detail/map/sheet.hpp"
#include "flo/detail/mesh/host_mesh.hpp"

namespace flo::detail::flattening {

/// Only as much as floats need to hold a goal.
inline constexpr maps::Fattening least_fattening{1e-9, 1e-3, true};

/// Whether slivers hold a part of the area, and the inner vertices have little curvature in all.
inline bool is_sheet_of_slivers(const HostMesh& mesh, const std::vector<Index>& boundary) {
  double sliver_area = 0;
  for (const Face face : mesh.faces) {
    const Edges edges = edges_of(mesh.positions.data(), face);
    const Triple<double> squared = squared_lengths(edges);
    const double area = norm(area_vector(edges));
    if (area < maps::usual_fattening.thinnest * (squared[0] + squared[1] + squared[2])) sliver_area += area;
  }
  if (sliver_area < 0.001 * 4 * pi) return false;
  std::vector<double> defects(mesh.positions.size(), 2 * pi);
  for (const Face face : mesh.faces) {
    const Edges e = edges_of(mesh.positions.data(), face);
    for (int c = 0; c < 3; ++c)
      defects[face[c]] -= std::atan2(2 * norm(area_vector(e)), -dot(e[next(c)], e[previous(c)]));
  }
  for (const Index vertex : boundary) defects[vertex] = 0;
  double curvature = 0;
  for (const double defect : defects) curvature += std::abs(defect);
  return curvature < 2 * pi;
}

/// The map of least conformal energy between two distant vertices of the boundary, with the area 4 pi.
inline std::vector<Vec3> unrolled(const HostMesh& mesh, const std::vector<Index>& boundary) {
  using spherical::Complex;
  const std::vector<Vec3>& x = mesh.positions;
  const auto farthest_from = [&](Index from) {
    return *std::max_element(boundary.begin(), boundary.end(),
                             [&](Index a, Index b) { return norm(x[a] - x[from]) < norm(x[b] - x[from]); });
  };
  const Index origin = farthest_from(boundary.front());
  const Index unit = farthest_from(origin);
  std::vector<std::vector<Index>> graph(x.size());
  for (const Face face : mesh.faces) {
    for (int c = 0; c < 3; ++c)
      graph[face[c]].insert(graph[face[c]].end(), {face[next(c)], face[previous(c)]});
  }
  for (std::vector<Index>& row : graph) {
    std::sort(row.begin(), row.end());
    row.erase(std::unique(row.begin(), row.end()), row.end());
  }
  spherical::Cholesky system(std::move(graph));
  std::vector<Complex> known(x.size());
  const auto add = [&](Index i, Index j, Complex value) {
    if (i == origin || i == unit || j == origin) return;
    if (j == unit) known[i] -= value;
    if (j != unit) system.add(i, j, value);
  };
  for (const Face face : mesh.faces) {
    const maps::GoalShape shape(edges_of(x.data(), face), least_fattening,
                                static_cast<Index>(mesh.faces.size()));
    for (int c = 0; c < 3; ++c) {
      // The Dirichlet energy, less the area.
      for (const auto& [i, j, turn] : {std::tuple(face[next(c)], face[previous(c)], 0.5),
                                       std::tuple(face[previous(c)], face[next(c)], -0.5)}) {
        add(i, i, shape.weights[c]);
        add(i, j, {-shape.weights[c], turn});
      }
    }
  }
  system.add(origin, origin, 1);
  system.add(unit, unit, 1);
  known[unit] = 1;
  system.factor();
  std::vector<Vec3> map;
  for (const Complex z : system.solve(std::move(known))) map.push_back({z.real(), z.imag(), 1});
  double area = 0;
  for (const Face face : mesh.faces) area += norm(area_vector(edges_of(map.data(), face)));
  const double scale = std::sqrt(4 * pi / area);
  for (Vec3& p : map) p = {scale * (p.x - 0.5), scale * p.y, 1};
  return map;
}

}  // namespace flo::detail::flattening
