#pragma once

#include <cmath>
#include <cstdint>
#include <string>

#include "flo/io/detail/text_colors.hpp"

namespace flo::detail::files {

struct OffHeader {
  bool has_uvs = false;
  bool has_normals = false;
  std::int64_t vertices = 0;
  std::int64_t faces = 0;
};

/// The keyword is optional, and the first count may touch it.
inline void read_off_keyword(Scanner& text, OffHeader& header) {
  const std::string_view word = Scanner(text).word();
  if (!word.empty() && word[0] >= '0' && word[0] <= '9' &&
      word.find_first_of("oO") == std::string_view::npos) {
    return;
  }
  std::size_t length = 0;
  const auto take = [&](std::string_view part) {
    const bool found = is_keyword(word.substr(length, part.size()), part);
    if (found) length += part.size();
    return found;
  };
  header.has_uvs = take("ST");
  take("C");
  header.has_normals = word.substr(length, 4) != "nOFF" && take("N");
  take("C");
  const bool has_dimension = word.substr(length, 4) == "nOFF" && take("n");
  if (!take("OFF")) {
    text.fail_expecting("OFF, COFF, NOFF or STOFF, for a mesh in three dimensions");
  }
  for (const char c : word.substr(0, length)) text.take(c);
  if (is_keyword(Scanner(text).word(), "BINARY")) text.fail("binary OFF is not supported; save it as text");
  if (!has_dimension) return;
  text.more();
  if (text.integer() != 3)
    text.fail("expected OFF in three dimensions, but this has " + std::string(text.last()));
}

/// The number of edges is of no use, and is often left out. On a line of its own, it is the only word there.
inline void pass_off_edge_count(Scanner& text) {
  Scanner ahead = text;
  if (!text.more_on_line() && ahead.more()) {
    ahead.word();
    if (!ahead.more_on_line()) text.more();
  }
  if (text.more_on_line()) text.number();
}

inline OffHeader read_off_header(Scanner& text) {
  OffHeader header;
  text.more();
  read_off_keyword(text, header);
  text.more();
  header.vertices = text.count();
  text.more();
  header.faces = text.count();
  pass_off_edge_count(text);
  check_limit(header.vertices, max_vertices, "vertices");
  check_limit(header.faces, max_triangles, "faces");
  return header;
}

inline void check_off_size(const Scanner& text, const OffHeader& header, std::size_t file_size) {
  const std::size_t left = file_size - text.offset();
  // Each number takes a digit and a separator at least.
  if (static_cast<std::size_t>(6 * header.vertices + 8 * header.faces) > left) {
    text.fail("the header claims " + counted(header.vertices, "vertex", "vertices") + " and " +
              counted(header.faces, "face", "faces") + ", but only " + std::to_string(left) +
              " bytes follow; the file is cut short, or its counts are wrong");
  }
}

/// Reads the rest of the line: a colour if it has three or four numbers, and then `uv` if that is wanted.
inline void read_off_extras(Scanner& text, Index row, TextColors& colors, Uv* uv, Flaws& flaws) {
  Extras extras;
  while (text.more_on_line()) {
    if (extras.count == extras.values.size()) text.fail_expecting("the end of the line");
    extras.read_one(text);
  }
  if (uv != nullptr) {
    const bool is_given = extras.count >= 2;
    extras.count -= is_given ? 2 : 0;
    for (int k = 0; k < 2; ++k) (*uv)[k] = flaws.uv(text, is_given ? extras.values[extras.count + k] : NAN);
  }
  if (extras.count == 3 || extras.count == 4) {
    colors.set(row, extras, text, flaws);
  } else if (extras.count > 0 && std::isnan(extras.values[0])) {
    flaws.note(text, "the rest of the line is no colour, and is ignored");
  }
}

inline void start_off_row(Scanner& text, const char* kind, std::int64_t row, std::int64_t count) {
  if (text.more()) return;
  text.fail("the file ends after " + std::to_string(row) + " of its " + std::to_string(count) + ' ' + kind +
            "; it is cut short, or its counts are wrong");
}

inline void read_off_vertices(Source& source, Scanner& text, const OffHeader& header, Flaws& flaws) {
  TextColors colors;
  source.positions.resize(header.vertices, 3);
  if (header.has_uvs) source.uvs.values.resize(header.vertices);
  for (Index vertex = 0; vertex < header.vertices; ++vertex) {
    start_off_row(text, "vertices", vertex, header.vertices);
    const std::size_t begin = text.offset();
    for (int k = 0; k < 3; ++k) source.positions(vertex, k) = text.number();
    if (header.has_normals) source.normals.values.push_back(flaws.normal(text));
    read_off_extras(text, vertex, colors, header.has_uvs ? &source.uvs.values[vertex] : nullptr, flaws);
    source.add_row(vertex, begin, text.offset());
  }
  source.vertex_colors = colors.on_one_scale();
}

inline void read_off_faces(Source& source, Scanner& text, const OffHeader& header, Flaws& flaws) {
  TextColors colors;
  Polygons& polygons = source.polygons;
  polygons.starts.reserve(header.faces + 1);
  polygons.vertices.reserve(3 * header.faces);
  for (Index face = 0; face < header.faces; ++face) {
    start_off_row(text, "faces", face, header.faces);
    const std::int64_t size = text.count();
    if (size < 3) text.fail(too_few_corners(size));
    if (size > max_triangles) text.fail("a face of " + std::to_string(size) + " corners is past the limit");
    check_room_for_face(polygons, size);
    for (std::int64_t k = 0; k < size; ++k) {
      const std::int64_t vertex = text.integer();
      if (vertex < 0 || vertex >= header.vertices) {
        text.fail(index_out_of_range(std::to_string(vertex), source.vertex_count()));
      }
      polygons.vertices.push_back(static_cast<Index>(vertex));
    }
    polygons.starts.push_back(polygons.corner_count());
    read_off_extras(text, face, colors, nullptr, flaws);
  }
  source.face_colors = colors.on_one_scale();
}

inline void read_off(Source& source) {
  Scanner text(source.bytes);
  const OffHeader header = read_off_header(text);
  check_off_size(text, header, source.bytes.size());
  Flaws flaws;
  read_off_vertices(source, text, header, flaws);
  read_off_faces(source, text, header, flaws);
  flaws.report(source);
  warn_of_closing_nuls(source);
  if (text.more())
    source.warnings.emplace_back("there is more after the last face; check the header's counts");
}

}  // namespace flo::detail::files
