#pragma once

// The one table of formats, and how a name leads to one of them.

#include <array>
#include <system_error>

#include "flo/io/detail/formats.hpp"
#include "flo/io/detail/freesurfer/format.hpp"
#include "flo/io/detail/obj/format.hpp"
#include "flo/io/detail/off/format.hpp"
#include "flo/io/detail/ply/format.hpp"
#include "flo/io/detail/stl/format.hpp"

namespace flo::detail::files {
inline namespace FLO_LINKAGE {

// These need more than Eigen, so the headers alone have only their names. The library declares them itself.
#ifndef FLO_LINKED
inline constexpr Format glb_format{"glb", "glTF"};
inline constexpr Format gltf_format{"gltf", "glTF"};
inline constexpr Format gifti_format{"gii", "GIFTI"};
inline constexpr Format vtk_format{"vtk", "VTK"};
inline constexpr Format vtp_format{"vtp", "VTK"};

[[noreturn]] inline std::string gunzipped(std::string_view /*packed*/) {
  throw InputError("this program has no gzip; define FLO_LINKED and link flo's library");
}
[[noreturn]] inline std::string gzipped(std::string_view bytes) { gunzipped(bytes); }
#endif

inline constexpr std::array format_table{&obj_format,   &off_format,       &ply_format, &stl_format,
                                         &glb_format,   &gltf_format,      &vtk_format, &vtp_format,
                                         &gifti_format, &freesurfer_format};

FLO_COMPILED std::vector<const Format*> formats() {
  std::vector<const Format*> usable;
  for (const Format* format : format_table) {
    if (format->read != nullptr) usable.push_back(format);
  }
  return usable;
}

FLO_COMPILED const Format* find_format(std::string_view extension) {
  for (const Format* format : format_table) {
    if (format->read != nullptr && is_keyword(extension, format->extension)) return format;
  }
  return nullptr;
}

FLO_COMPILED const Format* find_format_of(const std::filesystem::path& path) {
  const Format* format = find_format(inner_extension_of(path));
  if (format != nullptr) return format->is_for_brains || !is_gzip_name(path) ? format : nullptr;
  return is_freesurfer_name(path) ? &freesurfer_format : nullptr;
}

FLO_COMPILED std::string list_of_extensions() {
  std::vector<std::string> all;
  for (const Format* format : formats()) all.push_back('.' + std::string(format->extension));
  return listed(all, " or ");
}

FLO_COMPILED std::string lack_of(std::string_view format) {
  return "this program has no " + std::string(format) + "; build flo's library with " +
         (format == "glTF" ? "nlohmann-json installed (nlohmann-json3-dev)"
                           : "RapidXML installed (librapidxml-dev)") +
         ", define FLO_LINKED and link it";
}

inline const Format& format_of(const std::filesystem::path& path) {
  if (const Format* format = find_format_of(path)) return *format;
  for (const Format* format : format_table) {
    if (format->read == nullptr && inner_extension_of(path) == format->extension)
      throw InputError(lack_of(format->name));
  }
  throw InputError("the name does not tell the format; end it in " + list_of_extensions());
}

inline bool is_freesurfer_start(const std::filesystem::path& path, std::string_view start) {
  return starts_with(start, "\xff\xff") || (is_gzip(start) && !is_foreign_name(path));
}

FLO_COMPILED bool is_freesurfer_surface(const std::filesystem::path& path) {
  return is_freesurfer_start(path, contents_if_readable(path, 3).value_or(""));
}

FLO_COMPILED double estimate_triangles(const std::filesystem::path& path) {
  std::error_code error;
  const auto bytes = static_cast<double>(std::filesystem::file_size(path, error));
  const Format* format = find_format_of(path);
  return error || format == nullptr
             ? 0
             : format->estimate_triangles(contents_if_readable(path, 4096).value_or(""), bytes);
}

FLO_COMPILED const Format& output_format(const std::filesystem::path& path, const Format* of_source) {
  const bool stays = of_source == &freesurfer_format && suits_freesurfer(path);
  return stays ? freesurfer_format : format_of(path);
}

}  // namespace FLO_LINKAGE
}  // namespace flo::detail::files
