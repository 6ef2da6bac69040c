#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "flo/io/detail/obj/read_block.hpp"
#include "flo/io/detail/obj/zbrush.hpp"
#include "flo/io/detail/parallel.hpp"

namespace flo::detail::files {

/// Cuts the file into blocks, numbers their statements, and makes room for them.
inline std::vector<ObjCounts> survey_obj(Source& source, const Scanner& file) {
  constexpr std::size_t block_bytes = 1U << 18U;
  const std::size_t size = file.offset() + file.remaining();
  for (std::size_t begin = file.offset(); begin < size; begin = source.blocks.back().end) {
    Scanner rest = file.part(std::min(size, begin + block_bytes), size);
    rest.skip_to_statement();
    source.blocks.push_back({begin, rest.offset()});
  }
  std::vector<ObjCounts> counts(source.blocks.size());
  in_parallel(counts.size(), [&](std::size_t i) {
    counts[i] = count_obj_statements(file.part(source.blocks[i].begin, source.blocks[i].end));
  });
  ObjCounts total;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    source.blocks[i].first = static_cast<Index>(total.vertices);
    source.blocks[i].first_uv = static_cast<Index>(total.uvs);
    source.blocks[i].first_normal = static_cast<Index>(total.normals);
    total = {total.vertices + counts[i].vertices, total.uvs + counts[i].uvs,
             total.normals + counts[i].normals, total.faces + counts[i].faces};
  }
  check_limit(total.vertices, max_vertices, "vertices");
  check_limit(total.faces, max_triangles, "faces");
  check_limit(std::max(total.uvs, total.normals), 3 * max_triangles, "normals or texture coordinates");
  source.positions.resize(total.vertices, 3);
  source.uvs = {Element::corner, std::vector<Uv>(total.uvs), {}};
  source.normals = {Element::corner, std::vector<Vec3>(total.normals), {}};
  return counts;
}

inline void join_obj_parts(Source& source, std::vector<ObjPart>& parts) {
  std::int64_t faces = 0;
  std::int64_t corners = 0;
  for (const ObjPart& part : parts) {
    faces += part.polygons.count();
    corners += part.polygons.corner_count();
  }
  check_limit(corners - 2 * faces, max_triangles, "triangles");
  Polygons& polygons = source.polygons;
  polygons.starts.reserve(faces + 1);
  polygons.vertices.reserve(corners);
  const auto append = [](auto& all, const auto& more) { all.insert(all.end(), more.begin(), more.end()); };
  TextColors colors;
  Flaws flaws;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const ObjPart part = std::move(parts[i]);
    for (Index face = 1; face <= part.polygons.count(); ++face) {
      polygons.starts.push_back(polygons.corner_count() + part.polygons.starts[face]);
    }
    append(polygons.vertices, part.polygons.vertices);
    append(source.uvs.of_corner, part.corner_uvs);
    append(source.normals.of_corner, part.corner_normals);
    colors.append(source.blocks[i].first, part.colors);
    flaws.add(part.flaws);
  }
  source.vertex_colors = colors.on_one_scale();
  flaws.report(source);
}

inline void read_obj(Source& source) {
  const Scanner file(source.bytes);
  const std::vector<ObjCounts> counts = survey_obj(source, file);
  std::vector<ObjPart> parts(counts.size());
  in_parallel(parts.size(), [&](std::size_t i) {
    parts[i] = ObjBlockReader(source, file, source.blocks[i]).read(counts[i].faces);
  });
  join_obj_parts(source, parts);
  read_polypaint(source);
  warn_of_closing_nuls(source);
  bind_to_vertices_if_possible(source, source.normals);
  const std::vector<Index>& uvs = source.uvs.of_corner;
  if (std::all_of(uvs.begin(), uvs.end(), [](Index uv) { return uv < 0; })) source.uvs = {};
}

}  // namespace flo::detail::files
