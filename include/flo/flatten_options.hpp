#pragma once

#include "flo/options.hpp"

namespace flo {

/// `weld` has no effect: a flattening follows the input's cuts.
struct FlattenOptions : Options {
  /// What a change of area costs beside one of angles, from 0 to 100. At 0 the map is conformal.
  double area = 0;
  /// Leaves the positions as they are, and gives the corner array "uv" in the report instead.
  bool uv = false;
};

}  // namespace flo
