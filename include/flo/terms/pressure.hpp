#pragma once

#include <optional>

#include "flo/detail/core/reductions.hpp"
#include "flo/detail/descent/strains.hpp"

namespace flo::terms {

/// Minus the pressure times the volume. That of an open component is the volume which it has swept along its
/// normals, on a straight path from the input.
struct Pressure {
  static constexpr const char* name = "pressure";
  double pressure = 1;
  /// A vertex of the only component that it acts on.
  std::optional<Index> component = {};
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
  Span faces{};

  template <class Binding>
  PressureKernel(const terms::Pressure& term, Binding& on)
      : pressure(on.outwards() * on.number(term.pressure, "the pressure") * std::pow(on.length(), 3)),
        swept_from(on.surface().is_closed() ? nullptr : on.surface().rest.data()) {
    const Index first = term.component ? on.component_with(*term.component) : 0;
    const Index end = term.component ? first + 1 : static_cast<Index>(on.components().size());
    faces = {on.first_face_of(first), on.first_face_of(end)};
    for (Index part = first; part < end && swept_from != nullptr; ++part)
      enclosed += on.components()[part].volume;
  }

  template <class T>
  FLO_HD T on_face(const FaceView<T>& face, FaceDerivatives<T>& d) const {
    if (face.index < faces.begin || face.index >= faces.end) return T(0);
    const double factor = -weight * pressure;
    return factor * (volume_share(face, swept_from, factor, d) + (face.index == faces.begin ? enclosed : 0));
  }
};

}  // namespace flo::detail
