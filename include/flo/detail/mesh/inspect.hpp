#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>
#include <vector>

#include "flo/detail/mesh/cut_surface.hpp"
#include "flo/detail/mesh/magnitude.hpp"
#include "flo/detail/mesh/parts.hpp"
#include "flo/types/mesh_info.hpp"

namespace flo::detail {

class DefectTally {
 public:
  void add(DefectKind kind, Index place, Index second_place = none) {
    constexpr std::size_t places_listed = 5;
    Defect& defect = defects_[kind];
    defect.kind = kind;
    ++defect.count;
    if (defect.places.size() < places_listed) defect.places.push_back({place, second_place});
  }

  [[nodiscard]] bool has(DefectKind kind) const { return defects_.count(kind) != 0; }

  [[nodiscard]] std::vector<Defect> list() const {
    std::vector<Defect> defects;
    defects.reserve(defects_.size());
    for (const auto& entry : defects_) defects.push_back(entry.second);
    return defects;
  }

 private:
  std::map<DefectKind, Defect> defects_;
};

/// Returns the area.
inline double tally_thin_triangles(const MeshView& mesh, DefectTally& tally) {
  const int exponent = magnitude(mesh);
  const std::vector<Vec3> points = scaled_down(mesh.positions, exponent);
  double total = 0;
  for (Index triangle = 0; triangle < mesh.triangles.rows; ++triangle) {
    const Edges edges = edges_of(points.data(), face_at(mesh.triangles, triangle));
    const double area = norm(area_vector(edges));
    total += area;
    if (has_no_area(edges, area)) {
      tally.add(DefectKind::zero_area_faces, triangle);
    } else if (is_sliver(edges, area)) {
      tally.add(DefectKind::slivers, triangle);
    }
  }
  return lesser(std::ldexp(total, 2 * exponent), std::numeric_limits<double>::max());
}

inline void tally_stray_vertices(const MeshView& mesh, DefectTally& tally) {
  std::vector<bool> is_referenced(mesh.positions.rows, false);
  for (Index triangle = 0; triangle < mesh.triangles.rows; ++triangle) {
    for (int corner = 0; corner < 3; ++corner) is_referenced[at(mesh.triangles, triangle, corner)] = true;
  }
  std::vector<std::pair<std::array<double, 3>, Index>> sorted;
  for (Index vertex = 0; vertex < mesh.positions.rows; ++vertex) {
    const Vec3 p = row(mesh.positions, vertex);
    if (is_referenced[vertex]) {
      sorted.push_back({{p.x, p.y, p.z}, vertex});
    } else {
      tally.add(DefectKind::unreferenced_vertices, vertex);
    }
  }
  std::sort(sorted.begin(), sorted.end());
  std::vector<Index> coincident;
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    if (sorted[i].first == sorted[i - 1].first) coincident.push_back(sorted[i].second);
  }
  std::sort(coincident.begin(), coincident.end());
  for (const Index vertex : coincident) tally.add(DefectKind::coincident_vertices, vertex);
}

inline void tally_bad_edges(const EdgeRings& rings, DefectTally& tally) {
  for (Index corner = 0; corner < rings.corner_count(); ++corner) {
    if (!rings.is_last(corner) || rings.is_boundary(corner) || rings.is_regular(corner)) continue;
    tally.add(rings.is_clashing(corner) ? DefectKind::clashing_edges : DefectKind::non_manifold_edges,
              rings.lower_end(corner), rings.upper_end(corner));
  }
}

/// Sets of corners at one vertex that reach each other across edges with two faces, however those wind.
inline DisjointSets unoriented_fans(const EdgeRings& rings) {
  DisjointSets fans(rings.corner_count());
  for (Index corner = 0; corner < rings.corner_count(); ++corner) {
    if (!rings.is_last(corner) || !rings.has_two_faces(corner)) continue;
    Index at_tail = EdgeRings::previous_in_face(rings.around(corner));
    Index at_head = EdgeRings::next_in_face(rings.around(corner));
    if (rings.is_clashing(corner)) std::swap(at_tail, at_head);
    fans.join(EdgeRings::next_in_face(corner), at_tail);
    fans.join(EdgeRings::previous_in_face(corner), at_head);
  }
  return fans;
}

inline void tally_pinched_vertices(const EdgeRings& rings, Index vertex_count, DefectTally& tally) {
  DisjointSets fans = unoriented_fans(rings);
  std::vector<Index> fan_count(vertex_count, 0);
  std::vector<bool> on_non_manifold_edge(vertex_count, false);
  for (Index corner = 0; corner < rings.corner_count(); ++corner) {
    if (fans.find(corner) == corner) ++fan_count[rings.vertex(corner)];
    if (!rings.is_non_manifold(corner)) continue;
    on_non_manifold_edge[rings.tail(corner)] = true;
    on_non_manifold_edge[rings.head(corner)] = true;
  }
  for (Index vertex = 0; vertex < vertex_count; ++vertex) {
    if (fan_count[vertex] > 1 && !on_non_manifold_edge[vertex]) {
      tally.add(DefectKind::non_manifold_vertices, vertex);
    }
  }
}

inline Index count_boundary_loops(const EdgeRings& rings, Index vertex_count) {
  std::vector<Face> edges_as_faces;
  for (Index corner = 0; corner < rings.corner_count(); ++corner) {
    if (!rings.is_boundary(corner)) continue;
    edges_as_faces.push_back({{rings.tail(corner), rings.head(corner), rings.head(corner)}});
  }
  return label_components(edges_as_faces, vertex_count).count;
}

/// The counts, topology and defects of a checked mesh in the host's memory, as it is stored.
inline MeshInfo inspect_mesh(const MeshView& mesh) {
  MeshInfo info;
  DefectTally tally;
  info.vertices = static_cast<Index>(mesh.positions.rows);
  info.triangles = static_cast<Index>(mesh.triangles.rows);
  info.area = tally_thin_triangles(mesh, tally);
  tally_stray_vertices(mesh, tally);

  SoundFaces sound(mesh);
  for (const Index triangle : sound.repeats()) tally.add(DefectKind::repeated_faces, triangle);
  tally_bad_edges(sound.rings(), tally);
  tally_pinched_vertices(sound.rings(), info.vertices, tally);
  info.components = label_components(sound.faces(), info.vertices).count;
  info.boundary_loops = count_boundary_loops(sound.rings(), info.vertices);
  if (!tally.has(DefectKind::non_manifold_edges) && !tally.has(DefectKind::non_manifold_vertices)) {
    sound.rewind();
    if (!sound.has_clashing_edge()) info.genus = CutSurface(sound.rings()).genus();
  }
  info.defects = tally.list();
  return info;
}

}  // namespace flo::detail
