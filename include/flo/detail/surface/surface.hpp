#pragma once

// What a job computes once from one connected part of its input.

#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

#include "flo/detail/mesh/connectivity.hpp"
#include "flo/detail/mesh/ordering.hpp"
#include "flo/detail/mesh/survey.hpp"
#include "flo/detail/solver/sparse.hpp"

namespace flo::detail {

/// A triangle whose area is under this share of the sum of its squared lengths, which is an angle of about
/// 0.002 degrees, has no shape worth keeping.
inline constexpr double thinnest_triangle = 1e-5;

FLO_HD inline bool is_shapeless(double area, double squared_sum) {
  return !(area > 0) || area < thinnest_triangle * squared_sum;
}

/// Shapeless triangles count as about half a degree wide, since each huge weight would cost the solvers
/// iterations. So zero-area faces need no surgery.
inline constexpr double shapeless_thickness = 3e-3;

/// The least share that a triangle is treated as having.
FLO_HD inline double least_thickness(double area, double squared_sum) {
  return is_shapeless(area, squared_sum) ? shapeless_thickness : thinnest_triangle;
}

/// The area that the Dirac operator divides by.
FLO_HD inline double widened_area(const Edges& e) {
  const double squared_sum = dot(e[0], e[0]) + dot(e[1], e[1]) + dot(e[2], e[2]);
  const double area = norm(area_vector(e));
  return greater(area, least_thickness(area, squared_sum) * squared_sum);
}

/// A face of the input.
struct RestFace {
  Triple<double> half_cotangents;
  double area;
};

/// Jobs work centred, at area 4 pi. A point x there is origin + (centre + scale x) for the caller; the
/// two offsets are kept apart so that a mesh far from the origin is rounded only once.
struct Frame {
  Vec3 origin;
  Vec3 centre;
  double scale;

  [[nodiscard]] FLO_HD Vec3 to_caller(Vec3 x) const { return origin + (centre + scale * x); }
  [[nodiscard]] FLO_HD Vec3 from_caller(Vec3 p) const { return (1 / scale) * ((p - origin) - centre); }
};

/// Vertices and faces are renumbered for locality. All geometry is the input's, in the working frame.
struct Surface {
  Index vertex_count = 0;
  Index face_count = 0;
  /// The caller's number of each vertex and each triangle.
  Array<Index> source_vertices;
  Array<Index> source_faces;
  Connectivity connectivity;
  Survey topology{};
  /// 1 where an edge lacks exactly one face in each direction. Curvature is not defined there.
  Array<std::uint8_t> border;

  Frame frame{};
  /// Without area there is no frame, and nothing below is set.
  bool has_area = false;
  /// The volume enclosed, negative if the faces look inwards.
  double volume = 0;
  Array<Vec3> rest;
  Array<RestFace> rest_faces;
  /// A third of the area around each vertex.
  Array<double> rest_mass;
  /// The cotangent weight of each entry of the rings.
  Array<float> weights;

  [[nodiscard]] Rings rings() const { return connectivity.rings(); }
  [[nodiscard]] Rows laplacian() const {
    return {vertex_count, static_cast<Index>(weights.size()), connectivity.offsets.data(),
            connectivity.columns.data(), weights.data()};
  }
  [[nodiscard]] bool is_closed() const { return topology.border_vertices == 0; }
  [[nodiscard]] std::int64_t euler_characteristic() const {
    return std::int64_t{vertex_count} + face_count -
           static_cast<std::int64_t>(connectivity.columns.size() / 2);
  }
  [[nodiscard]] bool is_sphere() const {
    return is_closed() && topology.defective_vertices == 0 && euler_characteristic() == 2;
  }
};

/// One part of the caller's mesh, in the back end's memory.
struct PartSource {
  /// All the caller's positions.
  const Vec3* positions;
  const Index* vertices;
  Index vertex_count;
  /// As places in `vertices`.
  const Face* faces;
  Index face_count;
  /// The caller's number of each face, or null if they are the same.
  const Index* source_faces;
};

/// Sets `rest`, the frame and the volume.
template <class Backend>
void place_surface(Backend& backend, Surface& surface, const Vec3* positions, const Box& box) {
  // Squared areas would overflow or vanish in the caller's units, so work in the box first.
  const Vec3 origin = box.centre();
  const double radius = greater(box.radius(), std::numeric_limits<double>::min());
  surface.rest = Array<Vec3>(backend, surface.vertex_count);
  Vec3* x = surface.rest.data();
  const Index* source = surface.source_vertices.data();
  const Face* faces = surface.connectivity.faces.data();
  backend.for_each(surface.vertex_count,
                   [=] FLO_KERNEL(Index i) { x[i] = (1 / radius) * (positions[source[i]] - origin); });
  const auto totals = sum<Sums<5>>(backend, surface.face_count, [=] FLO_KERNEL(Index f) {
    const Edges edges = edges_of(x, faces[f]);
    const Vec3 normal = area_vector(edges);
    const double area = has_no_area(edges, norm(normal)) ? 0 : norm(normal);
    const Vec3 middle = (1.0 / 3) * (x[faces[f][0]] + x[faces[f][1]] + x[faces[f][2]]);
    return Sums<5>{{area, area * middle.x, area * middle.y, area * middle.z, dot(middle, normal) / 3}};
  });
  surface.has_area = totals[0] > 0;
  if (!surface.has_area) return;
  const Vec3 centre = (1 / totals[0]) * Vec3{totals[1], totals[2], totals[3]};
  const double growth = std::sqrt(4 * pi / totals[0]);
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) { x[i] = growth * (x[i] - centre); });
  surface.frame = {origin, radius * centre, radius / growth};
  surface.volume = totals[4] * growth * growth * growth;
}

