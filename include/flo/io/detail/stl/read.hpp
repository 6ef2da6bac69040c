#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "flo/io/detail/flaws.hpp"
#include "flo/io/detail/normals.hpp"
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
  const bool is_wide_text = is_utf16(header) && lower(static_cast<char>(header[2] | header[3])) == 's';
  return !is_wide_text && std::any_of(header.begin(), header.end(),
                                      [](char c) { return static_cast<unsigned char>(c) < '\t'; });
}

/// Programs that write to a pipe cannot go back for the count, and leave it at 0 or at -1.
inline Index read_stl_facet_count(std::string_view start, std::size_t file_size) {
  if (start.size() < stl_header_bytes) throw InputError("the file ends within its header; it is cut short");
  std::size_t count = load<std::uint32_t>(start.data() + stl_title_bytes);
  const std::size_t room = (file_size - stl_header_bytes) / stl_facet_bytes;
  if (stl_facet_offset(room) == file_size && (count == 0 || count == UINT32_MAX)) count = room;
  if (count == 0 && room > 0)
    throw InputError("the header counts no facets, and the file ends in facet " + std::to_string(room) +
                     "; it is cut short");
  if (stl_facet_offset(count) > file_size) {
    throw InputError("the header claims " + counted(static_cast<std::int64_t>(count), "facet", "facets") +
                     ", but the file ends in facet " + std::to_string(room) +
                     "; it is cut short, or is not an STL");
  }
  check_limit(static_cast<std::int64_t>(count), max_triangles, "facets");
  return static_cast<Index>(count);
}

inline Vec3 stl_corner(std::string_view bytes, std::size_t corner) {
  const char* at = bytes.data() + stl_facet_offset(corner / 3) + stl_vector_bytes * (1 + corner % 3);
  return {load<float>(at), load<float>(at + sizeof(float)), load<float>(at + 2 * sizeof(float))};
}

/// Whether the rest of the file is whole facets that the header forgot, and not padding or a remark.
inline bool has_uncounted_facets(std::string_view bytes, std::size_t counted) {
  const std::string_view rest = bytes.substr(stl_facet_offset(counted));
  if (rest.size() % stl_facet_bytes != 0 || rest.find('\0') == std::string_view::npos) return false;
  const std::size_t end = counted + rest.size() / stl_facet_bytes;
  bool has_area = false;
  for (std::size_t facet = counted; facet < end; ++facet) {
    const Vec3 apex = stl_corner(bytes, 3 * facet);
    const double area =
        norm(cross(stl_corner(bytes, 3 * facet + 1) - apex, stl_corner(bytes, 3 * facet + 2) - apex));
    if (!std::isfinite(area)) return false;
    has_area = area > 0;
  }
  return has_area && end <= max_triangles;
}

inline void read_binary_stl(Source& source) {
  Index facets = read_stl_facet_count(source.bytes, source.bytes.size());
  if (has_uncounted_facets(source.bytes, facets))
    facets = static_cast<Index>((source.bytes.size() - stl_header_bytes) / stl_facet_bytes);
  if (const auto claimed = load<std::int32_t>(source.bytes.data() + stl_title_bytes); claimed != facets) {
    source.warnings.push_back("the header claims " + counted(claimed, "facet", "facets") +
                              ", but the file holds " + std::to_string(facets) + ", and all are read");
  } else if (source.bytes.size() >= stl_facet_offset(facets + 1)) {
    source.warnings.emplace_back("there is more after the last facet; check the header's count");
  }
  const auto corner_at = [&](Index corner) { return stl_corner(source.bytes, corner); };
  for (Index facet = 0; facet < facets; ++facet) {
    if (!is_finite(corner_at(3 * facet) + corner_at(3 * facet + 1) + corner_at(3 * facet + 2))) {
      throw InputError("facet " + std::to_string(facet) +
                       ": a coordinate is not a finite number; mend or remove it");
    }
    source.add_row(facet, stl_facet_offset(facet), stl_facet_offset(facet + 1));
  }
  weld(source, facets, corner_at);
}

