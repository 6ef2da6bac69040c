#pragma once

#include "flo/io/detail/format.hpp"
#include "flo/io/detail/stl/read.hpp"
#include "flo/io/detail/stl/write.hpp"

namespace flo::detail::files {

inline void read_stl(Source& source) {
  (is_binary_stl(source.bytes) ? read_binary_stl : read_text_stl)(source);
}

inline bool writes_binary_stl(const Source& source, const Coordinates& /*positions*/, bool is_rewrite) {
  return !is_rewrite || is_binary_stl(source.bytes);
}

inline void write_stl_outgoing(const Sink& sink, const Outgoing& outgoing) {
  const Source& source = outgoing.source;
  if (writes_binary_stl(source, outgoing.positions, outgoing.is_rewrite)) {
    (outgoing.is_rewrite ? rewrite_binary_stl : write_stl)(sink, source, outgoing.positions,
                                                           outgoing.warnings);
  } else {
    rewrite_text_stl(sink, source, outgoing.positions);
  }
  warn_of_loss(!source.uvs.empty(), "STL", "texture coordinates", outgoing.warnings);
  warn_of_loss(!source.vertex_colors.empty() || !source.face_colors.empty(), "STL", "colours",
               outgoing.warnings);
}

inline double estimate_stl_triangles(std::string_view start, double file_size) {
  return file_size / (is_binary_stl(start) ? stl_facet_bytes : 220);
}

inline void check_stl_header(std::string_view start, std::size_t file_size) {
  if (is_binary_stl(start)) read_stl_facet_count(start, file_size);
}

inline constexpr Format stl_format = [] {
  Format format{"stl",
                "STL",
                read_stl,
                write_stl_outgoing,
                estimate_stl_triangles,
                check_stl_header,
                writes_binary_stl};
  format.is_binary = is_binary_stl;
  return format;
}();

}  // namespace flo::detail::files
