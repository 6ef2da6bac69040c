#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "flo/io/detail/normals.hpp"
#include "flo/io/detail/scanner.hpp"
#include "flo/io/detail/stl/weld.hpp"

namespace flo::detail::files {

inline constexpr std::size_t stl_title_bytes = 80;
inline constexpr std::size_t stl_header_bytes = 84;
inline constexpr std::size_t stl_vector_bytes = 12;
inline constexpr std::size_t stl_facet_bytes = 50;

inline std::size_t stl_facet_offset(std::size_t facet) { return stl_header_bytes + stl_facet_bytes * facet; }

/// Binary files may start with "solid" too. But any count within the limit has a top byte that text has not.
inline bool is_binary_stl(std::string_view bytes) {
  const std::string_view header = bytes.substr(0, stl_header_bytes);
  const bool is_utf16 = header.substr(0, 4) == std::string_view("\xff\xfes\0", 4) ||
                        header.substr(0, 4) == std::string_view("\xfe\xff\0s", 4);
  return !is_utf16 && std::any_of(header.begin(), header.end(),
                                  [](char c) { return static_cast<unsigned char>(c) < '\t'; });
}

inline Index read_stl_facet_count(std::string_view start, std::size_t file_size) {
  if (start.size() < stl_header_bytes) throw InputError("the file ends within its header; it is cut short");
  const auto count = load<std::uint32_t>(start.data() + stl_title_bytes);
  if (stl_facet_offset(count) > file_size) {
    throw InputError("the header claims " + counted(count, "facet", "facets") +
                     ", but the file ends in facet " +
                     std::to_string((file_size - stl_header_bytes) / stl_facet_bytes) +
                     "; it is cut short, or is not an STL");
  }
  check_limit(count, max_triangles, "facets");
  return static_cast<Index>(count);
}

inline void read_binary_stl(Source& source) {
  const Index facets = read_stl_facet_count(source.bytes, source.bytes.size());
  if (source.bytes.size() >= stl_facet_offset(facets + 1)) {
    source.warnings.emplace_back("there is more after the last facet; check the header's count");
  }
  const auto corner_at = [&](Index corner) {
    const char* at = source.bytes.data() + stl_facet_offset(corner / 3) + stl_vector_bytes * (1 + corner % 3);
    return Vec3{load<float>(at), load<float>(at + sizeof(float)), load<float>(at + 2 * sizeof(float))};
  };
  for (Index facet = 0; facet < facets; ++facet) {
    if (!is_finite(corner_at(3 * facet) + corner_at(3 * facet + 1) + corner_at(3 * facet + 2))) {
      throw InputError("facet " + std::to_string(facet) +
                       ": a coordinate is not a finite number; mend or remove it");
    }
    source.add_row(facet, stl_facet_offset(facet), stl_facet_offset(facet + 1));
  }
  weld(source, facets, corner_at);
}

inline bool take_stl_word(Scanner& text, std::string_view keyword) {
  text.more();
  Scanner ahead = text;
  if (!is_keyword(ahead.word(), keyword)) return false;
  text = ahead;
  return true;
}

inline void expect_stl_word(Scanner& text, const char* keyword) {
  if (!take_stl_word(text, keyword)) text.fail_expecting(quote(keyword));
}

/// Moves into the next facet, across the ends and starts of solids. False after the last "endsolid".
inline bool enter_stl_facet(Scanner& text) {
  while (!take_stl_word(text, "facet")) {
    if (!take_stl_word(text, "endsolid")) text.fail_expecting("\"facet\" or \"endsolid\"");
    text.skip_raw_line();
    if (!text.more()) return false;
    expect_stl_word(text, "solid");
    text.skip_raw_line();
  }
  return true;
}

/// Passes the rest of a facet. on_normal() and on_corner(k) must each pass three words.
template <class OnNormal, class OnCorner>
void walk_stl_facet(Scanner& text, const OnNormal& on_normal, const OnCorner& on_corner) {
  if (take_stl_word(text, "normal")) on_normal();
  expect_stl_word(text, "outer");
  expect_stl_word(text, "loop");
  for (int k = 0; k < 3; ++k) {
    expect_stl_word(text, "vertex");
    on_corner(k);
  }
  expect_stl_word(text, "endloop");
  expect_stl_word(text, "endfacet");
}

inline void read_text_stl(Source& source) {
  Scanner text(source.bytes);
  expect_stl_word(text, "solid");
  text.skip_raw_line();
  std::vector<Vec3> corners;
  // The corners decide the normal, and exporters write all kinds of NaN for it on flat facets.
  const auto pass_normal = [&] {
    for (int k = 0; k < 3; ++k) {
      if (text.word().empty()) text.fail_expecting("a number");
    }
  };
  Index facets = 0;
  for (std::size_t begin = text.offset(); enter_stl_facet(text); begin = text.offset()) {
    check_limit(facets + 1, max_triangles, "facets");
    walk_stl_facet(text, pass_normal, [&](int /*k*/) {
      corners.push_back({text.number(), text.number(), text.number()});
    });
    source.add_row(facets++, begin, text.offset());
  }
  weld(source, facets, [&](Index corner) { return corners[corner]; });
}

}  // namespace flo::detail::files
