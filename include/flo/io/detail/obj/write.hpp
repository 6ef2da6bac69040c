#pragma once

#include <vector>

#include "flo/io/detail/conversion.hpp"
#include "flo/io/detail/output.hpp"
#include "flo/io/detail/scanner.hpp"

namespace flo::detail::files {

inline void rewrite_obj(const Sink& sink, const Source& source, const Coordinates& positions,
                        Warnings& warnings) {
  const std::vector<Vec3> normals = updated_normals(source, source.normals, positions, warnings);
  const Scanner file(source.bytes);
  write_edited(sink, source, 0, [&](const Block& block, Splicer& splicer) {
    Index vertex = block.first;
    Index normal = block.first_normal;
    const auto is_done = [&] {
      return vertex == positions.rows() && normal == static_cast<Index>(normals.size());
    };
    for (Scanner text = file.part(block.begin, block.end); !is_done() && text.more(); text.skip_line()) {
      const std::string_view keyword = text.word();
      if (keyword == "v") {
        splicer.update(text, point(source.positions, vertex), point(positions, vertex));
        ++vertex;
      } else if (keyword == "vn") {
        splicer.update(text, source.normals.values[normal], normals[normal]);
        ++normal;
      }
    }
  });
}

inline void write_obj_color(const Source& source, Index vertex, Buffer& out) {
  if (source.vertex_colors.empty()) return;
  const Color& color = source.vertex_colors[vertex];
  out.spaced(color[0], color[1], color[2]);
}

inline void write_obj_face(const Source& source, Index face, Buffer& out) {
  const Polygons& polygons = source.polygons;
  out.text("f");
  for (Index corner = polygons.starts[face]; corner < polygons.starts[face + 1]; ++corner) {
    const Index uv = source.uvs.empty() ? -1 : source.uvs.index(polygons, face, corner);
    const Index normal = source.normals.empty() ? -1 : source.normals.index(polygons, face, corner);
    out.spaced(polygons.vertices[corner] + 1);
    if (uv >= 0) out.text("/").number(uv + 1);
    if (normal >= 0) out.text(uv >= 0 ? "/" : "//").number(normal + 1);
  }
  out.text("\n");
}

inline void write_obj(const Sink& sink, const Source& source, const Coordinates& positions,
                      Warnings& warnings) {
  if (!source.space.empty()) sink("# " + source.space + '\n');
  write_rows(sink, positions.rows(), [&](Index vertex, Buffer& out) {
    out.text("v").spaced(positions(vertex, 0), positions(vertex, 1), positions(vertex, 2));
    write_obj_color(source, vertex, out);
    out.text("\n");
  });
  const std::vector<Uv>& uvs = source.uvs.values;
  write_rows(sink, uvs.size(),
             [&](Index i, Buffer& out) { out.text("vt").spaced(uvs[i][0], uvs[i][1]).text("\n"); });
  const std::vector<Vec3> normals = finite_normals(source, positions, warnings);
  write_rows(sink, normals.size(), [&](Index i, Buffer& out) {
    out.text("vn").spaced(normals[i].x, normals[i].y, normals[i].z).text("\n");
  });
  write_rows(sink, source.polygons.count(),
             [&](Index face, Buffer& out) { write_obj_face(source, face, out); });
}

}  // namespace flo::detail::files
