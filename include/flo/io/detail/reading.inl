#pragma once

// From a file of any format to a Source.

#include <cstddef>
#include <cstdio>
#include <system_error>

#include "flo/detail/mesh/triangulate.hpp"
#include "flo/io/detail/formats.inl"
#include "flo/io/detail/system.hpp"

namespace flo::detail::files {
inline namespace FLO_LINKAGE {

inline bool is_wide_text(const Format& format, std::string_view start) {
  return is_utf16(start) && (format.is_binary == nullptr || !format.is_binary(start));
}

inline std::string read_bytes(const std::filesystem::path& path, const Format& format) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) throw InputError("cannot be read: " + error.message());
  const OpenFile file = open_file(path, "rb");
  if (!file) throw InputError("cannot be read: " + last_system_error());
  std::string bytes;
  const auto read_up_to = [&](std::size_t end) {
    const std::size_t begin = bytes.size();
    bytes.resize(end);
    bytes.resize(begin + std::fread(bytes.data() + begin, 1, end - begin, file.get()));
    if (std::ferror(file.get()) != 0) throw InputError("cannot be read: " + last_system_error());
  };
  constexpr std::size_t first_look = 1U << 16U;
  if (size > first_look && format.check_header != nullptr) {
    read_up_to(first_look);
    if (!is_wide_text(format, bytes)) format.check_header(bytes, size);
  }
  read_up_to(size);
  return bytes;
}

inline Folders real_folders(Folders folders) {
  for (std::filesystem::path& folder : folders) {
    std::error_code error;
    if (!is_directory(folder, error))
      throw OptionError(folder.string() + " cannot be allowed, since it is no folder");
    folder = canonical(folder);
  }
  return folders;
}

FLO_COMPILED Source parse(const Format& format, std::string bytes, Source source) {
  if (format.is_for_brains && is_gzip(bytes)) bytes = gunzipped(bytes);
  if (bytes.empty()) throw InputError("the file is empty");
  source.format = &format;
  source.bytes = std::move(bytes);
  if (is_wide_text(format, source.bytes)) source.bytes = as_utf8(std::move(source.bytes));
  constexpr std::size_t heading = 2048;
  source.space = space_named_in(std::string_view(source.bytes).substr(0, heading));
  format.read(source);
  if (source.polygons.count() == 0) {
    throw InputError("the file has " + counted(source.vertex_count(), "vertex", "vertices") +
                     " and no faces; flo needs a surface of triangles or polygons");
  }
  finish_colors(source.vertex_colors, source.vertex_count());
  finish_colors(source.face_colors, source.polygons.count());
  if (!source.polygons.all_triangles()) {
    source.triangle_corners = triangulation::triangulate(source.positions, source.polygons);
  }
  return source;
}

FLO_COMPILED Source read_source(const std::filesystem::path& path, int threads, const Folders& allowed,
                                std::optional<std::string> bytes, LinkedBytes linked) {
  const ThreadLimit limit(threads);
  Folders folders = real_folders(allowed);
  return naming_file(path, [&] {
    refuse_unread_format(path, bytes ? bytes->substr(0, 3) : contents_if_readable(path, 3).value_or(""));
    const bool is_unnamed = find_format_of(path) == nullptr &&
                            (bytes ? is_freesurfer_start(path, *bytes) : is_freesurfer_surface(path));
    const Format& format = is_unnamed ? freesurfer_format : format_of(path);
    Source source;
    source.name = path.string();
    source.allowed_folders = std::move(folders);
    source.linked_bytes = std::move(linked);
    std::error_code no_working_folder;
    source.path = std::filesystem::absolute(path, no_working_folder);
    source.path =
        std::filesystem::weakly_canonical(source.path.parent_path(), no_working_folder) / path.filename();
    source = parse(format, bytes ? std::move(*bytes) : read_bytes(path, format), std::move(source));
    source.warnings = with_name(path, std::move(source.warnings));
    return source;
  });
}

}  // namespace FLO_LINKAGE
}  // namespace flo::detail::files
