#pragma once

#include <vector>

#include "flo/detail/geometry/triangle.hpp"
#include "flo/types/origin.hpp"

namespace flo::detail {

/// The faces of a job that has changed them, and where they lie on its input.
struct NewMesh {
  std::vector<Face> faces;
  std::vector<Origin> of_vertices;
  /// Each corner's origin is on its own side of a seam. These two are empty unless values are carried.
  std::vector<Origin> of_corners;
  std::vector<Index> of_faces;
  /// For each vertex of the input that was held, its new number. The others may have `none`.
  std::vector<Index> kept;
  /// So many of the first vertices and faces are the input's own. Such a vertex in no face has `none` as its
  /// triangle.
  Index own_vertices = 0;
  Index own_faces = 0;
};

}  // namespace flo::detail
