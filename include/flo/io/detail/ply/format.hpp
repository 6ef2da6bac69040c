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
inline bool outgrows_strips(const Draft& draft) {
  const auto is_on_faces = [](const NamedArray& array) { return array.element != Element::vertex; };
  return draft.is_rewrite && std::any_of(draft.arrays.begin(), draft.arrays.end(), is_on_faces) &&
         read_ply_header(Scanner(draft.source.bytes)).has_strips;
}

inline void write_ply_draft(const Sink& sink, const Draft& draft) {
  if (outgrows_strips(draft)) {
    draft.warnings.emplace_back(
        "the strips became triangles, to hold the new arrays; comments and other elements were left out");
    ArrayChanges arrays = draft.arrays;
    for (const std::string& name : ply_array_names(draft.source, Element::vertex)) {
      if (!draft.changes(Element::vertex, name))
        arrays.push_back(read_ply_array(draft.source, Element::vertex, name).value());
    }
    return write_ply_draft(sink,
                           {draft.source, draft.positions, arrays, /*is_rewrite=*/false, draft.warnings});
  }
  const auto write = [&](const Sink& to) {
    if (!draft.is_rewrite) return PlyWriter(draft.source, draft.positions).write(to);
    PlyRewriter(draft.source, draft.positions, draft.warnings).write(to, draft.new_names);
  };
  if (draft.arrays.empty()) return write(sink);
  const std::string moved = collected(write);
  PlyArrayWriter(draft, moved).write(sink);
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
                write_ply_draft,
                estimate_ply_triangles,
                check_ply_header,
                ply_rounds_to_float,
                ply_array_names,
                read_ply_array,
                ply_links};
}();

}  // namespace flo::detail::files
