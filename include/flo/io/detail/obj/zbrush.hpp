#pragma once

// ZBrush keeps its vertex colours in comments: "#MRGB", and then eight hexadecimal digits for each vertex.

#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "flo/io/detail/output.hpp"
#include "flo/io/detail/scanner.hpp"

namespace flo::detail::files {

/// Calls visit(line, digits) for each such comment. The line has its line break.
template <class Visit>
void for_each_polypaint_line(std::string_view bytes, const Visit& visit) {
  constexpr std::string_view mark = "#MRGB ";
  const Scanner file(bytes);
  for (std::size_t at = bytes.find(mark); at != std::string_view::npos; at = bytes.find(mark, at + 1)) {
    if (at > 0 && bytes[at - 1] != file.line_break()) continue;
    Scanner end = file.part(at, bytes.size());
    end.skip_line();
    if (end.offset() < at + mark.size()) continue;
    const std::string_view line = bytes.substr(at, end.offset() - at);
    const std::string_view rest = line.substr(mark.size());
    visit(line, rest.substr(0, rest.find_first_of(std::string_view(" \t\r\n\0", 5))));
  }
}

inline void read_polypaint(Source& source) {
  constexpr std::size_t width = 8;
  std::vector<Color> colors;
  bool is_sound = true;
  bool has_mask = false;
  std::uint32_t last_mask = 0;
  for_each_polypaint_line(source.bytes, [&](std::string_view /*line*/, std::string_view digits) {
    for (; digits.size() >= width; digits.remove_prefix(width)) {
      std::uint32_t value = 0;
      is_sound &=
          std::from_chars(digits.data(), digits.data() + width, value, 16).ptr == digits.data() + width;
      has_mask |= !colors.empty() && value >> 24U != last_mask;
      last_mask = value >> 24U;
      const auto channel = [&](unsigned shift) { return static_cast<float>(value >> shift & 0xffU) / 255; };
      colors.push_back({channel(16), channel(8), channel(0), 1});
    }
    is_sound &= digits.empty();
  });
  if (is_sound && colors.empty()) return;
  if (!is_sound || colors.size() != static_cast<std::size_t>(source.vertex_count())) {
    source.warnings.emplace_back("the #MRGB lines do not hold one colour for each vertex, and are ignored");
    source.own_content.emplace_back("ZBrush's colours");
    return;
  }
  if (has_mask) source.own_content.emplace_back("ZBrush's mask");
  if (source.vertex_colors.empty()) source.vertex_colors = std::move(colors);
}

inline std::string without_polypaint(std::string_view bytes) {
  Buffer out;
  Splicer splicer(bytes.data(), out);
  const Scanner file(bytes);
  const char line_break = file.line_break();
  for_each_polypaint_line(bytes, [&](std::string_view line, std::string_view /*digits*/) {
    Buffer& in_its_place = splicer.replace(line);
    // A statement that was wrapped onto this line must still end here.
    if (file.ends_in_backslash(bytes.substr(0, line.data() - bytes.data())))
      in_its_place.text({&line_break, 1});
  });
  splicer.copy_up_to(bytes.data() + bytes.size());
  return std::string(out.bytes());
}

}  // namespace flo::detail::files
