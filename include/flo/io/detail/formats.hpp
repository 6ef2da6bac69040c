#pragma once

// The one table of formats.

#include <array>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "flo/io/detail/freesurfer/format.hpp"
#include "flo/io/detail/obj/format.hpp"
#include "flo/io/detail/off/format.hpp"
#include "flo/io/detail/ply/format.hpp"
#include "flo/io/detail/stl/format.hpp"

namespace flo::detail::files {

/// A format that needs more than Eigen has only its names here, until the compiled library fills in the rest.
/// That happens as a program starts, so that these headers are the same code with and without the library.
inline auto& format_table() {
  static std::array table{obj_format(),           off_format(),          ply_format(),
                          stl_format(),           Format{"glb", "glTF"}, Format{"gltf", "glTF"},
                          Format{"gii", "GIFTI"}, freesurfer_format()};
  return table;
}

bool add_library_formats();
bool add_brain_formats();
#ifdef FLO_LINKED
inline const bool has_library_formats = add_library_formats();
inline const bool has_brain_formats = add_brain_formats();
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
  const Format* format = find_format(inner_extension_of(path));
  if (format != nullptr) return format->is_for_brains || !is_gzip_name(path) ? format : nullptr;
  return is_freesurfer_name(path) ? find_format("surf") : nullptr;
}

/// Such as ".obj, .off or .ply".
inline std::string list_of_extensions() {
  std::vector<std::string> all;
  for (const Format& format : formats()) all.push_back('.' + std::string(format.extension));
  return listed(all, " or ");
}

inline std::string lack_of(std::string_view format) {
  return "this program has no " + std::string(format) + "; build flo's library with " +
         (format == "glTF" ? "nlohmann-json installed (nlohmann-json3-dev)"
                           : "RapidXML installed (librapidxml-dev)") +
         ", define FLO_LINKED and link it";
}

inline const Format& format_of(const std::filesystem::path& path) {
  if (const Format* format = find_format_of(path)) return *format;
  for (const Format& format : format_table()) {
    if (format.read == nullptr && inner_extension_of(path) == format.extension)
      throw InputError(lack_of(format.name));
  }
  throw InputError("the name does not tell the format; end it in " + list_of_extensions());
}

/// By its first bytes, whatever its name.
inline bool is_freesurfer_start(const std::filesystem::path& path, std::string_view start) {
  return starts_with(start, "\xff\xff") || (is_gzip(start) && !is_foreign_name(path));
}

inline bool is_freesurfer_surface(const std::filesystem::path& path) {
  return is_freesurfer_start(path, contents_if_readable(path, 3).value_or(""));
}

/// From a file's size and first bytes; 0 if it cannot be read.
inline double estimate_triangles(const std::filesystem::path& path) {
  std::error_code error;
  const auto bytes = static_cast<double>(std::filesystem::file_size(path, error));
  const Format* format = find_format_of(path);
  return error || format == nullptr
             ? 0
             : format->estimate_triangles(contents_if_readable(path, 4096).value_or(""), bytes);
}

/// What came from a FreeSurfer surface stays one, unless the name says otherwise.
inline const Format& output_format(const std::filesystem::path& path, std::string_view format_of_source) {
  const bool stays = format_of_source == "surf" && !is_foreign_name(path);
  return stays ? *find_format("surf") : format_of(path);
}

}  // namespace flo::detail::files
