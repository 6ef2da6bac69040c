#pragma once

#include <cmath>
#include <cstddef>
#include <string>

#include "flo/detail/core/portable.hpp"
#include "flo/types/errors.hpp"
#include "flo/types/view.hpp"

namespace flo::detail {

inline void check_count(std::ptrdiff_t count, Index limit, const std::string& things) {
  if (count <= 0) throw InputError("the mesh has no " + things);
  if (count > limit) {
    throw InputError("the mesh has " + std::to_string(count) + " " + things + ", but flo takes at most " +
                     std::to_string(limit) + "; split or simplify it");
  }
}

/// Throws InputError if the mesh is empty or too large. Reads no element, so the views may be a device's.
inline void check_on_host(const MeshView& mesh) {
  if (mesh.positions.cuda_device >= 0 || mesh.triangles.cuda_device >= 0)
    throw OptionError("an array is in a GPU's memory; copy it to the host");
}

inline void check_sizes(const MeshView& mesh) {
  check_count(mesh.positions.rows, max_vertices, "vertices");
  check_count(mesh.triangles.rows, max_triangles, "triangles");
}

inline void check_positions(const View<const double>& positions) {
  for (std::ptrdiff_t vertex = 0; vertex < positions.rows; ++vertex) {
    for (int axis = 0; axis < 3; ++axis) {
      const double value = at(positions, vertex, axis);
      if (std::isfinite(value)) continue;
      throw InputError("vertex " + std::to_string(vertex) + " has a coordinate that is not finite (" +
                       "xyz"[axis] + " is " + std::to_string(value) + ")");
    }
  }
}

inline void check_indices(const View<const Index>& triangles, std::ptrdiff_t vertex_count) {
  for (std::ptrdiff_t triangle = 0; triangle < triangles.rows; ++triangle) {
    for (int corner = 0; corner < 3; ++corner) {
      const Index vertex = at(triangles, triangle, corner);
      if (vertex >= 0 && vertex < vertex_count) continue;
      throw InputError("triangle " + std::to_string(triangle) + " names vertex " + std::to_string(vertex) +
                       ", but the vertices are numbered 0 to " + std::to_string(vertex_count - 1));
    }
  }
}

/// As check_sizes, and also for a coordinate that is not finite or an index out of range. Host memory only.
inline void check_mesh(const MeshView& mesh) {
  check_sizes(mesh);
  check_positions(mesh.positions);
  check_indices(mesh.triangles, mesh.positions.rows);
}

}  // namespace flo::detail
