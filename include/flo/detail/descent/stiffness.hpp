// What the terms tell the metric of their second derivatives.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "flo/detail/descent/evaluation.hpp"
#include "flo/detail/solver/jacobi.hpp"

namespace flo::detail {

using Symmetric3 = Triple<Vec3>;

/// For a stiffness that is estimated from a probe, which may reach forbidden positions.
FLO_HD inline double finite_part(double a) { return std::isfinite(a) ? a : 0; }
FLO_HD inline Vec3 finite_part(Vec3 a) { return std::isfinite(a.x + a.y + a.z) ? a : Vec3{}; }

/// See FaceDerivatives and HingeDerivatives.
struct FaceStiffness {
  float shear;
  float tilt;
  float bending_modulus;

  FLO_HD void add(double more_shear, double more_tilt, double more_modulus) {
    shear += static_cast<float>(more_shear);
    tilt += static_cast<float>(more_tilt);
    bending_modulus += static_cast<float>(more_modulus);
  }
};

/// The second derivative by the difference of two vertices' positions.
struct PairStiffness {
  Index first;
  Index second;
  Symmetric3 block;
};

/// Terms add to it. Sums that come out negative count as 0.
struct Stiffness {
  Array<FaceStiffness> faces;
  /// For each vertex: see StarDerivatives. There are no springs unless a term may have some.
  Array<double> bending;
  Array<Symmetric3> springs;
  std::vector<PairStiffness> pairs;
};

/// That of the built-in terms.
template <class Backend, class Terms>
Stiffness stiffness_of(Backend& backend, const Surface& surface, const Views views, const Terms terms,
                       bool has_springs) {
  Stiffness result{Array<FaceStiffness>(backend, surface.face_count),
                   Array<double>(backend, surface.vertex_count),
                   Array<Symmetric3>(backend, has_springs ? surface.vertex_count : 0),
                   {}};
  FaceStiffness* faces = result.faces.data();
  double* bending = result.bending.data();
  Symmetric3* springs = result.springs.data();
  backend.for_each(surface.face_count, [=] FLO_KERNEL(Index f) {
    FaceDerivatives<double> d{};
    double modulus = 0;
    on_face_and_hinges(views, terms, views.face(f), d, modulus);
    faces[f] = {};
    faces[f].add(d.shear_stiffness, d.tilt_stiffness, modulus);
  });
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    StarDerivatives<double> d{};
    terms.on_star(views.star(i), d);
    bending[i] = d.bending_stiffness;
    if (springs != nullptr) springs[i] = d.springs;
  });
  return result;
}

/// How stiff a surface is, in units in which Helfrich's energy has 1. They are geometric means over the area
/// that has any stiffness, so that a few stiff vertices count for little.
struct Moduli {
  double bending;
  /// With tension, shear and springs, at the scale of the whole surface.
  double overall;
  /// The integral of the tension, where it is positive.
  double tension;
  /// The factor by which the area has left the usual range of the working frame, or 1.
  double growth;
  /// Whether springs hold most of the surface, and so decide its size.
  bool is_sprung;

  /// That of the softest way in which the surface gives.
  [[nodiscard]] double softest() const { return bending > 0 ? bending : overall; }
};

/// Adds the hinges' bending to that of the vertices.
template <class Backend>
Moduli sum_up(Backend& backend, const Surface& surface, const Views views, const Stiffness& stiffness) {
  const FaceStiffness* faces = stiffness.faces.data();
  double* bending = stiffness.bending.data();
  const Symmetric3* springs = stiffness.springs.data();
  const auto total_area =
      sum<double>(backend, surface.face_count, [=] FLO_KERNEL(Index f) { return views.facets[f].area; });
  const double size = total_area / (4 * pi * surface.parts().count);
  const double growth = size / std::clamp(size, 0.5, 2.0);
  const auto totals = sum<Sums<6>>(backend, surface.vertex_count, [=] FLO_KERNEL(Index i) {
    double area = 0;
    double of_hinges = 0;
    double tilt = 0;
    double shear = 0;
    for (Index k = views.rings.offsets[i]; k < views.rings.offsets[i + 1]; ++k) {
      if (views.rings.left[k] == none) continue;
      const Index f = views.rings.left[k] / 3;
      area += views.facets[f].area;
      of_hinges += views.facets[f].area * faces[f].bending_modulus;
      tilt += positive_part(faces[f].tilt);
      shear += positive_part(faces[f].shear);
    }
    const double mass = area / 3;
    bending[i] = positive_part(bending[i] + of_hinges / (area * mass));
    const double modulus = 8 * pi * bending[i] * mass;
    const double spring =
        springs == nullptr ? 0 : growth * positive_part(springs[i][0].x + springs[i][1].y + springs[i][2].z);
    const double overall = modulus + 4 * pi * growth * (tilt + shear + spring) / area;
    Sums<6> own{{0, 0, 0, 0, tilt / 3, spring > 1e-6 * (tilt + shear) ? mass : 0}};
    if (modulus > 0) own[0] = mass * std::log(modulus), own[1] = mass;
    if (overall > 0) own[2] = mass * std::log(overall), own[3] = mass;
    return own;
  });
  const auto mean = [&](int k) { return totals[k + 1] > 0 ? std::exp(totals[k] / totals[k + 1]) : 0; };
  return {mean(0), mean(2), totals[4], growth, totals[5] > 0.9 * total_area};
}

}  // namespace flo::detail
