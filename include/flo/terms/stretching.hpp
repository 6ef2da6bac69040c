#pragma once

#include "flo/detail/descent/strains.hpp"

namespace flo::terms {

/// A guard that holds a mesh's vertices apart, since a fluid has no stiffness against shear. It is a faint
/// elasticity (Evans and Skalak 1980) that goes with k - 1 + 2 g^2, where k = (q + 1 / q) / 2 and g is the
/// logarithm of a face's growth. It becomes firm where a face is torn, crushed or swollen.
struct Stretching {
  static constexpr const char* name = "stretching";
};

}  // namespace flo::terms

namespace flo::detail {

struct StretchingKernel {
  using Term = terms::Stretching;
  static constexpr unsigned sees = Sees::face;
  /// The elasticity at 10,000 faces. It is as faint as keeps the red blood cell's mesh even.
  static constexpr double usual_elasticity = 0.001;
  /// Moebius maps leave bending alone, and with several handles they lead to shapes that the mesh cannot
  /// follow.
  static constexpr double elasticity_with_handles = 0.025;
  /// The firmer guards begin at this k, and at this logarithm of a face's growth.
  static constexpr double tearing_shear = 15;
  static constexpr double crushing_growth = -6;
  static constexpr double firmness = 0.1;
  /// A few swollen faces could take over most of the surface, and hide its curvature between them.
  static constexpr double swelling_firmness = 0.01;

  double weight = 1;
  const RestFace* rest;
  double per_face;
  double elasticity;
  /// What the whole surface has grown by, which is not held against its faces.
  double common_growth;
  double mean_area;

  template <class Binding>
  StretchingKernel(const terms::Stretching& /*term*/, Binding& on)
      : rest(on.surface().rest_faces.data()),
        per_face(1 / on.faces_per_component()),
        elasticity(usual_elasticity),
        common_growth(on.mean_growth()),
        mean_area(common_growth * on.rest_area() / on.surface().face_count) {
    for (const auto& component : on.components()) {
      if (component.genus > 1) elasticity = elasticity_with_handles;
    }
    elasticity *= std::sqrt(on.coarseness());
  }

  template <class T>
  FLO_HD T on_face(const FaceView<T>& face, FaceDerivatives<T>& d) const {
    const RestFace own = rest[face.index];
    if (own.area == 0) return 0;
    const double elastic = weight * elasticity * per_face;
    const double firm = weight * firmness * per_face;
    const double swelling = weight * swelling_firmness;
    const Shear<T> shear(own.half_cotangents, face);
    const double usual = common_growth * own.area;
    const T growth = log(face.area / usual);
    const T torn = positive_part(shear.k - tearing_shear);
    const T crushed = positive_part(crushing_growth - growth);
    const double largest = greater(2 * usual, 4 * mean_area);
    const T swollen = face.area > largest ? log(face.area / largest) : T(0);
    shear.differentiate(face, elastic + 2 * firm * torn, d);
    d.by_area += (4 * elastic * growth - 6 * firm * crushed + 2 * swelling * swollen) * shear.per_area;
    d.shear_stiffness += (torn > 0 ? 2 * firm * shear.k * shear.k : T(0)) +
                         (4 * elastic + (crushed > 0 ? 6 * firm : 0) + (swollen > 0 ? 2 * swelling : 0));
    return elastic * (shear.k - 1 + 2 * growth * growth) + firm * (torn * torn + 3 * crushed * crushed) +
           swelling * swollen * swollen;
  }
};

}  // namespace flo::detail
