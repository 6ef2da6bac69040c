#pragma once

#include <vector>

#include "flo/io/detail/conversion.hpp"
#include "flo/io/detail/output.hpp"
#include "flo/io/detail/scanner.hpp"

namespace flo::detail::files {

inline void rewrite_off(const Sink& sink, const Source& source, const Coordinates& positions,
                        Warnings& warnings) {
  const std::vector<Vec3> normals = updated_normals(source, source.normals, positions, warnings);
  const Scanner file(source.bytes);
  write_edited(sink, source, 0, [&](const Block& block, Splicer& splicer) {
    Scanner text = file.part(block.begin, block.end);
    for (Index vertex = block.first; text.more(); ++vertex, text.skip_line()) {
      splicer.update(text, point(source.positions, vertex), point(positions, vertex));
      if (!normals.empty()) splicer.update(text, source.normals.values[vertex], normals[vertex]);
    }
  });
}

inline void write_off_color(const std::vector<Color>& colors, Index row, Buffer& out) {
  if (colors.empty()) return;
  for (const float channel : colors[row]) out.spaced(color_byte(channel));
}

inline void write_off(const Sink& sink, const Source& source, const Coordinates& positions,
                      Warnings& warnings) {
  const Polygons& polygons = source.polygons;
  const std::vector<Vec3> normals = vertex_normals(source, positions);
  const std::vector<Uv> uvs = vertex_uvs(source);
  warn_of_loss(uvs.empty() && !source.uvs.empty(), "OFF", "texture coordinates with seams", warnings);
  Buffer header;
  header.text(uvs.empty() ? "" : "ST").text(source.vertex_colors.empty() ? "" : "C");
  header.text(normals.empty() ? "" : "N").text("OFF\n");
  if (!source.space.empty()) header.text("# " + source.space + '\n');
  sink(header.number(positions.rows()).spaced(polygons.count(), 0).text("\n").bytes());
  write_rows(sink, positions.rows(), [&](Index vertex, Buffer& out) {
    out.number(positions(vertex, 0)).spaced(positions(vertex, 1), positions(vertex, 2));
    if (!normals.empty()) out.spaced(normals[vertex].x, normals[vertex].y, normals[vertex].z);
    write_off_color(source.vertex_colors, vertex, out);
    if (!uvs.empty()) out.spaced(uvs[vertex][0], uvs[vertex][1]);
    out.text("\n");
  });
  write_rows(sink, polygons.count(), [&](Index face, Buffer& out) {
    out.number(polygons.size(face));
    for (Index corner = polygons.starts[face]; corner < polygons.starts[face + 1]; ++corner) {
      out.spaced(polygons.vertices[corner]);
    }
    write_off_color(source.face_colors, face, out);
    out.text("\n");
  });
}

}  // namespace flo::detail::files