/// Passes the words of a text STL.
class StlWalker {
 public:
  explicit StlWalker(const Scanner& start) : text(start) {}

  Scanner text;
  Flaws flaws;

  void enter_solid() {
    expect("solid");
    text.skip_raw_line();
  }

  /// Moves into the next facet, across the ends and starts of solids. False after the last "endsolid".
  bool enter_facet() {
    while (!take("facet")) {
      if (take("color")) {
        flaws.note(text, "colours in a text STL are kept, but not read");
        text.skip_raw_line();
        continue;
      }
      if (!take_end("endsolid")) text.fail_expecting("\"facet\" or \"endsolid\"");
      text.skip_raw_line();
      if (!text.more() || is_at_closing_remark()) return false;
      enter_solid();
    }
    return true;
  }

  /// Passes the rest of a facet. on_normal() and on_corner(k) must each pass three words.
  template <class OnNormal, class OnCorner>
  void pass_facet(const OnNormal& on_normal, const OnCorner& on_corner) {
    if (take("normal")) pass_normal(on_normal);
    if (!take("outerloop")) {
      expect("outer");
      expect("loop");
    }
    for (int k = 0; k < 3; ++k) {
      expect("vertex");
      on_corner(k);
    }
    for (const char* keyword : {"endloop", "endfacet"}) {
      if (!take_end(keyword)) text.fail_expecting(quote(keyword));
    }
  }

 private:
  bool take(std::string_view keyword) {
    text.more();
    Scanner ahead = text;
    if (!is_keyword(ahead.word(), keyword)) return false;
    text = ahead;
    return true;
  }

  /// A keyword that some programs write as two words.
  bool take_end(std::string_view keyword) {
    if (take(keyword)) return true;
    Scanner ahead = text;
    if (!is_keyword(ahead.word(), "end") || !is_keyword(ahead.word(), keyword.substr(3))) return false;
    text = ahead;
    flaws.note(text, "a keyword is written as two words, which other programs may refuse");
    return true;
  }

  void expect(const char* keyword) {
    if (!take(keyword)) text.fail_expecting(quote(keyword));
  }

  /// The corners decide the normal, so its words do not matter.
  template <class OnNormal>
  void pass_normal(const OnNormal& on_normal) {
    const auto is_part = [](std::string_view word) {
      return !word.empty() && !is_keyword(word.substr(0, 5), "outer");
    };
    Scanner ahead = text;
    if (is_part(ahead.word()) && is_part(ahead.word()) && is_part(ahead.word())) return on_normal();
    flaws.note(text, "a normal is not three numbers, and is left as it is");
    while (is_part(Scanner(text).word())) text.word();
  }

  /// Whether the rest holds no part of a solid.
  bool is_at_closing_remark() {
    for (Scanner ahead = text; ahead.more();) {
      const std::string_view word = ahead.word();
      if (is_keyword(word, "solid") || is_keyword(word, "facet") || is_keyword(word, "vertex")) return false;
    }
    flaws.note(text, "there is more after the last solid, which is ignored");
    return true;
  }
};

inline void read_text_stl(Source& source) {
  StlWalker walker{Scanner(source.bytes)};
  Scanner& text = walker.text;
  walker.enter_solid();
  std::vector<Vec3> corners;
  const auto pass_normal = [&] {
    for (int k = 0; k < 3; ++k) text.word();
  };
  Index facets = 0;
  for (std::size_t begin = text.offset(); walker.enter_facet(); begin = text.offset()) {
    check_limit(facets + 1, max_triangles, "facets");
    walker.pass_facet(pass_normal, [&](int /*k*/) {
      corners.push_back({text.number(), text.number(), text.number()});
    });
    source.add_row(facets++, begin, text.offset());
  }
  walker.flaws.report(source);
  warn_of_closing_nuls(source);
  weld(source, facets, [&](Index corner) { return corners[corner]; });
}

}  // namespace flo::detail::files
