#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "flo/detail/mesh/coordinates.hpp"
#include "flo/io/mesh.hpp"

namespace flo::detail::drawing {

/// A mesh to be drawn, in a form that may cross the library's boundary.
struct Sitter {
  Coordinates positions;
  Corners triangles;
  /// Null for a mesh that no file gave.
  std::shared_ptr<const files::Source> origin;
  /// Two for each corner of each triangle, or none.
  std::vector<double> uvs;
};

inline Sitter sitter_of(const io::Mesh& mesh) {
  std::optional<NamedArray> uvs = mesh.array(Element::corner, "uv");
  const bool has_uvs = uvs && static_cast<Eigen::Index>(uvs->values.size()) == 2 * mesh.triangles.size();
  return {mesh.positions, mesh.triangles, files::MeshAccess::origin(mesh),
          has_uvs ? std::move(uvs->values) : std::vector<double>()};
}

}  // namespace flo::detail::drawing
