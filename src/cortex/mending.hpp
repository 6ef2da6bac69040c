#pragma once

// A closed copy without handles, of a surface that has small flaws.

#include <string>
#include <vector>

#include "flo/detail/mesh/host_mesh.hpp"

namespace flo::detail::cortex {

struct Mended {
  /// It starts with all of the input's vertices, of which some may be in no face.
  HostMesh mesh;
  /// For each of the input's vertices: itself, or the nearest one that is in a face.
  std::vector<Index> stand_ins;
  /// For each vertex, the input's that it is or copies, or `none` within a patch.
  std::vector<Index> origins;
  /// Those of patches that are large enough to have made-up folds.
  std::vector<Index> made_up;
  /// What was done and where, or nothing.
  std::string account;
};

/// Such as "vertex 12 (-3, 40, 7)".
std::string place_of(const std::vector<Vec3>& positions, Index vertex);

/// Drops islands, patches holes and cuts handles. With `weld`, seams are joined first. Throws InputError,
/// with the places, if the flaws are too large for that.
Mended mend(const MeshView& surface, bool weld);

}  // namespace flo::detail::cortex
