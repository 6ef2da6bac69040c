// Moebius maps leave the Willmore energy as it is, so the handles of a free surface drift towards nothing. Of
// all those shapes, this finds the one whose bending is spread most evenly.
#pragma once

#include <cmath>
#include <vector>

#include "flo/detail/follow/restate.hpp"

namespace flo::detail {

/// The integral of H^2 - K around each vertex, which no Moebius map changes.
inline std::vector<double> conformal_bending(const HostMesh& mesh, const std::vector<double>& areas) {
  std::vector<Vec3> gradients(areas.size());
  std::vector<double> bending(areas.size(), -2 * pi);
  for (const Face& face : mesh.faces) {
    const Edges edges = edges_of(mesh.positions.data(), face);
    const Vec3 area = area_vector(edges);
    for (int c = 0; c < 3; ++c) {
      gradients[face[c]] += area_gradient(normalized(area), edges[c]);
      bending[face[c]] += std::atan2(2 * norm(area), -dot(edges[next(c)], edges[previous(c)]));
    }
  }
  for (std::size_t i = 0; i < areas.size(); ++i)
    bending[i] =
        areas[i] > 0 ? greater(0.0, bending[i] + dot(gradients[i], gradients[i]) / (4 * areas[i])) : 0;
  return bending;
}

/// Applies part of that map to a closed mesh, and keeps its centre and area. Returns the share by which it is
/// more even.
inline double balance(HostMesh& mesh) {
  // A longer step would bend the edges.
  constexpr double reach = 0.2;
  constexpr int iterations = 30;
  const std::vector<double> areas = vertex_areas(mesh.positions, mesh.faces);
  const std::vector<double> bending = conformal_bending(mesh, areas);
  const double area = std::accumulate(areas.begin(), areas.end(), 0.0);
  const auto centre_of = [](const std::vector<Vec3>& x, const std::vector<double>& weights, double total) {
    Vec3 centre{};
    for (std::size_t i = 0; i < x.size(); ++i) centre += (weights[i] / total) * (x[i] - x[0]);
    return x[0] + centre;
  };
  const Vec3 centre = centre_of(mesh.positions, areas, area);
  double radius = 0;
  for (const Vec3& p : mesh.positions) radius = greater(radius, norm(p - centre));
  for (Vec3& p : mesh.positions) p = (p - centre) / radius;
  // The map with the vector b divides lengths at p by this.
  const auto shrinkage = [](Vec3 p, Vec3 b) { return 1 + 2 * dot(p, b) + dot(b, b) * dot(p, p); };
  // The logarithm of the area times the integral of (H^2 - K)^2, and its gradient.
  const auto unevenness = [&](Vec3 b) {
    double new_area = 0;
    double squares = 0;
    Vec3 area_slope{};
    Vec3 squares_slope{};
    for (std::size_t i = 0; i < areas.size(); ++i) {
      const Vec3 p = mesh.positions[i];
      const double s = shrinkage(p, b);
      const Vec3 slope = (4 / s) * (p + dot(p, p) * b);
      const double own_area = areas[i] / (area * s * s);
      const double square = own_area > 0 ? bending[i] * bending[i] / own_area : 0;
      new_area += own_area, area_slope -= own_area * slope;
      squares += square, squares_slope += square * slope;
    }
    return std::pair(std::log(new_area * squares), area_slope / new_area + squares_slope / squares);
  };
  Vec3 b{};
  auto best = unevenness(b);
  const double first = best.first;
  double rate = 0.1;
  for (int count = 0; count < iterations; ++count) {
    Vec3 next = b - rate * best.second;
    next = lesser(1.0, reach / norm(next)) * next;
    const auto there = unevenness(next);
    rate *= there.first < best.first ? 2 : 0.3;
    if (there.first < best.first) b = next, best = there;
  }
  for (Vec3& p : mesh.positions) p = (p + dot(p, p) * b) / shrinkage(p, b);
  const std::vector<double> new_areas = vertex_areas(mesh.positions, mesh.faces);
  const double new_area = std::accumulate(new_areas.begin(), new_areas.end(), 0.0);
  const Vec3 new_centre = centre_of(mesh.positions, new_areas, new_area);
  for (Vec3& p : mesh.positions) p = centre + std::sqrt(area / new_area) * (p - new_centre);
  return first - best.first;
}

/// Whether the problem is that of Willmore, on one closed surface with handles.
inline bool is_moebius_free(const Statement& statement) {
  bool is_free =
      statement.components.size() == 1 && statement.components[0].genus > 0 && statement.held.empty();
  for (const Constraint& constraint : statement.constraints)
    is_free = is_free && std::holds_alternative<constraints::Area>(constraint);
  for (const WeightedTerm& own : statement.terms) {
    const auto is_invariant = [](const auto& term) {
      if constexpr (is_any_of<decltype(term), terms::Helfrich>)
        return term.curvature.values == std::vector<double>{0} && term.stiffness.values.size() == 1;
      return is_any_of<decltype(term), terms::Willmore, terms::Folds, terms::Sliding, terms::Stretching,
                       terms::Contact>;
    };
    is_free = is_free && (own.weight == 0 || std::visit(is_invariant, own.term));
  }
  return is_free;
}

}  // namespace flo::detail
