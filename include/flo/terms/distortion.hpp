#pragma once

#include "flo/detail/descent/strains.hpp"

namespace flo::terms {

/// q - 1, averaged by input area, where q is the ratio of the singular values of a triangle's map from the
/// input (Sander, Snyder, Gortler and Hoppe 2001, section 3). It is 0 while angles are kept.
struct Distortion {
  static constexpr const char* name = "distortion";
  /// q - 1 has a kink at 0, which is rounded over this width. A narrower one takes more iterations.
  double rounding = 0.02;
  /// Weighs the square by which (q + 1 / q) / 2 exceeds 2. It does not go by area, so that a neck of a few
  /// small faces cannot be torn for nothing.
  double tear = 0;
};

}  // namespace flo::terms

namespace flo::detail {

struct DistortionKernel {
  using Term = terms::Distortion;
  static constexpr unsigned sees = Sees::face;
  /// The k at which a face begins to count as torn, which is a distortion of 3.7.
  static constexpr double tearing_shear = 2;
  double weight;
  const RestFace* rest;
  double per_total_area;
  double rounding;
  double tear;

  FLO_HD DistortionKernel(double factor, double total_area)
      : weight(factor), rest(nullptr), per_total_area(1 / total_area), rounding(0), tear(0) {}

  template <class Binding>
  DistortionKernel(const terms::Distortion& term, Binding& on)
      : weight(1),
        rest(on.surface().rest_faces.data()),
        per_total_area(1 / on.rest_area()),
        rounding(on.number(term.rounding, "the rounding", /*least=*/1e-9)),
        tear(on.number(term.tear, "the price of a tear", /*least=*/0)) {}

  template <class T>
  FLO_HD T on_face(const FaceView<T>& face, FaceDerivatives<T>& d) const {
    const RestFace own = rest[face.index];
    return own.area == 0 ? T(0) : cost(own.area, Shear<T>(own.half_cotangents, face), face, d);
  }

  template <class T>
  FLO_HD T cost(double rest_area, const Shear<T>& shear, const FaceView<T>& face,
                FaceDerivatives<T>& d) const {
    const RoundedDistortion<T> q(shear.k, rounding);
    const double share = weight * rest_area * per_total_area;
    const T over = positive_part(shear.k - tearing_shear);
    shear.differentiate(face, share * (1 + q.root_by_k) + (2 * weight * tear) * over, d);
    if (over > 0) d.shear_stiffness += (2 * weight * tear) * shear.k * shear.k;
    return share * (shear.k + q.root - 1 - rounding) + (weight * tear) * over * over;
  }
};

}  // namespace flo::detail
