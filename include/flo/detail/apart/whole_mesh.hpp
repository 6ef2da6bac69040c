// All surfaces of a loaded mesh as one set of faces, which name the caller's vertices.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "flo/detail/proximity/tree.hpp"
#include "flo/detail/surface/loading.hpp"

namespace flo::detail {

/// A body is a surface that has area, or a piece.
struct WholeMesh {
  Array<Face> faces;
  /// For each vertex of a face. The meshes are those of a list, and are empty for one mesh.
  Array<Index> bodies;
  Array<Index> meshes;
  Index mesh_count = 1;
  /// For each body.
  std::vector<Index> first_faces;
  std::vector<std::uint8_t> is_closed;

  [[nodiscard]] FaceSet set() const {
    return {faces.data(), static_cast<Index>(faces.size()), meshes.data(), mesh_count};
  }
  [[nodiscard]] Index vertex_count() const { return static_cast<Index>(bodies.size()); }
  [[nodiscard]] Index body_count() const { return static_cast<Index>(first_faces.size()); }
};

template <class Backend>
WholeMesh whole_of(Backend& backend, const LoadedMesh& mesh, const ListStarts& list = {}) {
  const auto vertex_count = static_cast<Index>(mesh.positions.size());
  WholeMesh whole;
  Index count = 0;
  const auto add_body = [&](Index faces, bool is_closed) {
    whole.first_faces.push_back(std::exchange(count, count + faces));
    whole.is_closed.push_back(is_closed ? 1 : 0);
  };
  for (const Piece& piece : mesh.pieces.list) add_body(piece.face_count(), piece.is_open == 0);
  std::vector<const Surface*> surfaces;
  for (const Surface& surface : mesh.surfaces) {
    if (!surface.has_area) continue;
    surfaces.push_back(&surface);
    add_body(surface.face_count, surface.is_closed());
  }
  whole.faces = Array<Face>(backend, count);
  whole.bodies = zeros<Index>(backend, vertex_count);
  const Array<Index> all_starts = uploaded(backend, whole.first_faces);
  const Index* starts = all_starts.data();
  const Index body_count = whole.body_count();
  Face* faces = whole.faces.data();
  Index* bodies = whole.bodies.data();
  // A mesh has either pieces, which are together in one array, or surfaces.
  const bool is_pieces = mesh.surfaces.empty();
  for (std::size_t k = 0; k < (is_pieces ? 1 : surfaces.size()); ++k) {
    const Array<Face>& own = is_pieces ? mesh.pieces.faces : surfaces[k]->connectivity.faces;
    const Index* source = (is_pieces ? mesh.pieces.vertices : surfaces[k]->source_vertices).data();
    const Face* given = own.data();
    const Index first = is_pieces ? 0 : whole.first_faces[k];
    backend.for_each(static_cast<Index>(own.size()), [=] FLO_KERNEL(Index f) {
      const Index body = span_holding(starts, body_count, first + f);
      for (int c = 0; c < 3; ++c) {
        faces[first + f][c] = source[given[f][c]];
        if (body > 0) atomic_store(bodies + source[given[f][c]], body);
      }
    });
  }
  if (list.vertices.empty()) return whole;
  const Index mesh_count = whole.mesh_count = static_cast<Index>(list.vertices.size());
  whole.meshes = Array<Index>(backend, vertex_count);
  const Array<Index> all_mesh_starts = uploaded(backend, list.vertices);
  const Index* mesh_starts = all_mesh_starts.data();
  Index* meshes = whole.meshes.data();
  backend.for_each(vertex_count,
                   [=] FLO_KERNEL(Index i) { meshes[i] = span_holding(mesh_starts, mesh_count, i); });
  return whole;
}

}  // namespace flo::detail
