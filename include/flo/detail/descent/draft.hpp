// Most of a descent's iterations move large, smooth features, which a coarse copy of the mesh has too. So a
// large mesh starts from the result of such a draft.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "flo/detail/mesh/host_mesh.hpp"
#include "flo/remesh.hpp"

namespace flo::detail {

struct Draft {
  HostMesh rest;
  std::vector<Vec3> result;
  /// The result's, as in a report.
  double energy;
  std::int64_t iterations;
};

/// Enough for a membrane, whose shape hardly depends on its mesh.
inline constexpr Index usual_draft_vertices = 5000;

inline RemeshOptions remeshing_for_draft(const Options& options, Index vertex_count,
                                         Index most_vertices = usual_draft_vertices) {
  RemeshOptions own{options};
  own.vertices = std::clamp(vertex_count / 16, 2500, most_vertices);
  own.crease = 180;
  return own;
}

}  // namespace flo::detail
