#pragma once

#include <vector>

#include "flo/types/job_table.hpp"

namespace flo {

struct ProblemOptions : Options {
  Held held = {};
  /// Vertices that are taken to these places, and held there.
  std::vector<Target> targets = {};
  /// Holds the boundary and its tangent planes.
  bool clamp = false;
  /// Descent ends when ten iterations together gain less than this share of the energy.
  double tolerance = 3e-5;
  /// False gives terms::Contact a weight of 0, and lets the components of a wall part.
  bool keep_apart = true;
};

inline JobTable table_of(ProblemOptions& own) {
  return {"problem", "", {{"tolerance", &own.tolerance, "T", "", {1e-12, 0.1}}}, &own.held};
}

inline double relative_work(const MeshView& /*mesh*/, const ProblemOptions& /*options*/) { return 10; }

}  // namespace flo
