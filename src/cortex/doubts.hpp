#pragma once

// Whether a hemisphere's registration deserves a look, and where.

#include <functional>
#include <string>
#include <vector>

#include "flo/detail/mesh/host_mesh.hpp"
#include "flo/types/report.hpp"

namespace flo::detail::cortex {

/// All is at the vertices of the white surface.
struct Evidence {
  const HostMesh& white;
  /// Unit vectors.
  const std::vector<Vec3>& sphere;
  /// The area, or 0 in the medial wall and outside the mask.
  const std::vector<double>& weights;
  const std::vector<double>& depth;
  const std::vector<double>& curvature;
  const std::vector<double>& depth_of_template;
  /// Three for each vertex, or none.
  const std::vector<double>& positions_of_template;
  std::function<std::string(Index vertex)> name_place;
};

/// Adds the figures of the worst places to the report. Returns the doubt, or nothing.
std::string examine(const Evidence& evidence, Report& report);

}  // namespace flo::detail::cortex
