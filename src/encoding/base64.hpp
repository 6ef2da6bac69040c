#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "flo/io/detail/scanner.hpp"
#include "flo/types/errors.hpp"

namespace flo::detail {

inline constexpr std::string_view base64_digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

inline std::string to_base64(std::string_view bytes) {
  std::string digits;
  digits.reserve(bytes.size() / 3 * 4 + 4);
  for (; !bytes.empty(); bytes.remove_prefix(std::min<std::size_t>(3, bytes.size()))) {
    std::uint32_t group = 0;
    for (std::size_t k = 0; k < 3; ++k)
      group = group << 8U | (k < bytes.size() ? static_cast<unsigned char>(bytes[k]) : 0U);
    for (std::size_t k = 0; k < 4; ++k)
      digits += k <= bytes.size() ? base64_digits[group >> (18 - 6 * k) & 63U] : '=';
  }
  return digits;
}

/// Throws InputError.
inline std::string from_base64(std::string_view digits) {
  std::array<int, 256> values{};
  values.fill(-1);
  for (int i = 0; i < 64; ++i) values[static_cast<unsigned char>(base64_digits[i])] = i;
  std::string bytes;
  bytes.reserve(digits.size() / 4 * 3);
  std::uint32_t group = 0;
  unsigned bits = 0;
  for (const char digit : digits) {
    const int value = values[static_cast<unsigned char>(digit)];
    if (value < 0 && std::string_view("= \t\n\r").find(digit) != std::string_view::npos) continue;
    if (value < 0) throw InputError(files::quote({&digit, 1}) + " is not a digit of base64");
    group = group << 6U | static_cast<unsigned>(value);
    if ((bits += 6) >= 8) bytes += static_cast<char>(group >> (bits -= 8));
  }
  return bytes;
}

}  // namespace flo::detail
