#pragma once

#include "flo/io/detail/format.hpp"
#include "flo/io/detail/off/read.hpp"
#include "flo/io/detail/off/write.hpp"

namespace flo::detail::files {

inline void write_off_outgoing(const Sink& sink, const Outgoing& outgoing) {
  const bool edits = outgoing.is_rewrite && !outgoing.changes_appearance();
  if (outgoing.is_rewrite && !edits && outgoing.source.bytes.find('#') != std::string::npos)
    outgoing.warnings.emplace_back(
        "the comments were left out, as the colours or texture coordinates are new");
  (edits ? rewrite_off : write_off)(sink, outgoing.source, outgoing.positions, outgoing.warnings);
}

inline double estimate_off_triangles(std::string_view start, double file_size) {
  return triangles_by_header(file_size, [&] {
    Scanner text(start);
    return read_off_header(text).faces;
  });
}

inline void check_off_header(std::string_view start, std::size_t file_size) {
  constexpr int header_words = 5;
  Scanner text(start);
  Scanner ahead = text;
  for (int i = 0; i < header_words && ahead.more(); ++i) ahead.word();
  if (ahead.more()) check_off_size(text, read_off_header(text), file_size);
}

inline constexpr Format off_format = [] {
  return Format{"off", "OFF", read_off, write_off_outgoing, estimate_off_triangles, check_off_header};
}();

}  // namespace flo::detail::files
