#pragma once

#include <array>
#include <optional>
#include <vector>

#include "flo/types/defects.hpp"
#include "flo/types/view.hpp"

namespace flo {

/// A mesh as the jobs take it, with the copies of a vertex along open edges joined.
struct WeldedInfo {
  /// The vertices that are joined to an earlier one.
  Index joined_vertices = 0;
  Index components = 0;
  std::optional<Index> genus = {};
  Index boundary_loops = 0;
};

struct MeshInfo {
  Index vertices = 0;
  Index triangles = 0;
  double area = 0;
  /// Joined through shared vertices. An unreferenced vertex is not one.
  Index components = 0;
  /// Summed over the components. A non-manifold or one-sided mesh has none.
  std::optional<Index> genus;
  /// Connected sets of edges that have one triangle.
  Index boundary_loops = 0;
  /// Only the kinds that occur, in the order of DefectKind.
  std::vector<Defect> defects;
  /// The mean of the triangles' sides.
  double mean_edge_length = 0;
  /// The lowest and the highest corner of the box around the triangles.
  std::array<std::array<double, 3>, 2> bounding_box = {};
  /// Triangles that cross or overlap another. Contact along edges and at corners does not count.
  Index self_intersections = 0;
  WeldedInfo welded = {};
};

}  // namespace flo
