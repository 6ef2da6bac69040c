#pragma once

#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "flo/detail/mesh/check.hpp"
#include "flo/detail/mesh/figures.hpp"
#include "flo/detail/mesh/magnitude.hpp"
#include "flo/detail/mesh/sphere_fit.hpp"
#include "flo/types/comparison.hpp"

namespace flo::detail {

/// after / before * 2^exponent, kept finite.
inline double finite_ratio(double after, double before, int exponent) {
  if (before == 0) return after == 0 ? 1 : 0;
  constexpr double largest = std::numeric_limits<double>::max();
  return greater(-largest, lesser(std::ldexp(after / before, exponent), largest));
}

/// In units of 2^exponent.
inline double rms_movement(const std::vector<Index>& vertices, const View<const double>& before,
                           const View<const double>& after, int exponent) {
  const double factor = std::ldexp(1.0, -exponent);
  double sum = 0;
  for (const Index vertex : vertices) {
    const Vec3 movement = factor * row(after, vertex) - factor * row(before, vertex);
    sum += dot(movement, movement);
  }
  return std::sqrt(sum / static_cast<double>(vertices.size()));
}

inline Index count_facing(const std::vector<Face>& faces, const std::vector<Vec3>& points, Vec3 centre) {
  Index count = 0;
  for (const Face& face : faces) {
    if (dot(area_vector(edges_of(points.data(), face)), points[face[0]] - centre) < 0) ++count;
  }
  return count;
}

inline void check_comparable(const MeshView& before, const MeshView& after) {
  check_on_host(before);
  check_on_host(after);
  if (after.positions.rows != before.positions.rows) {
    throw InputError("the mesh has " + std::to_string(before.positions.rows) + " vertices before and " +
                     std::to_string(after.positions.rows) + " after; only positions may differ");
  }
  check_mesh(before);
  check_positions(after.positions);
}

/// All but the self-intersections, of meshes that have been checked.
inline Comparison compare_meshes(const MeshView& before, const MeshView& after) {
  const int exponent_before = magnitude(before);
  const int exponent_after = magnitude(after);
  const std::vector<Vec3> from = scaled_down(before.positions, exponent_before);
  const std::vector<Vec3> to = scaled_down(after.positions, exponent_after);

  Comparison result;
  std::vector<Index> vertices;
  std::vector<Face> faces;
  for (const Part& part : split_into_parts(before)) {
    const std::vector<bool> is_interior = interior_vertices(part);
    result.energy_before += willmore_energy(part, is_interior, from);
    result.energy += willmore_energy(part, is_interior, to);
    vertices.insert(vertices.end(), part.vertices.begin(), part.vertices.end());
    for (const Face& face : part.faces) faces.push_back(callers_face(part, face));
  }
  if (faces.empty()) return result;

  const Distortions ratios = distortions(faces, from, to);
  result.distortion = ratios.mean;
  result.distortion_max = ratios.largest;

  const Extent old_extent = extent_of(faces, vertices, from);
  const Extent new_extent = extent_of(faces, vertices, to);
  const int growth = exponent_after - exponent_before;
  result.area_ratio = finite_ratio(new_extent.area, old_extent.area, 2 * growth);
  result.area_distortion =
      mean_area_distortion(faces, from, to, new_extent.area > 0 ? new_extent.area / old_extent.area : 1);
  result.volume_ratio = finite_ratio(new_extent.volume, old_extent.volume, 3 * growth);
  const int common = greater(exponent_before, exponent_after);
  const double moved = rms_movement(vertices, before.positions, after.positions, common);
  if (moved > 0) result.moved_in_edges = finite_ratio(moved, old_extent.mean_edge, common - exponent_before);

  const Vec3 centre = fitted_centre(vertices, to, new_extent.centroid);
  result.off_sphere = off_sphere(vertices, to, centre);
  result.facing_centre = count_facing(faces, to, centre);
  return result;
}

}  // namespace flo::detail
