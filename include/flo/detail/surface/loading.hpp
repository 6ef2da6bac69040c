#pragma once

// From a caller's mesh to surfaces. A mesh in one sound piece never leaves the back end; any other is
// repaired and split on the host first.

#include <cmath>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "flo/detail/mesh/check.hpp"
#include "flo/detail/mesh/defect_text.hpp"
#include "flo/detail/mesh/inspect.hpp"
#include "flo/detail/mesh/parts.hpp"
#include "flo/detail/surface/surface.hpp"
#include "flo/detail/surface/transfer.hpp"

namespace flo::detail {

struct LoadedMesh {
  /// As the caller numbers them. Jobs write their results over these.
  Array<Vec3> positions;
  /// One for each component.
  std::vector<Surface> surfaces;
  std::vector<std::string> warnings;
};

/// Whether all positions are finite, and all faces name three different vertices that exist.
template <class Backend>
bool is_well_formed(Backend& backend, const Array<Vec3>& positions, const Array<Face>& triangles) {
  const Vec3* x = positions.data();
  const Face* faces = triangles.data();
  const auto vertex_count = static_cast<Index>(positions.size());
  const auto face_count = static_cast<Index>(triangles.size());
  return 0 == sum<Index>(backend, greater(vertex_count, face_count), [=] FLO_KERNEL(Index i) {
           bool is_good =
               i >= vertex_count || (std::isfinite(x[i].x) && std::isfinite(x[i].y) && std::isfinite(x[i].z));
           for (int c = 0; c < 3 && i < face_count; ++c) {
             is_good = is_good && faces[i][c] >= 0 && faces[i][c] < vertex_count &&
                       faces[i][c] != faces[i][next(c)];
           }
           return is_good ? 0 : 1;
         });
}

FLO_HD inline std::uint32_t hash_of(Vec3 p) {
  std::uint32_t hash = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double value = (axis == 0 ? p.x : axis == 1 ? p.y : p.z) + 0.0;  // -0 becomes 0
    std::uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    hash = scrambled(scrambled(hash ^ static_cast<std::uint32_t>(bits)) ^
                     static_cast<std::uint32_t>(bits >> 32));
  }
  return hash;
}

template <class Backend>
Index count_coincident(Backend& backend, const Array<Vec3>& positions) {
  const auto count = static_cast<Index>(positions.size());
  const Vec3* x = positions.data();
  const Index size = 2 * count;
  const Array<Index> table = zeros<Index>(backend, size);
  Index* cells = table.data();  // a vertex's number plus 1
  return sum<Index>(backend, count, [=] FLO_KERNEL(Index i) {
    for (auto slot = static_cast<Index>(hash_of(x[i]) % size);; slot = slot + 1 == size ? 0 : slot + 1) {
      const Index other = compare_and_swap(cells + slot, 0, i + 1) - 1;
      if (other == none) return 0;
      if (x[other].x == x[i].x && x[other].y == x[i].y && x[other].z == x[i].z) return 1;
    }
  });
}

/// The defects that a mesh can have when its topology is sound. They have counts, but no places.
template <class Backend>
std::vector<Defect> geometric_defects(Backend& backend, const Surface& surface,
                                      const Array<Vec3>& positions) {
  const Vec3* x = positions.data();
  const Index* source = surface.source_vertices.data();
  const Face* faces = surface.connectivity.faces.data();
  const double shrink = surface.has_area ? 1 / surface.frame.scale : 1;
  const auto thin = sum<Sums<2>>(backend, surface.face_count, [=] FLO_KERNEL(Index f) {
    Edges edges = edges_of(x[source[faces[f][0]]], x[source[faces[f][1]]], x[source[faces[f][2]]]);
    for (int c = 0; c < 3; ++c) edges[c] = shrink * edges[c];
    const double area = norm(area_vector(edges));
    return has_no_area(edges, area) ? Sums<2>{{0, 1}} : Sums<2>{{is_sliver(edges, area) ? 1.0 : 0.0, 0}};
  });
  std::vector<Defect> defects;
  const auto note = [&](DefectKind kind, double count) {
    if (count > 0) defects.push_back({kind, static_cast<std::int64_t>(count), {}});
  };
  note(DefectKind::slivers, thin[0]);
  note(DefectKind::zero_area_faces, thin[1]);
  note(DefectKind::coincident_vertices, count_coincident(backend, positions));
  return defects;
}

template <class Backend>
Surface whole_surface(Backend& backend, const Array<Vec3>& positions, const Array<Face>& faces) {
  const auto count = static_cast<Index>(positions.size());
  const Array<Index> all(backend, count);
  Index* vertex = all.data();
  backend.for_each(count, [=] FLO_KERNEL(Index i) { vertex[i] = i; });
  return build_surface(
      backend, {positions.data(), vertex, count, faces.data(), static_cast<Index>(faces.size()), nullptr});
}

/// Fills `loaded.surfaces`, and returns the defects.
template <class Backend>
std::vector<Defect> load_in_parts(Backend& backend, LoadedMesh& loaded, const Array<Face>& triangles,
                                  std::size_t most_parts) {
  const std::vector<Vec3> positions = downloaded(backend, loaded.positions);
  const std::vector<Face> faces = downloaded(backend, triangles);
  const MeshView mesh{{&positions.front().x, static_cast<std::ptrdiff_t>(positions.size())},
                      {&faces.front()[0], static_cast<std::ptrdiff_t>(faces.size())}};
  check_mesh(mesh);
  const std::vector<Part> parts = split_into_parts(mesh);
  if (most_parts > 0 && parts.size() > most_parts) throw TooManyParts();
  for (const Part& part : parts) {
    const Array<Index> vertices = uploaded(backend, part.vertices);
    const Array<Face> part_faces = uploaded(backend, part.faces);
    const Array<Index> source_faces = uploaded(backend, part.source_faces);
    loaded.surfaces.push_back(build_surface(
        backend, {loaded.positions.data(), vertices.data(), static_cast<Index>(vertices.size()),
                  part_faces.data(), static_cast<Index>(part_faces.size()), source_faces.data()}));
  }
  return inspect_mesh(mesh).defects;
}

template <class Backend>
LoadedMesh load(Backend& backend, const MeshView& mesh, std::size_t most_parts = 0) {
  check_sizes(mesh);
  LoadedMesh loaded{import_rows<Vec3>(backend, mesh.positions), {}, {}};
  const Array<Face> faces = import_rows<Face>(backend, mesh.triangles);
  if (is_well_formed(backend, loaded.positions, faces)) {
    Surface whole = whole_surface(backend, loaded.positions, faces);
    if (whole.topology.defective_vertices == 0 && whole.topology.components == 1) {
      loaded.surfaces.push_back(std::move(whole));
    }
  }
  const std::vector<Defect> defects =
      loaded.surfaces.empty() ? load_in_parts(backend, loaded, faces, most_parts)
                              : geometric_defects(backend, loaded.surfaces.front(), loaded.positions);
  if (!defects.empty()) loaded.warnings.push_back(defect_warning(defects));
  return loaded;
}

/// Writes a surface's vertices, but for the held ones, into the caller's numbering and frame.
template <class Backend>
void store(Backend& backend, const Surface& surface, const Vec3* x, const std::uint8_t* held,
           Vec3* positions) {
  const Index* source = surface.source_vertices.data();
  const Frame frame = surface.frame;
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    if (held == nullptr || held[i] == 0) positions[source[i]] = frame.to_caller(x[i]);
  });
}

}  // namespace flo::detail
