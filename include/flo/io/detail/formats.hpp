#pragma once

// The one table of formats.

#include <array>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "flo/io/detail/obj/format.hpp"
#include "flo/io/detail/off/format.hpp"
#include "flo/io/detail/ply/format.hpp"
#include "flo/io/detail/stl/format.hpp"

namespace flo::detail::files {

/// A format that needs more than Eigen has only its names here, until the compiled library fills in the rest.
/// That happens as a program starts, so that these headers are the same code with and without the library.
inline auto& format_table() {
  static std::array table{obj_format(), off_format(),          ply_format(),
                          stl_format(), Format{"glb", "glTF"}, Format{"gltf", "glTF"}};
  return table;
}

bool add_library_formats();
#ifdef FLO_LINKED
inline const bool has_library_formats = add_library_formats();
#endif

/// Those that this program can read and write.
inline std::vector<Format> formats() {
  std::vector<Format> usable;
  for (const Format& format : format_table()) {
    if (format.read != nullptr) usable.push_back(format);
  }
  return usable;
}

inline const Format* find_format(std::string_view extension) {
  for (const Format& format : format_table()) {
    if (format.read != nullptr && is_keyword(extension, format.extension)) return &format;
  }
  return nullptr;
}

inline const Format* find_format_of(const std::filesystem::path& path) {
  const std::string extension = path.extension().string();
  return extension.empty() ? nullptr : find_format(extension.substr(1));
}

/// Such as ".obj, .off or .ply".
inline std::string list_of_extensions() {
  std::vector<std::string> all;
  for (const Format& format : formats()) all.push_back('.' + std::string(format.extension));
  return listed(all, " or ");
}

inline const Format& format_of(const std::filesystem::path& path) {
  if (const Format* format = find_format_of(path)) return *format;
  for (const Format& format : format_table()) {
    if (!is_keyword(path.extension().string(), '.' + std::string(format.extension))) continue;
    throw InputError("this program has no " + std::string(format.name) +
                     "; build flo's library with nlohmann-json installed (nlohmann-json3-dev), define "
                     "FLO_LINKED and link it");
  }
  throw InputError("the name does not tell the format; end it in " + list_of_extensions());
}

}  // namespace flo::detail::files
