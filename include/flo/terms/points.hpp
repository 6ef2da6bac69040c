#pragma once

#include <vector>

#include "flo/types/vector3.hpp"

namespace flo::terms {

/// Draws a surface to a cloud of points: the mean squared distance from the points to the surface, plus that
/// from the vertices to the nearest points. It is the chamfer distance of Barrow and others (1977).
struct Points {
  static constexpr const char* name = "points";
  std::vector<Vec3> points;
};

}  // namespace flo::terms
