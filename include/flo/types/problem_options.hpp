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
  /// Whether a large mesh may jump to the result of a coarse copy of it, as its first step.
  bool draft = true;
};

/// For a mesh that follows its shape.
inline constexpr Index max_followed_vertices = 500'000;
inline constexpr Range accuracy_range{1e-4, 0.2};

struct SolveOptions {
  /// Whether the mesh follows the shape. Its vertices and faces are then new ones.
  bool remesh = false;
  /// It is refined until the energy's estimated error is under this share.
  double accuracy = 0.01;
};

inline JobTable table_of(ProblemOptions& own) {
  return {"problem", "", {{"tolerance", &own.tolerance, "T", "", {1e-12, 0.1}}}, &own.held};
}

inline double relative_work(const MeshView& /*mesh*/, const ProblemOptions& /*options*/) { return 10; }

}  // namespace flo
