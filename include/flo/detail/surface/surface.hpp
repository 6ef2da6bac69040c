#pragma once

// What a job computes once from one connected part of its input.

#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "flo/detail/core/partition.hpp"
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

/// Jobs work centred, at area 4 pi. A point x there is origin + (centre + scale x) for the caller; the
/// two offsets are kept apart so that a mesh far from the origin is rounded only once.
struct Frame {
  Vec3 origin;
  Vec3 centre;
  double scale;

  [[nodiscard]] FLO_HD Vec3 to_caller(Vec3 x) const { return origin + (centre + scale * x); }
  [[nodiscard]] FLO_HD Vec3 from_caller(Vec3 p) const { return (1 / scale) * ((p - origin) - centre); }
};

/// Empty unless the surface is a crowd.
struct PartArrays {
  Array<Index> of_vertex;
  Array<Index> vertex_starts;
  Array<Index> face_starts;

  [[nodiscard]] Partition view() const {
    return {greater<Index>(static_cast<Index>(vertex_starts.size()) - 1, 1), of_vertex.data(),
            vertex_starts.data(), face_starts.data()};
  }
};

/// Where a part is, and the volume that it encloses in that frame.
struct PartPlace {
  Frame frame;
  double volume;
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

  PartArrays crowd;
  Array<PartPlace> places;
  /// Those of the places, on the host. `frame` and `volume` are the first part's.
  std::vector<Frame> frames;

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
  /// Null unless it is an excerpt of that surface.
  const Surface* whole = nullptr;

  [[nodiscard]] const Surface& entire() const { return whole == nullptr ? *this : *whole; }
  /// The entire surface's unit of length in this one's frame, and this one's share of its area.
  [[nodiscard]] double entire_radius() const { return entire().frame.scale / frame.scale; }
  [[nodiscard]] double area_share() const { return 1 / (entire_radius() * entire_radius()); }
  [[nodiscard]] Partition parts() const { return crowd.view(); }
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
    return is_closed() && topology.defective_vertices == 0 &&
           euler_characteristic() == std::int64_t{2} * parts().count;
  }
};

/// totals[part] = term(i), combined over that part's vertices. It does not wait.
template <class Backend, class T, class Term, class Combine>
void reduce_over_vertices(Backend& backend, const Surface& surface, T identity, Term term, Combine combine,
                          T* totals) {
  const Partition parts = surface.parts();
  backend.reduce_each(parts.count, surface.vertex_count / parts.count, identity, OnlyTask<Term>{term},
                      combine, totals, parts.vertex_starts);
}

template <class Backend, class T, class Term>
void sum_over_vertices(Backend& backend, const Surface& surface, T* totals, Term term) {
  reduce_over_vertices(backend, surface, T{}, term, Plus{}, totals);
}

template <class Backend, class T, class Term>
void sum_over_faces(Backend& backend, const Surface& surface, T* totals, Term term) {
  const Partition parts = surface.parts();
  backend.reduce_each(parts.count, surface.face_count / parts.count, T{}, OnlyTask<Term>{term}, Plus{},
                      totals, parts.face_starts);
}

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

/// Sets `rest` and the places.
template <class Backend>
void place_surface(Backend& backend, Surface& surface, const Vec3* positions) {
  const Partition parts = surface.parts();
  surface.rest = Array<Vec3>(backend, surface.vertex_count);
  surface.places = Array<PartPlace>(backend, parts.count);
  const Array<Box> all_boxes(backend, parts.count);
  const Array<Sums<5>> all_totals(backend, parts.count);
  Vec3* x = surface.rest.data();
  PartPlace* places = surface.places.data();
  Box* boxes = all_boxes.data();
  Sums<5>* totals = all_totals.data();
  const Index* source = surface.source_vertices.data();
  const Face* faces = surface.connectivity.faces.data();
  const auto gather = [=] FLO_KERNEL(Index i) {
    x[i] = positions[source[i]];
    return Box{x[i], x[i]};
  };
  reduce_over_vertices(backend, surface, empty_box(), gather, Plus{}, boxes);
  // Squared areas would overflow or vanish in the caller's units, so work in the box first.
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    const Box& box = boxes[parts.of(i)];
    x[i] = (1 / greater(box.radius(), DBL_MIN)) * (x[i] - box.centre());
  });
  sum_over_faces(backend, surface, totals, [=] FLO_KERNEL(Index f) {
    const Edges edges = edges_of(x, faces[f]);
    const Vec3 normal = area_vector(edges);
    const double area = has_no_area(edges, norm(normal)) ? 0 : norm(normal);
    const Vec3 middle = (1.0 / 3) * (x[faces[f][0]] + x[faces[f][1]] + x[faces[f][2]]);
    return Sums<5>{{area, area * middle.x, area * middle.y, area * middle.z, dot(middle, normal) / 3}};
  });
  surface.has_area = fetch(backend, totals)[0] > 0;
  if (!surface.has_area) return;

  backend.for_each(parts.count, [=] FLO_KERNEL(Index p) {
    const double radius = greater(boxes[p].radius(), DBL_MIN);
    const double growth = std::sqrt(4 * pi / totals[p][0]);
    const Vec3 centre = (1 / totals[p][0]) * Vec3{totals[p][1], totals[p][2], totals[p][3]};
    places[p] = {{boxes[p].centre(), radius * centre, radius / growth},
                 totals[p][4] * growth * growth * growth};
    totals[p] = {{growth, centre.x, centre.y, centre.z, 0}};
  });
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    const Sums<5>& own = totals[parts.of(i)];
    x[i] = own[0] * (x[i] - Vec3{own[1], own[2], own[3]});
  });
  const std::vector<PartPlace> found = downloaded(backend, surface.places);
  for (const PartPlace& place : found) surface.frames.push_back(place.frame);
  surface.frame = found.front().frame;
  surface.volume = found.front().volume;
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
Surface build_surface(Backend& backend, const PartSource& source, PartArrays crowd = {}) {
  Surface surface;
  surface.crowd = std::move(crowd);
  surface.vertex_count = source.vertex_count;
  surface.face_count = source.face_count;
  const Box box = bounding_box(backend, source.positions, source.vertices, source.vertex_count);
  surface.source_vertices =
      spatial_order(backend, source.positions, source.vertices, source.vertex_count, box, surface.parts());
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
  place_surface(backend, surface, source.positions);
  if (surface.has_area) weigh_surface(backend, surface);
  return surface;
}

}  // namespace flo::detail
