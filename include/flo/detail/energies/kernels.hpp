#pragma once

// The terms Willmore, Distortion and Tension, and the volume, for many meshes at once. Unlike descent, this
// stores nothing for a face and works in the caller's order: a loss is evaluated beside a network that needs
// the memory.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "flo/detail/descent/evaluation.hpp"
#include "flo/detail/energies/reals.hpp"
#include "flo/terms/distortion.hpp"
#include "flo/terms/tension.hpp"
#include "flo/terms/willmore.hpp"
#include "flo/types/dual.hpp"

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

/// A face's share of q - 1. Adds its derivatives, which at the kink, where it is conformal, are 0.
template <class T>
FLO_HD T distortion_share(const Template& mesh, const FaceView<T>& face, FaceDerivatives<T>& d) {
  const Edges rest = edges_of(mesh.reference, face.corners);
  const double rest_area = norm(area_vector(rest));
  if (has_no_area(rest, rest_area)) return 0;
  const Triple<double> cotangents = half_cotangents(rest, rest_area);
  const Shear<T> shear(cotangents, face);
  if (!(shear.k < largest_distortion / 2)) return (largest_distortion - 1) * rest_area / mesh.reference_area;
  // That is a distortion of 1 + 1e-6.
  if (shear.k < 1 + 5e-13) return 0;
  return DistortionKernel(1, mesh.reference_area).cost(rest_area, shear, face, d);
}

template <class T>
FLO_HD FaceView<T> view_of(Face corners, const Vector3<T>& a, const Vector3<T>& b, const Vector3<T>& c) {
  const Triple<Vector3<T>> edges = edges_of(a, b, c);
  const Vector3<T> across = area_vector(edges);
  const T area = norm(across);
  return {0, corners, a, edges, (1 / area) * across, area};
}

/// A StarAdjoint in the precision of the positions, and aligned for wide loads.
template <class Real>
struct alignas(16) StoredAdjoint {
  Real area_x, area_y, area_z, mass, volume_x, volume_y, volume_z;

  template <class T>
  FLO_HD static StoredAdjoint of(const StarDerivatives<T>& d) {
    const auto real = [](const T& value) { return static_cast<Real>(value); };
    return {real(d.by_area_gradient.x),   real(d.by_area_gradient.y),
            real(d.by_area_gradient.z),   real(d.by_mass),
            real(d.by_volume_gradient.x), real(d.by_volume_gradient.y),
            real(d.by_volume_gradient.z)};
  }

  template <class T>
  [[nodiscard]] FLO_HD StarAdjoint<T> widened() const {
    return {{area_x, area_y, area_z}, {volume_x, volume_y, volume_z}, mass};
  }
};

/// The caller's positions and weights, for the values and their gradient.
template <class Real>
struct AtRest {
  using Number = double;
  using Adjoint = StoredAdjoint<Real>;
  const Real* x;
  Reals weights;

  [[nodiscard]] FLO_HD Vec3 position(std::size_t i) const { return {x[3 * i], x[3 * i + 1], x[3 * i + 2]}; }
  [[nodiscard]] FLO_HD double weight(std::size_t k) const { return weights[k]; }
  FLO_HD static double result(double value) { return value; }
};

/// The same in motion, for the rates at which those change.
struct InMotion {
  using Number = Dual<1>;
  using Adjoint = StoredAdjoint<Number>;
  Reals x;
  Reals weights;
  Reals velocities;
  /// It may be null.
  Reals weight_rates;

  [[nodiscard]] FLO_HD Vector3<Number> position(std::size_t i) const {
    return x.row(i) + Number::variable(0, 0) * velocities.row(i);
  }
  [[nodiscard]] FLO_HD Number weight(std::size_t k) const {
    return weights[k] + Number::variable(0, 0) * (weight_rates.data != nullptr ? weight_rates[k] : 0);
  }
  FLO_HD static double result(const Number& value) { return value.slopes[0]; }
};

/// The shares of one vertex in bending, q - 1, area and volume, and 1 if its position is not finite.
template <class Input>
struct StarSums {
  using T = typename Input::Number;
  Template mesh;
  Input input;
  bool wants_distortion;
  /// Gets the derivatives of the bending, unless it is null.
  typename Input::Adjoint* adjoints;

