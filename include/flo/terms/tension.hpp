#pragma once

#include "flo/detail/descent/term.hpp"
#include "flo/types/per_vertex.hpp"

namespace flo::terms {

/// The integral of the tension, which at 1 is the area.
struct Tension {
  static constexpr const char* name = "tension";
  PerVertex tension = 1;
};

}  // namespace flo::terms

namespace flo::detail {

struct TensionKernel {
  using Term = terms::Tension;
  static constexpr unsigned sees = Sees::face;
  double weight = 1;
  VertexField tension{1, nullptr};

  TensionKernel() = default;
  template <class Binding>
  TensionKernel(const terms::Tension& term, Binding& on)
      : tension(on.field(term.tension, "the tension", on.length() * on.length())) {}

  template <class T>
  FLO_HD T on_face(const FaceView<T>& face, FaceDerivatives<T>& d) const {
    const double own = weight * tension.mean_on(face.corners);
    d.by_area += own;
    d.tilt_stiffness += own * face.area;
    return own * face.area;
  }
};

}  // namespace flo::detail
