#pragma once

// What surrounds the characters of a text file.

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "flo/io/detail/binary.hpp"

namespace flo::detail::files {

inline std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.substr(0, 3) == "\xef\xbb\xbf" ? 3 : 0);
}

/// ZBrush ends its text with a NUL, and some programs fill a whole block with them.
inline std::string_view without_closing_nuls(std::string_view text) {
  const std::size_t tail = text.find_last_not_of(std::string_view("\0\r\n\t \x1a", 6)) + 1;
  return text.substr(0, text.find('\0', tail));
}

inline std::string_view line_break_of(std::string_view text) {
  const std::size_t first = std::min(text.find_first_of("\r\n"), text.size());
  return text.substr(first, text.substr(first, 2) == "\r\n" ? 2 : 1);
}

/// By the byte order mark and the first character, which is ASCII in every mesh format.
inline bool is_utf16(std::string_view start) {
  if (start.size() < 4 || (start[2] == 0) == (start[3] == 0)) return false;
  return start.substr(0, 2) == (start[3] == 0 ? "\xff\xfe" : "\xfe\xff");
}

/// Converts UTF-16, which is how PowerShell saves a program's output, and leaves other text as it is.
inline std::string as_utf8(std::string text) {
  if (!is_utf16(text)) return text;
  const ByteOrder order = text[0] == '\xff' ? ByteOrder::little : ByteOrder::big;
  const auto unit = [&](std::size_t at) -> std::uint32_t {
    return at + 1 < text.size() ? load<std::uint16_t>(text.data() + at, order) : 0xfffd;
  };
  std::string converted;
  for (std::size_t at = 2; at < text.size(); at += 2) {
    std::uint32_t code = unit(at);
    if (code >> 10U == 0x36 && unit(at + 2) >> 10U == 0x37)
      code = 0x10000 + ((code & 0x3ffU) << 10U | (unit(at += 2) & 0x3ffU));
    const int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    converted += static_cast<char>((more == 0 ? 0 : 0xff80U >> more) | code >> (6 * more));
    for (int k = more; k-- > 0;) converted += static_cast<char>(0x80U | (code >> (6 * k) & 0x3fU));
  }
  return converted;
}

}  // namespace flo::detail::files
