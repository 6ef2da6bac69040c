// Where most of a surface is held, a job works on an excerpt: the free vertices and their surroundings.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "flo/detail/mesh/disjoint_sets.hpp"
#include "flo/detail/surface/holding.hpp"

namespace flo::detail {

/// Marks the vertices that are within some rings of a free one, or so near that it may come to touch them.
inline std::vector<bool> surroundings(const HostMesh& mesh, const std::vector<std::uint8_t>& held) {
  // As far as any job's stencils and blurs reach, and as a share of a free patch's radius.
  constexpr int rings = 4;
  constexpr double room = 0.3;
  constexpr std::size_t most_patches = 64;
  std::vector<int> distances(held.size());
  for (std::size_t i = 0; i < held.size(); ++i) distances[i] = held[i] != 0 ? rings + 1 : 0;
  DisjointSets patches(static_cast<Index>(held.size()));
  for (int ring = 0; ring < rings; ++ring) {
    for (const Face& face : mesh.faces) {
      if (lesser(distances[face[0]], lesser(distances[face[1]], distances[face[2]])) != ring) continue;
      for (const Index i : face.item) {
        distances[i] = lesser(distances[i], ring + 1);
        if (ring == 0) patches.join(i, face[0]);
      }
    }
  }
  std::map<Index, Box> boxes;
  for (Index i = 0; i < static_cast<Index>(held.size()) && boxes.size() <= most_patches; ++i) {
    if (held[i] != 0) continue;
    Box& box = boxes.try_emplace(patches.find(i), empty_box()).first->second;
    box = grown(box, mesh.positions[i]);
  }
  // So many are specks, which cannot go far.
  if (boxes.size() > most_patches) boxes.clear();
  for (auto& [patch, box] : boxes) box = box.padded(room * box.radius());
  std::vector<bool> is_near(held.size());
  for (std::size_t i = 0; i < held.size(); ++i) {
    is_near[i] = distances[i] <= rings;
    for (const auto& [patch, box] : boxes)
      is_near[i] = is_near[i] || box.meets({mesh.positions[i], mesh.positions[i]});
  }
  return is_near;
}

/// Nothing unless it has under half of the faces. `positions` are the caller's, and `whole` must outlive it.
template <class Backend>
std::optional<Surface> excerpt_of(Backend& backend, const Surface& whole, const HeldMarks& marks,
                                  const Vec3* positions) {
  if (marks.listed.empty() || whole.parts().count > 1) return std::nullopt;
  const HeldVertices held = held_on(backend, whole, marks);
  if (2 * held.count < whole.vertex_count || held.count == whole.vertex_count) return std::nullopt;
  const HostMesh mesh{downloaded(backend, whole.rest), downloaded(backend, whole.connectivity.faces)};
  const std::vector<bool> is_near = surroundings(mesh, downloaded(backend, held.marks));
  const std::vector<Index> all_vertices = downloaded(backend, whole.source_vertices);
  const std::vector<Index> all_faces = downloaded(backend, whole.source_faces);
  std::vector<Index> numbers(all_vertices.size(), none);
  std::vector<Index> vertices;
  std::vector<Index> source_faces;
  std::vector<Face> faces;
  for (std::size_t f = 0; f < mesh.faces.size(); ++f) {
    Face face = mesh.faces[f];
    if (!is_near[face[0]] || !is_near[face[1]] || !is_near[face[2]]) continue;
    for (Index& i : face.item) {
      if (numbers[i] == none)
        numbers[i] = static_cast<Index>(vertices.size()), vertices.push_back(all_vertices[i]);
      i = numbers[i];
    }
    faces.push_back(face);
    source_faces.push_back(all_faces[f]);
  }
  if (2 * faces.size() > mesh.faces.size()) return std::nullopt;
  Surface excerpt =
      build_surface(backend, {positions, uploaded(backend, vertices).data(),
                              static_cast<Index>(vertices.size()), uploaded(backend, faces).data(),
                              static_cast<Index>(faces.size()), uploaded(backend, source_faces).data()});
  if (!excerpt.has_area) return std::nullopt;
  excerpt.whole = &whole;
  return excerpt;
}

}  // namespace flo::detail
