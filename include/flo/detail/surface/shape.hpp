#pragma once

// A surface's positions at one moment, and what follows from them.

#include <cmath>
#include <cstdint>
#include <vector>

#include "flo/detail/core/reductions.hpp"
#include "flo/detail/solver/rows.hpp"
#include "flo/detail/surface/surface.hpp"

namespace flo::detail {

/// Sums over a shape, kept in the back end's memory.
struct Totals {
  double area;
  /// The integral of the position.
  Vec3 moment;
  double energy;
  /// The inverse of the least mass: how fine an error must be to leave every triangle intact.
  double fineness;

  FLO_HD friend Totals operator+(const Totals& a, const Totals& b) {
    return {a.area + b.area, a.moment + b.moment, a.energy + b.energy, greater(a.fineness, b.fineness)};
  }
};

struct ShapeView {
  Vec3* positions;
  double* mass;
  Vec3* normals;
  double* curvature;
};

struct Shape {
  Array<Vec3> positions;
  /// Set by `measure`: a third of the area around each vertex, the area-weighted unit normal, and the mean
  /// curvature, which is 1 on the unit sphere with outward normals and 0 on the border.
  Array<double> mass;
  Array<Vec3> normals;
  Array<double> curvature;

  template <class Backend>
  Shape(Backend& backend, Index count)
      : positions(backend, count), mass(backend, count), normals(backend, count), curvature(backend, count) {}

  [[nodiscard]] ShapeView view() const {
    return {positions.data(), mass.data(), normals.data(), curvature.data()};
  }
};

/// Calls visit(j, apex) for each face (i, j, apex) around vertex i.
template <class Visit>
FLO_HD void for_faces_at(const Rings& rings, Index i, Visit visit) {
  for (Index k = rings.offsets[i], end = rings.offsets[i + 1]; k < end; ++k) {
    if (rings.left[k] != none) visit(rings.columns[k], rings.vertex_at(rings.left[k]));
  }
}

template <class Backend>
std::vector<double> mean_edge_lengths(Backend& backend, const Surface& surface) {
  const Face* faces = surface.connectivity.faces.data();
  const Vec3* x = surface.rest.data();
  const Array<Sums<2>> totals(backend, surface.parts().count);
  sum_over_faces(backend, surface, totals.data(), [=] FLO_KERNEL(Index f) {
    const Edges edges = edges_of(x, faces[f]);
    return Sums<2>{{norm(edges[0]) + norm(edges[1]) + norm(edges[2]), 3}};
  });
  std::vector<double> means;
  for (const Sums<2>& total : downloaded(backend, totals)) means.push_back(total[0] / total[1]);
  return means;
}

/// Sets the shape's masses, normals and curvature from its positions, and the totals of each part.
template <class Backend>
void measure(Backend& backend, const Surface& surface, const Shape& shape, Totals* totals) {
  const Rings rings = surface.rings();
  const std::uint8_t* border = surface.border.data();
  const Vec3* x = shape.positions.data();
  double* mass = shape.mass.data();
  Vec3* normals = shape.normals.data();
  double* curvature = shape.curvature.data();

  sum_over_vertices(backend, surface, totals, [=] FLO_KERNEL(Index i) {
    const Vec3 own = x[i];
    double area = 0;
    Vec3 normal{0, 0, 0};
    Vec3 gradient{0, 0, 0};
    for_faces_at(rings, i, [&](Index j, Index apex) {
      const Edges edges = edges_of(own, x[j], x[apex]);
      const Vec3 face_normal = area_vector(edges);
      const double face_area = norm(face_normal);
      if (has_no_area(edges, face_area)) return;
      area += face_area;
      normal += face_normal;
      gradient += (1 / face_area) * area_gradient(face_normal, edges[0]);
    });
    const double own_mass = area * (1.0 / 3);
    normal = normalized(normal);
    const double h = border[i] == 0 && own_mass > 0 ? dot(normal, gradient) / (2 * own_mass) : 0;
    mass[i] = own_mass;
    normals[i] = normal;
    curvature[i] = h;
    return Totals{own_mass, own_mass * own, h * h * own_mass * (1 / (4 * pi)),
                  own_mass > 0 ? 1 / own_mass : 0};
  });
}

/// Moves and scales a measured shape to the origin and area 4 pi. The totals keep their old values.
template <class Backend>
void normalize(Backend& backend, const Shape& shape, const Totals* totals, const Partition parts = {}) {
  Vec3* x = shape.positions.data();
  double* mass = shape.mass.data();
  double* curvature = shape.curvature.data();
  backend.for_each(static_cast<Index>(shape.positions.size()), [=] FLO_KERNEL(Index i) {
    const Totals& own = totals[parts.of(i)];
    const double per_area = 1 / own.area;
    const double growth = std::sqrt(4 * pi * per_area);
    x[i] = growth * (x[i] - per_area * own.moment);
    mass[i] *= 4 * pi * per_area;
    curvature[i] /= growth;
  });
}

/// Sets a shape to the surface's input, and measures it.
template <class Backend>
std::vector<Totals> totals_at_rest(Backend& backend, const Surface& surface, const Shape& shape) {
  const Array<Totals> totals(backend, surface.parts().count);
  backend.copy(shape.positions.data(), surface.rest.data(), surface.rest.size() * sizeof(Vec3));
  measure(backend, surface, shape, totals.data());
  return downloaded(backend, totals);
}

/// The same for a surface of one part. Returns its energy.
template <class Backend>
double start_at_rest(Backend& backend, const Surface& surface, const Shape& shape) {
  return totals_at_rest(backend, surface, shape).front().energy;
}

}  // namespace flo::detail
