#pragma once

#include "flo/detail/descent/strains.hpp"

namespace flo::terms {

/// Minus the pressure times the volume. That of an open component is the volume which it has swept along its
/// normals, on a straight path from the input.
struct Pressure {
  static constexpr const char* name = "pressure";
  double pressure = 1;
};

}  // namespace flo::terms

namespace flo::detail {

struct PressureKernel {
  using Term = terms::Pressure;
  static constexpr unsigned sees = Sees::face;
  double weight = 1;
  double pressure;
  /// Null if all components are closed.
  const Vec3* swept_from;
  /// What the swept volume lacks: that of the closed components of the input.
  double enclosed = 0;

  template <class Binding>
  PressureKernel(const terms::Pressure& term, Binding& on)
      : pressure(on.outwards() * on.number(term.pressure, "the pressure") * std::pow(on.length(), 3)),
        swept_from(on.surface().is_closed() ? nullptr : on.surface().rest.data()) {
    for (const auto& component : on.components()) enclosed += swept_from != nullptr ? component.volume : 0;
  }

  template <class T>
  FLO_HD T on_face(const FaceView<T>& face, FaceDerivatives<T>& d) const {
    const double factor = -weight * pressure;
    return factor * (volume_share(face, swept_from, factor, d) + (face.index == 0 ? enclosed : 0));
  }
};

}  // namespace flo::detail
