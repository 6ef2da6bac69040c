#pragma once

// The four energies and their gradient, for many meshes at once. Unlike descent, this stores nothing for a
// face and works in the caller's order: a loss is evaluated beside a network that needs the memory.

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "flo/detail/descent/evaluation.hpp"
#include "flo/detail/energies/reals.hpp"

namespace flo::detail::energies {

/// What all the meshes have in common.
struct Template {
  Index vertex_count;
  Index face_count;
  const Face* faces;
  /// The corners at vertex i are from offsets[i] on.
  const Index* offsets;
  const Index* corners;
  const std::uint8_t* is_interior;
  const Vec3* reference;
  double reference_area;

  /// The corner's face, with that corner first.
  [[nodiscard]] FLO_HD Face from(Index corner) const {
    const auto* vertices = reinterpret_cast<const Index*>(faces);
    return {{vertices[corner], vertices[next_corner(corner)], vertices[previous_corner(corner)]}};
  }
};

/// A vertex is interior if each neighbour follows it in as many faces as it precedes it.
template <class Backend>
void mark_interior(Backend& backend, const Template mesh, std::uint8_t* is_interior) {
  backend.for_each(mesh.vertex_count, [=] FLO_KERNEL(Index i) {
    std::uint32_t balance = 0;
    for (Index k = mesh.offsets[i]; k < mesh.offsets[i + 1]; ++k) {
      const Face face = mesh.from(mesh.corners[k]);
      balance += scrambled(face[1]) - scrambled(face[2]);
    }
    is_interior[i] = balance == 0 ? 1 : 0;
  });
}

template <class Backend>
double area_of_reference(Backend& backend, const Template mesh) {
  return sum<double>(backend, mesh.face_count, [=] FLO_KERNEL(Index f) {
    const Edges edges = edges_of(mesh.reference, mesh.faces[f]);
    const double area = norm(area_vector(edges));
    return has_no_area(edges, area) ? 0 : area;
  });
}

/// A face's share of q - 1, and its derivatives times `weight`. At the kink, where it is conformal, they are
/// 0.
FLO_HD inline double add_distortion(const Template& mesh, Face face, const Edges& edges, double area,
                                    double weight, FaceDerivatives& d) {
  const Edges rest = edges_of(mesh.reference, face);
  const double rest_area = norm(area_vector(rest));
  if (has_no_area(rest, rest_area)) return 0;
  const Triple<double> cotangents = half_cotangents(rest, rest_area);
  const double share = rest_area / mesh.reference_area;
  const double q = distortion(cotangents, edges, area);
  if (q > 1 + 1e-6 && q < largest_distortion) {
    const double by_k = weight * share * 2 * q * q / (q * q - 1);
    d.by_area -= by_k * 0.5 * (q + 1 / q) / area;
    for (int c = 0; c < 3; ++c) d.by_edges[c] += (by_k / area * cotangents[c]) * edges[c];
  }
  return share * (q - 1);
}

/// Of the star of one vertex: bending, area, volume, and 1 if its position is not finite.
struct StarSums {
  Template mesh;
  Reals x;
  /// Gets the derivatives of the bending, unless it is null.
  StarAdjoint* adjoints;

  FLO_HD Sums<4> operator()(Index member, Index i) const {
    const std::size_t first = std::size_t{1} * member * mesh.vertex_count;
    const Vec3 own = x.row(first + i);
    Vec3 gradient{0, 0, 0};
    Vec3 vector{0, 0, 0};
    double mass = 0;
    for (Index k = mesh.offsets[i], end = mesh.offsets[i + 1]; k < end; ++k) {
      const Face face = mesh.from(mesh.corners[k]);
      const Edges edges = edges_of(own, x.row(first + face[1]), x.row(first + face[2]));
      const Vec3 across = area_vector(edges);
      const double area = norm(across);
      if (has_no_area(edges, area)) continue;
      gradient += (1 / area) * area_gradient(across, edges[0]);
      vector += (1.0 / 3) * across;
      mass += area * (1.0 / 3);
    }
    const double size = norm(vector);
    const bool bends = mesh.is_interior[i] != 0 && size > 0;
    const Vec3 normal = (bends ? 1 / size : 0) * vector;
    const double height = dot(gradient, normal);
    const double rate = bends ? height / (8 * pi * mass) : 0;
    const double bending = 0.5 * rate * height;
    if (adjoints != nullptr) {
      adjoints[first + i] =
          bends ? StarAdjoint{rate * normal, (rate / size) * (gradient - height * normal), -bending / mass}
                : StarAdjoint{};
    }
    return {{bending, mass, dot(own, vector) * (1.0 / 3), std::isfinite(own.x + own.y + own.z) ? 0.0 : 1.0}};
  }
};

struct FaceDistortion {
  Template mesh;
  Reals x;

  FLO_HD double operator()(Index member, Index f) const {
    const std::size_t first = std::size_t{1} * member * mesh.vertex_count;
    const Face face = mesh.faces[f];
    const Edges edges = edges_of(x.row(first + face[0]), x.row(first + face[1]), x.row(first + face[2]));
    FaceDerivatives unused{};
    return add_distortion(mesh, face, edges, norm(area_vector(edges)), 0, unused);
  }
};

struct ValueWriter {
  const Sums<4>* of_stars;
  const double* distortions;
  Reals values;

  FLO_HD void operator()(Index member) const {
    const std::size_t first = std::size_t{4} * member;
    values.set(first, of_stars[member][0]);
    values.set(first + 1, 1 + distortions[member]);
    values.set(first + 2, of_stars[member][1]);
    values.set(first + 3, of_stars[member][2]);
  }
};

/// For each vertex of each mesh.
struct GradientWriter {
  Template mesh;
  Reals x;
  Reals weights;
  const StarAdjoint* adjoints;
  Reals gradients;

  FLO_HD void operator()(Index row) const {
    const Index i = row % mesh.vertex_count;
    const std::size_t first = row - i;
    const std::size_t term = std::size_t{4} * (row / mesh.vertex_count);
    const Vec3 own = x.row(row);
    Vec3 of_bending{0, 0, 0};
    Vec3 of_others{0, 0, 0};
    for (Index k = mesh.offsets[i], end = mesh.offsets[i + 1]; k < end; ++k) {
      const Face face = mesh.from(mesh.corners[k]);
      const Vec3 second = x.row(first + face[1]);
      const Vec3 third = x.row(first + face[2]);
      const Edges edges = edges_of(own, second, third);
      const Vec3 across = area_vector(edges);
      const double area = norm(across);
      of_others += (weights[term + 3] / 6) * cross(second, third);
      if (has_no_area(edges, area)) continue;
      const FaceView view{0, own, edges, (1 / area) * across, area};
      of_bending += corner_gradients(
          view, 0, {}, {{adjoints[row], adjoints[first + face[1]], adjoints[first + face[2]]}})[0];
      FaceDerivatives d{};
      d.by_area = weights[term + 2];
      if (weights[term + 1] != 0) add_distortion(mesh, face, edges, area, weights[term + 1], d);
      of_others += d.by_area * area_gradient(view.normal, edges[0]) + (d.by_edges[1] - d.by_edges[2]);
    }
    gradients.set_row(row, weights[term] * of_bending + of_others);
  }
};

}  // namespace flo::detail::energies