/// Sets `rest_faces`, `rest_mass` and `weights`.
template <class Backend>
void weigh_surface(Backend& backend, Surface& surface) {
  surface.rest_faces = Array<RestFace>(backend, surface.face_count);
  surface.rest_mass = Array<double>(backend, surface.vertex_count);
  surface.weights = Array<float>(backend, surface.connectivity.columns.size());
  RestFace* rest_faces = surface.rest_faces.data();
  double* mass = surface.rest_mass.data();
  float* weights = surface.weights.data();
  const Vec3* x = surface.rest.data();
  const Rings rings = surface.rings();
  backend.for_each(surface.face_count, [=] FLO_KERNEL(Index f) {
    const Edges edges = edges_of(x, rings.faces[f]);
    const double area = norm(area_vector(edges));
    const Triple<double> squared = squared_lengths(edges);
    const double thickness = least_thickness(area, squared[0] + squared[1] + squared[2]);
    rest_faces[f] = {half_cotangents(edges, area, thickness), has_no_area(edges, area) ? 0 : area};
  });
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    const auto share = [&](Index corner) {
      return corner == none ? 0 : rest_faces[corner / 3].half_cotangents[corner % 3];
    };
    double area = 0;
    for (Index k = rings.offsets[i]; k < rings.offsets[i + 1]; ++k) {
      weights[k] = static_cast<float>(share(rings.left[k]) + share(rings.right[k]));
      if (rings.left[k] != none) area += rest_faces[rings.left[k] / 3].area;
    }
    mass[i] = area / 3;
  });
}

/// Indices must be in range, and no face may name a vertex twice.
template <class Backend>
Surface build_surface(Backend& backend, const PartSource& source) {
  Surface surface;
  surface.vertex_count = source.vertex_count;
  surface.face_count = source.face_count;
  const Box box = bounding_box(backend, source.positions, source.vertices, source.vertex_count);
  surface.source_vertices =
      spatial_order(backend, source.positions, source.vertices, source.vertex_count, box);
  RenumberedFaces renumbered =
      renumber_faces(backend, source.faces, source.face_count, surface.source_vertices);
  surface.source_faces = std::move(renumbered.sources);
  Index* vertices = surface.source_vertices.data();
  Index* faces = surface.source_faces.data();
  backend.for_each(source.vertex_count,
                   [=] FLO_KERNEL(Index i) { vertices[i] = source.vertices[vertices[i]]; });
  if (source.source_faces != nullptr) {
    backend.for_each(source.face_count,
                     [=] FLO_KERNEL(Index f) { faces[f] = source.source_faces[faces[f]]; });
  }
  surface.connectivity = connect(backend, std::move(renumbered.faces), source.vertex_count);
  surface.border = Array<std::uint8_t>(backend, source.vertex_count);
  surface.topology = survey(backend, surface.rings(), source.vertex_count, surface.border.data());
  place_surface(backend, surface, source.positions, box);
  if (surface.has_area) weigh_surface(backend, surface);
  return surface;
}

}  // namespace flo::detail
