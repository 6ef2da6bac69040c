#pragma once

// The URIs of buffers and images: data in base64, or a path with percent escapes.

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "flo/io/detail/statements.hpp"
#include "part.hpp"

namespace flo::detail::gltf {

inline constexpr std::string_view base64_digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

inline std::string data_uri(std::string_view bytes) {
  std::string uri = "data:application/octet-stream;base64,";
  uri.reserve(uri.size() + bytes.size() / 3 * 4 + 4);
  for (; !bytes.empty(); bytes.remove_prefix(std::min<std::size_t>(3, bytes.size()))) {
    std::uint32_t group = 0;
    for (std::size_t k = 0; k < 3; ++k)
      group = group << 8U | (k < bytes.size() ? static_cast<unsigned char>(bytes[k]) : 0U);
    for (std::size_t k = 0; k < 4; ++k)
      uri += k <= bytes.size() ? base64_digits[group >> (18 - 6 * k) & 63U] : '=';
  }
  return uri;
}

inline bool is_data_uri(const Part& uri) {
  return files::is_keyword(std::string_view(uri.string()).substr(0, 5), "data:");
}

inline std::string data_of(const Part& uri) {
  const std::string_view whole = uri.string();
  const std::size_t comma = whole.find(',');
  if (comma == std::string_view::npos || whole.substr(0, comma).find(";base64") == std::string_view::npos)
    uri.fail("the data are not marked as base64");
  std::array<int, 256> values{};
  values.fill(-1);
  for (int i = 0; i < 64; ++i) values[static_cast<unsigned char>(base64_digits[i])] = i;
  std::string bytes;
  bytes.reserve(whole.size() / 4 * 3);
  std::uint32_t group = 0;
  unsigned bits = 0;
  for (const char digit : whole.substr(comma + 1)) {
    const int value = values[static_cast<unsigned char>(digit)];
    if (value < 0 && (digit == '=' || digit == '\n' || digit == '\r')) continue;
    if (value < 0) uri.fail(files::quote({&digit, 1}) + " is not a digit of base64");
    group = group << 6U | static_cast<unsigned>(value);
    if ((bits += 6) >= 8) bytes += static_cast<char>(group >> (bits -= 8));
  }
  return bytes;
}

inline std::string with_escapes(std::string_view path) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string uri;
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_plain = base64_digits.substr(0, 62).find(c) != std::string_view::npos ||
                          std::string_view("/-._~").find(c) != std::string_view::npos;
    uri += is_plain ? std::string{c} : std::string{'%', digits[byte / 16], digits[byte % 16]};
  }
  return uri;
}

inline std::string without_escapes(std::string_view uri) {
  std::string path;
  for (std::size_t at = 0; at < uri.size(); ++at) {
    const char* digits = uri.data() + at + 1;
    unsigned char byte = 0;
    const bool is_escape = uri[at] == '%' && at + 2 < uri.size() &&
                           std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    path += is_escape ? static_cast<char>(byte) : uri[at];
    at += is_escape ? 2 : 0;
  }
  return path;
}

/// Nothing for data, and for an address on a network, which flo never fetches.
inline std::optional<std::filesystem::path> file_of(const Part& uri, const std::filesystem::path& document) {
  if (!uri || is_data_uri(uri)) return std::nullopt;
  std::string_view name = uri.string();
  if (name.substr(0, 8) == "file:///") name.remove_prefix(7);
  const std::string path = without_escapes(name);
  const bool names_host = path.find_first_not_of("/\\") >= 2 || path.find("://") != std::string::npos;
  if (names_host || path.find('\0') != std::string::npos) return std::nullopt;
  // Some programs write a name with a % in it as it is.
  const std::filesystem::path decoded = files::statements::beside(document, path);
  const std::filesystem::path literal = files::statements::beside(document, name);
  std::error_code absent;
  return !exists(decoded, absent) && exists(literal, absent) ? literal : decoded;
}

}  // namespace flo::detail::gltf
