#pragma once

#include <string>

#include "flo/io/detail/format.hpp"
#include "flo/io/detail/ply/read.hpp"
#include "flo/io/detail/ply/read_arrays.hpp"
#include "flo/io/detail/ply/rewrite.hpp"
#include "flo/io/detail/ply/write.hpp"
#include "flo/io/detail/ply/write_arrays.hpp"

namespace flo::detail::files {

/// A strip has no row for each triangle, so arrays on faces or corners need a new file.
inline bool outgrows_strips(const Outgoing& outgoing) {
  const auto is_on_faces = [](const NamedArray& array) { return array.element != Element::vertex; };
  return outgoing.is_rewrite && std::any_of(outgoing.arrays.begin(), outgoing.arrays.end(), is_on_faces) &&
         read_ply_header(Scanner(outgoing.source.bytes)).has_strips;
}

inline void write_ply_outgoing(const Sink& sink, const Outgoing& outgoing) {
  if (outgrows_strips(outgoing)) {
    outgoing.warnings.emplace_back(
        "the strips became triangles, to hold the new arrays; comments and other elements were left out");
    ArrayChanges arrays = outgoing.arrays;
    for (const std::string& name : ply_array_names(outgoing.source, Element::vertex)) {
      if (!outgoing.changes(Element::vertex, name))
        arrays.push_back(read_ply_array(outgoing.source, Element::vertex, name).value());
    }
    return write_ply_outgoing(
        sink, {outgoing.source, outgoing.positions, arrays, /*is_rewrite=*/false, outgoing.warnings});
  }
  const auto write = [&](const Sink& to) {
    if (!outgoing.is_rewrite) return PlyWriter(outgoing.source, outgoing.positions).write(to);
    PlyRewriter(outgoing.source, outgoing.positions, outgoing.warnings).write(to, outgoing.new_names);
  };
  if (outgoing.arrays.empty()) return write(sink);
  const std::string moved = collected(write);
  PlyArrayWriter(outgoing, moved).write(sink);
}

inline double estimate_ply_triangles(std::string_view start, double file_size) {
  return triangles_by_header(file_size, [&] {
    const PlyHeader header = read_ply_header(Scanner(start));
    return header.has_strips ? 2 * header.elements[header.vertex_element].count
                             : header.elements[header.face_element].count;
  });
}

inline void check_ply_header(std::string_view start, std::size_t file_size) {
  if (start.substr(0, start.size() / 2).find("\nend_header") == std::string_view::npos) return;
  check_ply_size(read_ply_header(Scanner(start)), file_size);
}

inline bool ply_rounds_to_float(const Source& source, const Coordinates& positions, bool is_rewrite) {
  return is_rewrite && rewrite_rounds(source, positions);
}

inline std::vector<Link> ply_links(const Source& source, Warnings& warnings) {
  std::vector<Link> links;
  for (const std::string_view name : statements::ply_texture_names(source.bytes))
    add_link(links, source, source.path, name, Content::image, warnings);
  return links;
}

inline constexpr Format ply_format = [] {
  return Format{"ply",
                "PLY",
                read_ply,
                write_ply_outgoing,
                estimate_ply_triangles,
                check_ply_header,
                ply_rounds_to_float,
                ply_array_names,
                read_ply_array,
                ply_links};
}();

}  // namespace flo::detail::files
