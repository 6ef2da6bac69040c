#pragma once

#include <string>
#include <vector>

#include "flo/io/detail/source.hpp"

namespace flo::detail::files {

/// A mesh's packed arrays, and the file that it came from, if any.
struct MeshInMemory {
  Eigen::Map<const Coordinates> positions;
  Eigen::Map<const Corners> triangles;
  const Source* origin;

  [[nodiscard]] bool is_welded() const { return origin != nullptr && origin->is_welded; }
  [[nodiscard]] bool may_be_split() const { return origin != nullptr && origin->may_be_split; }
};

inline void check_indices(const MeshInMemory& mesh) {
  check_limit(mesh.positions.rows(), max_vertices, "vertices");
  check_limit(mesh.triangles.rows(), max_triangles, "triangles");
  for (Index i = 0; i < mesh.triangles.size(); ++i) {
    const Index vertex = mesh.triangles(i / 3, i % 3);
    if (vertex >= 0 && vertex < mesh.positions.rows()) continue;
    throw InputError("triangle " + std::to_string(i / 3) + " names vertex " + std::to_string(vertex) +
                     ", but the mesh has " + counted(mesh.positions.rows(), "vertex", "vertices"));
  }
}

inline Coordinates match_through_corners(const MeshInMemory& before, const MeshInMemory& after,
                                         const std::string& pair) {
  check_indices(before);
  check_indices(after);
  Coordinates matched = before.positions;
  std::vector<bool> is_matched(matched.rows());
  for (Index corner = 0; corner < before.triangles.size(); ++corner) {
    const Index vertex = before.triangles(corner / 3, corner % 3);
    const auto position = after.positions.row(after.triangles(corner / 3, corner % 3));
    if (is_matched[vertex] && matched.row(vertex) != position) {
      throw InputError(pair + " are joined differently at triangle " + std::to_string(corner / 3) +
                       "; they must have the same faces in the same order");
    }
    matched.row(vertex) = position;
    is_matched[vertex] = true;
  }
  return matched;
}

/// See io::matching_positions.
inline Coordinates matching_positions(const MeshInMemory& before, const MeshInMemory& after) {
  const std::string pair = (before.origin != nullptr ? before.origin->name : "the first mesh") + " and " +
                           (after.origin != nullptr ? after.origin->name : "the second mesh");
  const auto require_equal = [&](Eigen::Index a, Eigen::Index b, const char* things) {
    if (a == b) return;
    throw InputError(pair + " have " + std::to_string(a) + " and " + std::to_string(b) + ' ' + things +
                     "; one must be a deformed copy of the other");
  };
  const bool is_split =
      (before.may_be_split() || after.may_be_split()) && before.positions.rows() != after.positions.rows();
  const bool is_renumbered = before.is_welded() || after.is_welded() || is_split;
  if (!is_renumbered) require_equal(before.positions.rows(), after.positions.rows(), "vertices");
  require_equal(before.triangles.rows(), after.triangles.rows(), "triangles");
  return is_renumbered ? match_through_corners(before, after, pair) : Coordinates(after.positions);
}

}  // namespace flo::detail::files
