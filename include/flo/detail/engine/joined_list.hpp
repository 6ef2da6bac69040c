#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "flo/detail/mesh/check.hpp"
#include "flo/types/mesh.hpp"
#include "flo/types/options.hpp"

namespace flo::detail {

/// The meshes of a list as one.
struct JoinedList {
  Positions positions;
  Triangles triangles;
  ListStarts starts;

  explicit JoinedList(const std::vector<MeshView>& meshes) {
    std::ptrdiff_t vertices = 0;
    std::ptrdiff_t faces = 0;
    for (const MeshView& mesh : meshes) {
      check_on_host(mesh);
      starts.vertices.push_back(static_cast<Index>(vertices));
      check_count((vertices += mesh.positions.rows) + 1, max_vertices + 1, "vertices");
      check_count((faces += mesh.triangles.rows) + 1, max_triangles + 1, "triangles");
    }
    positions.resize(vertices, 3);
    triangles.resize(faces, 3);
    Index* corner = triangles.data();
    double* coordinate = positions.data();
    for (std::size_t k = 0; k < meshes.size(); ++k) {
      try {
        check_mesh(meshes[k]);
      } catch (const InputError& error) {
        throw InputError("mesh " + std::to_string(k) + " of the list: " + error.what());
      }
      for (std::ptrdiff_t row = 0; row < meshes[k].positions.rows; ++row) {
        for (int c = 0; c < 3; ++c) *coordinate++ = at(meshes[k].positions, row, c);
      }
      for (std::ptrdiff_t row = 0; row < meshes[k].triangles.rows; ++row) {
        for (int c = 0; c < 3; ++c) *corner++ = starts.vertices[k] + at(meshes[k].triangles, row, c);
      }
    }
  }
};

}  // namespace flo::detail
