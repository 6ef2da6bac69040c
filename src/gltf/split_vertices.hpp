#pragma once

#include <array>
#include <vector>

#include "rewrite.hpp"

namespace flo::detail::gltf {

/// glTF has one normal, colour and texture coordinate for each vertex. The mesh's vertices keep their
/// numbers, and a copy is added wherever corners disagree.
class SplitVertices {
 public:
  Table points;
  Table normals;
  Table uvs{2};
  Table colors{4};
  /// For each corner of the source's polygons.
  std::vector<Index> vertex_at;

  SplitVertices(const files::Outgoing& outgoing, const Frame& frame)
      : source_(outgoing.source),
        normals_(files::finite_normals(outgoing.source, outgoing.positions, outgoing.warnings)),
        own_normals_(normals_.empty() ? normals_ : area_normals(outgoing)) {
    for (const Use& use : split(static_cast<Index>(outgoing.positions.rows()))) {
      for (const double x :
           files::components(in_float(frame.own_point(files::point(outgoing.positions, use.vertex)))))
        points.values.push_back(x);
      if (!normals_.empty()) {
        for (const double x : files::components(normal_of(use))) normals.values.push_back(x);
      }
      if (!source_.uvs.empty()) UvMap().append_stored(uv_of(use), uvs);
      if (!source_.vertex_colors.empty() || !source_.face_colors.empty()) append_color(color_of(use), colors);
    }
  }

 private:
  /// Without a face and a corner, for a vertex in no face.
  struct Use {
    Index vertex, face, corner;
  };

  static std::vector<Vec3> area_normals(const files::Outgoing& outgoing) {
    const files::Polygons& polygons = outgoing.source.polygons;
    std::vector<Vec3> sums(outgoing.source.vertex_count(), {0, 0, 0});
    Vec3 area{};
    files::for_each_corner(polygons, [&](Index face, Index corner) {
      if (corner == polygons.starts[face]) area = files::area_vector(outgoing.positions, polygons, face);
      sums[polygons.vertices[corner]] += area;
    });
    return sums;
  }

  std::vector<Use> split(Index vertex_count) {
    std::vector<Use> corners;
    files::for_each_corner(source_.polygons, [&](Index face, Index corner) {
      corners.push_back({source_.polygons.vertices[corner], face, corner});
    });
    const std::vector<Index> first = files::first_copies(source_.polygons.corner_count(), [&](Index corner) {
      const Use use = corners[corner];
      const files::Uv uv = uv_of(use);
      const files::Color color = color_of(use);
      return std::array<Vec3, 4>{{{1.0 * use.vertex, uv[0], uv[1]},
                                  normal_of(use),
                                  {color[0], color[1], color[2]},
                                  {color[3], 0, 0}}};
    });
    std::vector<Use> uses(vertex_count);
    for (Index vertex = 0; vertex < vertex_count; ++vertex) uses[vertex] = {vertex, -1, -1};
    for (const Use& use : corners) {
      if (first[use.corner] != use.corner) {
        vertex_at.push_back(vertex_at[first[use.corner]]);
      } else if (uses[use.vertex].corner < 0) {
        vertex_at.push_back(use.vertex);
        uses[use.vertex] = use;
      } else {
        vertex_at.push_back(static_cast<Index>(uses.size()));
        uses.push_back(use);
      }
    }
    return uses;
  }

  [[nodiscard]] Vec3 normal_of(Use use) const {
    if (normals_.empty()) return {0, 0, 0};
    const Index given = use.corner < 0 ? -1 : source_.normals.index(source_.polygons, use.face, use.corner);
    return first_direction({given < 0 ? Vec3{0, 0, 0} : normals_[given], own_normals_[use.vertex]});
  }

  [[nodiscard]] files::Uv uv_of(Use use) const {
    return source_.uvs.empty() || use.corner < 0 ? files::Uv{0, 0} : files::uv_at(source_, use.corner);
  }

  [[nodiscard]] files::Color color_of(Use use) const {
    if (!source_.vertex_colors.empty()) return source_.vertex_colors[use.vertex];
    return source_.face_colors.empty() || use.face < 0 ? files::Color{1, 1, 1, 1}
                                                       : source_.face_colors[use.face];
  }

  const Source& source_;
  std::vector<Vec3> normals_;
  /// For corners that have none.
  std::vector<Vec3> own_normals_;
};

}  // namespace flo::detail::gltf
