#pragma once

#include <optional>

#include "flo/options.hpp"

namespace flo {

struct FairOptions : Options {
  /// The size of the detail to remove, in mean edge lengths of each component. A ripple loses 90% of its
  /// height at a wavelength of six radii, half at ten, and 6% at twenty. 0.5 suits a scan's noise.
  double radius = 1;
  Held held;
  /// The radius in the mesh's own units. If it is given, `radius` is not used.
  std::optional<double> length = {};
  /// Holds vertices back where a triangle would come to intersect another.
  bool keep_apart = false;
};

}  // namespace flo
