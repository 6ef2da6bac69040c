#pragma once

#include <vector>

#include "flo/types/view.hpp"

namespace flo::detail {

/// How a mesh is fitted to a shape between two descents. Lengths are in the caller's units.
struct Adaptation {
  /// How far the normal may turn along an edge. At 0 all edges get the most length.
  double angle;
  double least;
  double most;
  Index most_vertices;
  /// See remeshing::Plan.
  bool is_curved = true;
  bool is_gentle = false;
  /// For patches, a length at each vertex that takes the place of all the above. Only their rims stay.
  std::vector<double> patch_lengths = {};
};

}  // namespace flo::detail