  FLO_FLATTEN FLO_HD Sums<5> operator()(Index member, Index i) const {
    const std::size_t first = std::size_t{1} * member * mesh.vertex_count;
    StarView<T> star{i, mesh.is_interior[i] != 0, input.position(first + i), {}, {}, 0, nullptr};
    T distortion = 0;
    for (Index k = mesh.offsets[i], end = mesh.offsets[i + 1]; k < end; ++k) {
      const Face at = mesh.from(mesh.corners[k]);
      const FaceView<T> face =
          view_of(at, star.position, input.position(first + at[1]), input.position(first + at[2]));
      FaceDerivatives<T> unused{};
      // A face counts at its lowest vertex.
      if (wants_distortion && i < lesser(at[1], at[2])) distortion += distortion_share(mesh, face, unused);
      if (has_no_area(face.edges, face.area)) continue;
      star.area_gradient += area_gradient(face.normal, face.edges[0]);
      star.volume_gradient += (1.0 / 3) * area_vector(face.edges);
      star.mass += (1.0 / 3) * TensionKernel().on_face(face, unused);
    }
    StarDerivatives<T> d{};
    const T bending = WillmoreKernel().on_star(star, d);
    if (adjoints != nullptr) adjoints[first + i] = Input::Adjoint::of(d);
    const T sum = star.position.x + star.position.y + star.position.z;
    return {{Input::result(bending), Input::result(distortion), Input::result(star.mass),
             Input::result(dot(star.position, star.volume_gradient) * (1.0 / 3)),
             sum * sum < HUGE_VAL ? 0.0 : 1.0}};
  }
};

struct ValueWriter {
  const Sums<5>* sums;
  Reals values;
  /// What the distortion's sum lacks.
  double least_distortion;

  FLO_HD void operator()(Index member) const {
    for (int term = 0; term < 4; ++term)
      values.set(std::size_t{4} * member + term, sums[member][term] + (term == 1 ? least_distortion : 0));
  }
};

/// For each vertex of each mesh. It is the commonest case, and takes fewer registers, to want bending alone.
template <class Input, bool HasWeights>
struct GradientWriter {
  using T = typename Input::Number;
  Template mesh;
  Input input;
  const typename Input::Adjoint* adjoints;
  Reals gradients;

  FLO_HD void operator()(Index row) const {
    const Index i = row % mesh.vertex_count;
    const std::size_t first = row - i;
    const std::size_t term = std::size_t{4} * (row / mesh.vertex_count);
    const Vector3<T> own = input.position(row);
    const StarAdjoint<T> own_adjoint = adjoints[row].template widened<T>();
    const bool shears = HasWeights && (!std::is_same_v<T, double> || input.weights[term + 1] != 0);
    Vector3<T> of_bending{};
    Vector3<T> of_others{};
    for (Index k = mesh.offsets[i], end = mesh.offsets[i + 1]; k < end; ++k) {
      const Face at = mesh.from(mesh.corners[k]);
      const Vector3<T> second = input.position(first + at[1]);
      const Vector3<T> third = input.position(first + at[2]);
      const Triple<StarAdjoint<T>> stars{{own_adjoint, adjoints[first + at[1]].template widened<T>(),
                                          adjoints[first + at[2]].template widened<T>()}};
      const FaceView<T> face = view_of(at, own, second, third);
      if (HasWeights) of_others += (input.weight(term + 3) * (1.0 / 6)) * cross(second, third);
      if (has_no_area(face.edges, face.area)) continue;
      of_bending += corner_gradients(face, 0, {}, stars)[0];
      if (!HasWeights) continue;
      const Vector3<T> of_area = area_gradient(face.normal, face.edges[0]);
      of_others += input.weight(term + 2) * of_area;
      if (!shears) continue;
      FaceDerivatives<T> d{};
      distortion_share(mesh, face, d);
      of_others += input.weight(term + 1) * (d.by_area * of_area + direct_gradient(d, 0));
    }
    const Vector3<T> all = HasWeights ? input.weight(term) * of_bending + of_others : of_bending;
    gradients.set_row(row, {Input::result(all.x), Input::result(all.y), Input::result(all.z)});
  }
};

}  // namespace flo::detail::energies
