#pragma once

#include <string>

#include "flo/io/detail/format.hpp"
#include "flo/io/detail/ply/read.hpp"
#include "flo/io/detail/ply/read_arrays.hpp"
#include "flo/io/detail/ply/rewrite.hpp"
#include "flo/io/detail/ply/write.hpp"
#include "flo/io/detail/ply/write_arrays.hpp"

namespace flo::detail::files {

inline void write_ply_draft(const Sink& sink, const Draft& draft) {
  const auto write = [&](const Sink& to) {
    if (!draft.is_rewrite) return PlyWriter(draft.source, draft.positions).write(to);
    PlyRewriter(draft.source, draft.positions, draft.warnings).write(to);
  };
  if (draft.arrays.empty()) return write(sink);
  const std::string moved = collected(write);
  PlyArrayWriter(draft, moved).write(sink);
}

inline double estimate_ply_triangles(std::string_view start, double file_size) {
  return triangles_by_header(file_size, [&] {
    const PlyHeader header = read_ply_header(Scanner(start));
    return header.elements[header.face_element].count;
  });
}

inline void check_ply_header(std::string_view start, std::size_t file_size) {
  if (start.substr(0, start.size() / 2).find("\nend_header") == std::string_view::npos) return;
  check_ply_size(read_ply_header(Scanner(start)), file_size);
}

inline bool ply_rounds_to_float(const Source& source, const Coordinates& positions, bool is_rewrite) {
  return is_rewrite && rewrite_rounds(source, positions);
}

constexpr Format ply_format() {
  return {"ply",
          "PLY",
          read_ply,
          write_ply_draft,
          estimate_ply_triangles,
          check_ply_header,
          ply_rounds_to_float,
          ply_array_names,
          read_ply_array};
}

}  // namespace flo::detail::files
