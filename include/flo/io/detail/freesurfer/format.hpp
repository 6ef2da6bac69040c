#pragma once

// FreeSurfer's surfaces: a mark, a line of text, the counts, floats, the faces, and then tagged records.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "flo/io/detail/format.hpp"
#include "flo/io/detail/freesurfer/names.hpp"
#include "flo/io/detail/freesurfer/volume_geometry.hpp"

namespace flo::detail::files {

/// A surface of quads has its integers in three bytes.
inline Index three_bytes(const char* bytes) {
  return static_cast<Index>(load<std::uint16_t>(bytes, ByteOrder::big) << 8U |
                            static_cast<unsigned char>(bytes[2]));
}

struct FreeSurferHeader {
  bool has_quads;
  Index vertices;
  Index faces;
  Cursor cursor;
};

inline FreeSurferHeader read_freesurfer_header(std::string_view bytes) {
  if (starts_with(bytes, freesurfer_values))
    throw InputError("the file has values for the vertices of a surface, and no surface");
  if (starts_with(bytes, freesurfer_quads)) {
    Cursor cursor(bytes, 3);
    const char* counts = cursor.take(6, "the counts").data();
    return {true, three_bytes(counts), three_bytes(counts + 3), cursor};
  }
  if (!starts_with(bytes, freesurfer_triangles))
    throw InputError("the file is no FreeSurfer surface: it starts with " + quote(bytes.substr(0, 3)));
  const std::size_t line_end = std::min(bytes.find('\n'), bytes.size());
  Cursor cursor(bytes, line_end + (bytes.substr(line_end, 2) == "\n\n" ? 2 : 1));
  const Index vertices = cursor.count("vertices");
  const Index faces = cursor.count("triangles", max_triangles);
  return {false, vertices, faces, cursor};
}

inline void read_freesurfer(Source& source) {
  auto [has_quads, vertices, faces, cursor] = read_freesurfer_header(source.bytes);
  const std::size_t begin = cursor.offset();
  const char* floats =
      cursor.take(std::uint64_t{12} * vertices, "its " + counted(vertices, "vertex", "vertices")).data();
  source.blocks.push_back({begin, cursor.offset()});
  const char* corners =
      cursor.take(std::uint64_t{12} * faces, "its " + counted(faces, "face", "faces")).data();
  source.positions.resize(vertices, 3);
  for (Eigen::Index k = 0; k < source.positions.size(); ++k) {
    if (!std::isfinite(source.positions.data()[k] = load<float>(floats + 4 * k, ByteOrder::big)))
      throw InputError("vertex " + std::to_string(k / 3) + " has a coordinate that is not finite");
  }
  const Index sides = has_quads ? 4 : 3;
  source.polygons.vertices.resize(std::size_t{1} * sides * faces);
  for (std::size_t k = 0; k < source.polygons.vertices.size(); ++k) {
    const Index vertex =
        has_quads ? three_bytes(corners + 3 * k) : load<Index>(corners + 4 * k, ByteOrder::big);
    if (vertex < 0 || vertex >= vertices)
      throw InputError("face " + std::to_string(k / sides) + ": " +
                       index_out_of_range(std::to_string(vertex), vertices));
    source.polygons.vertices[k] = vertex;
  }
  for (Index face = 1; face <= faces; ++face) source.polygons.starts.push_back(sides * face);
  source.metadata = read_volume_geometry(cursor.rest());
  const std::string hemisphere = hemisphere_named_in(source.name);
  if (!hemisphere.empty()) source.metadata[hemisphere_key] = hemisphere;
}

/// What the formats of brains have in common: they hold only triangles and floats.
inline void check_for_brain_format(const std::string& format, const Outgoing& outgoing) {
  const Source& source = outgoing.source;
  if (!fits_float(outgoing.positions.cwiseAbs().maxCoeff()))
    throw InputError("not written, because a coordinate is too large for " + format + "'s single precision");
  warn_of_crushing(format, count_crushed(source, outgoing.positions), outgoing.warnings);
  warn_of_loss(!source.uvs.empty(), format, "texture coordinates", outgoing.warnings);
  warn_of_loss(!source.vertex_colors.empty() || !source.face_colors.empty(), format, "colours",
               outgoing.warnings);
  warn_of_loss(!outgoing.is_rewrite && !source.polygons.all_triangles(), format,
               "faces of more than three corners", outgoing.warnings);
}

inline void write_freesurfer(const Sink& sink, const Outgoing& outgoing) {
  check_for_brain_format("FreeSurfer", outgoing);
  const Source& source = outgoing.source;
  const std::string_view old = source.bytes;
  const Index triangles = source.polygons.triangle_count();
  Buffer out;
  if (outgoing.is_rewrite) {
    out.text(old.substr(0, source.blocks[0].begin));
  } else {
    out.text(freesurfer_triangles).text("created by flo\n\n");
    out.binary(static_cast<Index>(outgoing.positions.rows()), ByteOrder::big)
        .binary(triangles, ByteOrder::big);
  }
  for (Eigen::Index k = 0; k < outgoing.positions.size(); ++k)
    out.binary(static_cast<float>(outgoing.positions.data()[k]), ByteOrder::big);
  if (outgoing.is_rewrite) {
    out.text(old.substr(source.blocks[0].end));
  } else {
    for (Index corner = 0; corner < 3 * triangles; ++corner)
      out.binary(source.vertex(corner / 3, corner % 3), ByteOrder::big);
    out.text(volume_geometry_bytes(source.metadata));
    warn_of_loss(source.metadata.count(transform_key(0)) > 0 && !has_volume_geometry(source.metadata),
                 "FreeSurfer", "matrices to other spaces", outgoing.warnings);
  }
  sink(out.bytes());
}

inline bool always_rounds(const Source& /*source*/, const Coordinates& /*positions*/, bool /*is_rewrite*/) {
  return true;
}

inline double estimate_freesurfer_triangles(std::string_view /*start*/, double file_size) {
  return file_size / 18;
}

inline void check_freesurfer_header(std::string_view start, std::size_t /*file_size*/) {
  if (starts_with(start, freesurfer_triangles) && start.find('\n') < start.size() / 2)
    read_freesurfer_header(start);
}

inline constexpr Format freesurfer_format = [] {
  Format format{"surf",
                "FreeSurfer",
                read_freesurfer,
                write_freesurfer,
                estimate_freesurfer_triangles,
                check_freesurfer_header,
                always_rounds};
  format.is_for_brains = true;
  return format;
}();

}  // namespace flo::detail::files
