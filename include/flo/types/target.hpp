#pragma once

#include <array>

#include "flo/types/view.hpp"

namespace flo {

/// A vertex, and the place that it should reach.
struct Target {
  Index vertex = 0;
  std::array<double, 3> position = {};
};

}  // namespace flo
