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

template <class Real>
FLO_HD Vec3 row_of(const Real* rows, std::size_t i) {
  return {rows[3 * i], rows[3 * i + 1], rows[3 * i + 2]};
}

/// A StarAdjoint in the precision of the positions, and aligned for wide loads.
template <class Real>
struct alignas(16) StoredAdjoint {
  Real area_x, area_y, area_z, mass, volume_x, volume_y, volume_z;

  FLO_HD static StoredAdjoint of(Vec3 by_area, Vec3 by_volume, double by_mass) {
    const auto real = [](double value) { return static_cast<Real>(value); };
    return {real(by_area.x),   real(by_area.y),   real(by_area.z),  real(by_mass),
            real(by_volume.x), real(by_volume.y), real(by_volume.z)};
  }
  FLO_HD friend StarAdjoint widened(StoredAdjoint a) {
    return {{a.area_x, a.area_y, a.area_z}, {a.volume_x, a.volume_y, a.volume_z}, a.mass};
  }
};

/// The shares of one vertex in bending, q - 1, area and volume, and 1 if its position is not finite.
template <class Real>
struct StarSums {
  Template mesh;
  const Real* x;
  bool wants_distortion;
  /// Gets the derivatives of the bending, unless it is null.
  StoredAdjoint<Real>* adjoints;

  FLO_HD Sums<5> operator()(Index member, Index i) const {
    const std::size_t first = std::size_t{1} * member * mesh.vertex_count;
    const Vec3 own = row_of(x, first + i);
    Vec3 gradient{0, 0, 0};
    Vec3 vector{0, 0, 0};
    double mass = 0;
    double distortion = 0;
    for (Index k = mesh.offsets[i], end = mesh.offsets[i + 1]; k < end; ++k) {
      const Face face = mesh.from(mesh.corners[k]);
      const Edges edges = edges_of(own, row_of(x, first + face[1]), row_of(x, first + face[2]));
      const Vec3 across = area_vector(edges);
      const double area = norm(across);
      FaceDerivatives unused{};
      // A face counts at its lowest vertex.
      if (wants_distortion && i < lesser(face[1], face[2]))
        distortion += add_distortion(mesh, face, edges, area, 0, unused);
      if (has_no_area(edges, area)) continue;
      gradient += (1 / area) * area_gradient(across, edges[0]);
      vector += (1.0 / 3) * across;
      mass += area * (1.0 / 3);
    }
    const double size = norm(vector);
    const bool bends = mesh.is_interior[i] != 0 && size > 0;
    const double per_size = bends ? 1 / size : 0;
    const double per_mass = bends ? 1 / mass : 0;
    const Vec3 normal = per_size * vector;
    const double height = dot(gradient, normal);
    const double rate = height * per_mass * (1 / (8 * pi));
    const double bending = 0.5 * rate * height;
    if (adjoints != nullptr)
      adjoints[first + i] = StoredAdjoint<Real>::of(
          rate * normal, (rate * per_size) * (gradient - height * normal), -bending * per_mass);
    return {{bending, distortion, mass, dot(own, vector) * (1.0 / 3),
             std::isfinite(own.x + own.y + own.z) ? 0.0 : 1.0}};
  }
};

struct ValueWriter {
  const Sums<5>* sums;
  Reals values;

  FLO_HD void operator()(Index member) const {
    for (int term = 0; term < 4; ++term)
      values.set(std::size_t{4} * member + term, sums[member][term] + (term == 1 ? 1 : 0));
  }
};

/// For each vertex of each mesh. It is the commonest case, and takes fewer registers, to want bending alone.
template <class Real, bool HasWeights>
struct GradientWriter {
  Template mesh;
  const Real* x;
  Reals weights;
  const StoredAdjoint<Real>* adjoints;
  Reals gradients;

  FLO_HD void operator()(Index row) const {
    const Index i = row % mesh.vertex_count;
    const std::size_t first = row - i;
    const std::size_t term = std::size_t{4} * (row / mesh.vertex_count);
    const Vec3 own = row_of(x, row);
    const StarAdjoint own_adjoint = widened(adjoints[row]);
    Vec3 of_bending{0, 0, 0};
    Vec3 of_others{0, 0, 0};
    for (Index k = mesh.offsets[i], end = mesh.offsets[i + 1]; k < end; ++k) {
      const Face face = mesh.from(mesh.corners[k]);
      const Vec3 second = row_of(x, first + face[1]);
      const Vec3 third = row_of(x, first + face[2]);
      const Triple<StarAdjoint> stars{
          {own_adjoint, widened(adjoints[first + face[1]]), widened(adjoints[first + face[2]])}};
      const Edges edges = edges_of(own, second, third);
      const Vec3 across = area_vector(edges);
      const double area = norm(across);
      if (HasWeights) of_others += (weights[term + 3] * (1.0 / 6)) * cross(second, third);
      if (has_no_area(edges, area)) continue;
      const FaceView view{0, own, edges, (1 / area) * across, area};
      of_bending += corner_gradients(view, 0, {}, stars)[0];
      if (!HasWeights) continue;
      FaceDerivatives d{};
      d.by_area = weights[term + 2];
      if (weights[term + 1] != 0) add_distortion(mesh, face, edges, area, weights[term + 1], d);
      of_others += d.by_area * area_gradient(view.normal, edges[0]) + (d.by_edges[1] - d.by_edges[2]);
    }
    gradients.set_row(row, HasWeights ? weights[term] * of_bending + of_others : of_bending);
  }
};

}  // namespace flo::detail::energies
