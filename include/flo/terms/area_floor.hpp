#pragma once

#include "flo/detail/descent/term.hpp"

namespace flo::terms {

/// The mean of ln^2 of the factor by which a face's area is under a floor. A conformal flow would otherwise
/// shrink limbs until floats cannot resolve them. A face that is already smaller keeps its area as its own
/// floor.
struct AreaFloor {
  static constexpr const char* name = "area_floor";
  /// Of the mean area of the input's faces.
  double share = 1e-5;
};

}  // namespace flo::terms

namespace flo::detail {

struct AreaFloorKernel {
  using Term = terms::AreaFloor;
  static constexpr unsigned sees = Sees::face;
  double weight = 1;
  const float* floors;
  double per_face;

  template <class Binding>
  AreaFloorKernel(const terms::AreaFloor& term, Binding& on)
      : floors(on.face_areas_up_to(on.number(term.share, "the floor", 0) * on.rest_area() /
                                   on.surface().face_count)),
        per_face(1.0 / on.surface().face_count) {}

  template <class T>
  FLO_HD T on_face(const FaceView<T>& face, FaceDerivatives<T>& d) const {
    const double floor = floors[face.index];
    if (face.area >= floor) return 0;
    const T depth = log(floor / face.area);
    d.by_area -= (2 * weight * per_face) * depth / face.area;
    d.shear_stiffness += 2 * weight * per_face;
    return (weight * per_face) * depth * depth;
  }
};

}  // namespace flo::detail
