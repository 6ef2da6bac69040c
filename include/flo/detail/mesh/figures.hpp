#pragma once

// The figures by which results are judged, computed plainly on the host.

#include <cmath>
#include <cstddef>
#include <vector>

#include "flo/detail/mesh/parts.hpp"

namespace flo::detail {

/// Whether each vertex of a part has only regular edges.
inline std::vector<bool> interior_vertices(const Part& part) {
  std::vector<bool> is_interior(part.vertices.size(), true);
  const EdgeRings rings(part.faces, static_cast<Index>(part.vertices.size()));
  for (Index corner = 0; corner < rings.corner_count(); ++corner) {
    if (rings.is_regular(corner)) continue;
    is_interior[rings.tail(corner)] = false;
    is_interior[rings.head(corner)] = false;
  }
  return is_interior;
}

/// The part's face in the caller's numbers.
inline Face callers_face(const Part& part, const Face& face) {
  return {{part.vertices[face[0]], part.vertices[face[1]], part.vertices[face[2]]}};
}

/// The integral of H^2 over a part's interior vertices, divided by 4 pi. `points` has the caller's numbers.
inline double willmore_energy(const Part& part, const std::vector<bool>& is_interior,
                              const std::vector<Vec3>& points) {
  struct Star {
    Vec3 normal{0, 0, 0};
    Vec3 laplacian{0, 0, 0};
    double mass = 0;
  };
  std::vector<Star> stars(part.vertices.size());
  for (const Face& face : part.faces) {
    const Edges edges = edges_of(points.data(), callers_face(part, face));
    const Vec3 normal = area_vector(edges);
    const double area = norm(normal);
    if (has_no_area(edges, area)) continue;
    for (int corner = 0; corner < 3; ++corner) {
      Star& star = stars[face[corner]];
      star.normal += normal;
      star.laplacian += area_gradient((1 / area) * normal, edges[corner]);
      star.mass += area / 3;
    }
  }
  double energy = 0;
  for (std::size_t vertex = 0; vertex < stars.size(); ++vertex) {
    const Star& star = stars[vertex];
    if (!is_interior[vertex] || star.mass == 0) continue;
    const double curvature_times_mass = dot(normalized(star.normal), star.laplacian) / 2;
    energy += curvature_times_mass * curvature_times_mass / star.mass;
  }
  return energy / (4 * pi);
}

struct Distortions {
  double mean = 1;
  double largest = 1;
};

/// Over the faces that have area before, and averaged by it.
inline Distortions distortions(const std::vector<Face>& faces, const std::vector<Vec3>& before,
                               const std::vector<Vec3>& after) {
  Distortions result;
  double weighted = 0;
  double total_area = 0;
  for (const Face& face : faces) {
    const Edges from = edges_of(before.data(), face);
    const double area = norm(area_vector(from));
    if (has_no_area(from, area)) continue;
    const Edges to = edges_of(after.data(), face);
    const double ratio = distortion(half_cotangents(from, area), to, norm(area_vector(to)));
    result.largest = greater(result.largest, ratio);
    weighted += area * ratio;
    total_area += area;
  }
  if (total_area > 0) result.mean = weighted / total_area;
  return result;
}

/// `growth` is the ratio of the total areas.
inline double mean_area_distortion(const std::vector<Face>& faces, const std::vector<Vec3>& before,
                                   const std::vector<Vec3>& after, double growth) {
  double weighted = 0;
  double total_area = 0;
  for (const Face& face : faces) {
    const Edges from = edges_of(before.data(), face);
    const double area = norm(area_vector(from));
    if (has_no_area(from, area)) continue;
    weighted += area * area_distortion(growth * area, norm(area_vector(edges_of(after.data(), face))));
    total_area += area;
  }
  return total_area > 0 ? weighted / total_area : 0;
}

struct Extent {
  Vec3 centroid{0, 0, 0};
  double area = 0;
  /// Signed, of the cone from the centroid; exactly 0 where it is lost in rounding, as for a flat mesh.
  double volume = 0;
  double mean_edge = 0;
};

/// `vertices` are those that the faces name; there must be some.
inline Extent extent_of(const std::vector<Face>& faces, const std::vector<Index>& vertices,
                        const std::vector<Vec3>& points) {
  Extent extent;
  const Vec3 origin = points[vertices.front()];
  Vec3 sum{0, 0, 0};
  for (const Index vertex : vertices) sum += points[vertex] - origin;
  extent.centroid = origin + (1 / static_cast<double>(vertices.size())) * sum;
  double rounding = 0;
  for (const Face& face : faces) {
    const Edges edges = edges_of(points.data(), face);
    const Vec3 normal = area_vector(edges);
    const double perimeter = norm(edges[0]) + norm(edges[1]) + norm(edges[2]);
    const Vec3 arm = points[face[0]] - extent.centroid;
    extent.area += norm(normal);
    extent.volume += dot(arm, normal) / 3;
    extent.mean_edge += perimeter / (3 * static_cast<double>(faces.size()));
    rounding += 1e-15 * norm(normal) * (norm(arm) + perimeter + norm(extent.centroid));
  }
  if (std::abs(extent.volume) <= rounding) extent.volume = 0;
  return extent;
}

}  // namespace flo::detail
