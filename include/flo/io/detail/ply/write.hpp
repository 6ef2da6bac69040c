#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "flo/io/detail/conversion.hpp"
#include "flo/io/detail/output.hpp"

namespace flo::detail::files {

/// Writes any mesh as a binary little-endian PLY, with double coordinates.
class PlyWriter {
 public:
  PlyWriter(const Source& source, const Coordinates& positions)
      : source_(source),
        positions_(positions),
        normals_(vertex_normals(source, positions)),
        uvs_(vertex_uvs(source)),
        has_corner_uvs_(uvs_.empty() && !source.uvs.empty()) {
    const Index most_corners = has_corner_uvs_ ? UINT8_MAX / 2 : UINT8_MAX;
    for (Index face = 0; face < source.polygons.count(); ++face) {
      if (source.polygons.size(face) > most_corners) has_long_lists_ = true;
    }
  }

  void write(const Sink& sink) const {
    sink(header());
    write_rows(sink, positions_.rows(), [&](Index vertex, Buffer& out) { write_vertex(vertex, out); });
    write_rows(sink, source_.polygons.count(), [&](Index face, Buffer& out) { write_face(face, out); });
  }

 private:
  [[nodiscard]] std::string header() const {
    const char* color =
        "property uchar red\nproperty uchar green\nproperty uchar blue\nproperty uchar alpha\n";
    const std::string list = has_long_lists_ ? "property list int " : "property list uchar ";
    std::string text = "ply\nformat binary_little_endian 1.0\n" +
                       (source_.space.empty() ? "" : "comment " + source_.space + '\n') + "element vertex " +
                       std::to_string(positions_.rows()) +
                       "\nproperty double x\nproperty double y\nproperty double z\n";
    if (!normals_.empty()) text += "property float nx\nproperty float ny\nproperty float nz\n";
    if (!uvs_.empty()) text += "property double s\nproperty double t\n";
    if (!source_.vertex_colors.empty()) text += color;
    text += "element face " + std::to_string(source_.polygons.count()) + '\n' + list + "int vertex_indices\n";
    // Programs that know this list, such as MeshLab, expect floats in it.
    if (has_corner_uvs_) text += list + "float texcoord\n";
    if (!source_.face_colors.empty()) text += color;
    return text + "end_header\n";
  }

  static void write_float(double value, Buffer& out) {
    constexpr double largest = std::numeric_limits<float>::max();
    out.binary(static_cast<float>(std::clamp(value, -largest, largest)));
  }

  static void write_color(const std::vector<Color>& colors, Index row, Buffer& out) {
    if (colors.empty()) return;
    for (const float channel : colors[row]) out.binary(color_byte(channel));
  }

  void write_list_size(Index size, Buffer& out) const {
    if (has_long_lists_) {
      out.binary(size);
    } else {
      out.binary(static_cast<std::uint8_t>(size));
    }
  }

  void write_vertex(Index vertex, Buffer& out) const {
    for (int k = 0; k < 3; ++k) out.binary(positions_(vertex, k));
    if (!normals_.empty()) {
      for (const double value : components(normals_[vertex])) write_float(value, out);
    }
    if (!uvs_.empty()) out.binary(uvs_[vertex][0]).binary(uvs_[vertex][1]);
    write_color(source_.vertex_colors, vertex, out);
  }

  void write_face(Index face, Buffer& out) const {
    const Polygons& polygons = source_.polygons;
    const Index begin = polygons.starts[face];
    const Index end = polygons.starts[face + 1];
    write_list_size(end - begin, out);
    for (Index corner = begin; corner < end; ++corner) out.binary(polygons.vertices[corner]);
    if (has_corner_uvs_) {
      write_list_size(2 * (end - begin), out);
      for (Index corner = begin; corner < end; ++corner) {
        for (const double value : uv_at(source_, corner)) write_float(value, out);
      }
    }
    write_color(source_.face_colors, face, out);
  }

  const Source& source_;
  const Coordinates& positions_;
  std::vector<Vec3> normals_;
  std::vector<Uv> uvs_;
  bool has_corner_uvs_;
  bool has_long_lists_ = false;
};

}  // namespace flo::detail::files
