#pragma once

// The URIs of buffers and images: data in base64, or a path with percent escapes.

#include <charconv>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include "encoding/base64.hpp"
#include "flo/io/detail/reach.hpp"
#include "flo/io/detail/statements.hpp"
#include "part.hpp"

namespace flo::detail::gltf {

inline std::string data_uri(std::string_view bytes) {
  return "data:application/octet-stream;base64," + to_base64(bytes);
}

inline bool is_data_uri(const Part& uri) {
  return files::is_keyword(std::string_view(uri.string()).substr(0, 5), "data:");
}

inline std::string data_of(const Part& uri) {
  const std::string_view whole = uri.string();
  const std::size_t comma = whole.find(',');
  if (comma == std::string_view::npos || whole.substr(0, comma).find(";base64") == std::string_view::npos)
    uri.fail("the data are not marked as base64");
  try {
    return from_base64(whole.substr(comma + 1));
  } catch (const InputError& error) {
    uri.fail(error.what());
  }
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

/// The same, but fails if the file is barred.
inline std::optional<std::filesystem::path> allowed_file_of(const Part& uri, const Source& source,
                                                            files::Content content) {
  std::optional<std::filesystem::path> file = file_of(uri, source.path);
  if (const auto reason = file ? files::why_barred(source, *file, content) : std::nullopt)
    uri.fail(text('\'', uri.string(), "' ", *reason));
  return file;
}

}  // namespace flo::detail::gltf
