#pragma once

#include "flo/options.hpp"

namespace flo {

struct DenoiseOptions : Options {
  /// Multiplies the noise that is found in each component. From 0, which changes nothing, to 100.
  double strength = 1;
  Held held = {};
  /// Holds vertices back where a triangle would come to intersect another.
  bool keep_apart = false;
};

}  // namespace flo
