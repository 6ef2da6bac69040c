#pragma once

// Reading and writing in any format. formats.inl has the one table of formats.

#include <filesystem>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "flo/detail/core/linkage.hpp"
#include "flo/io/detail/format.hpp"

namespace flo::detail::files {

/// Puts the file's name before the message of whatever goes wrong, unless it is there.
template <class Work>
auto naming_file(const std::filesystem::path& path, const Work& work) {
  const std::string prefix = path.string() + ": ";
  try {
    return work();
  } catch (const InputError& error) {
    if (std::string_view(error.what()).substr(0, prefix.size()) == prefix) throw;
    throw InputError(prefix + error.what());
  } catch (const std::bad_alloc&) {
    throw MemoryError(prefix + "there is not enough host memory for this file");
  }
}

inline Warnings with_name(const std::filesystem::path& path, Warnings warnings) {
  for (std::string& warning : warnings) warning.insert(0, path.string() + ": ");
  return warnings;
}

/// `Matrix` is Triangles or Corners.
template <class Matrix>
Matrix triangles_of(const Source& source) {
  const Index count = source.polygons.triangle_count();
  if (source.polygons.all_triangles()) return Corners::Map(source.polygons.vertices.data(), count, 3);
  Matrix triangles(count, 3);
  for (Index i = 0; i < 3 * count; ++i) triangles(i / 3, i % 3) = source.vertex(i / 3, i % 3);
  return triangles;
}

/// Apart from colours and texture coordinates.
inline std::vector<std::string> own_array_names(const Source& source, Element element) {
  const Format* format = source.format;
  if (format == nullptr || format->array_names == nullptr) return {};
  return format->array_names(source, element);
}

/// Likewise, and as stored.
inline std::optional<NamedArray> read_own_array(const Source& source, Element element,
                                                std::string_view name) {
  const Format* format = source.format;
  if (format == nullptr || format->read_array == nullptr) return std::nullopt;
  return format->read_array(source, element, name);
}

inline std::optional<NamedArray> read_array(const Source& source, Element element, std::string_view name) {
  const std::vector<std::string> appearance = appearance_names(source, element);
  const bool is_its_appearance = !appearance.empty() && appearance[0] == name;
  std::optional<NamedArray> array =
      is_its_appearance ? read_appearance(source, element) : read_own_array(source, element, name);
  return array && element == Element::corner ? on_triangle_corners(std::move(*array), source) : array;
}

/// Formats of one name differ only in how they pack the same content.
inline bool is_rewrite_of(const Source& source, const Format& format) {
  return is_in_format(source, format.name);
}

inline namespace FLO_LINKAGE {

/// Those that this program can read and write.
FLO_COMPILED std::vector<const Format*> formats();
/// These two give null where there is none.
FLO_COMPILED const Format* find_format(std::string_view extension);
FLO_COMPILED const Format* find_format_of(const std::filesystem::path& path);
/// Such as ".obj, .off or .ply".
FLO_COMPILED std::string list_of_extensions();
/// Says how to get a format that this program lacks.
FLO_COMPILED std::string lack_of(std::string_view format);
/// By its first bytes, whatever its name.
FLO_COMPILED bool is_freesurfer_surface(const std::filesystem::path& path);
/// From a file's size and first bytes; 0 if it cannot be read.
FLO_COMPILED double estimate_triangles(const std::filesystem::path& path);
/// What came from a FreeSurfer surface stays one, unless the name says otherwise.
FLO_COMPILED const Format& output_format(const std::filesystem::path& path, const Format* of_source);

FLO_COMPILED Source parse(const Format& format, std::string bytes, Source source = {});
/// From the bytes if they are given, and otherwise from the file.
FLO_COMPILED Source read_source(const std::filesystem::path& path, int threads, const Folders& allowed = {},
                                std::optional<std::string> bytes = {}, LinkedBytes linked = {});

FLO_COMPILED Warnings serialize(const Sink& sink, const Format& format, const Source& source,
                                const Coordinates& positions, const ArrayChanges& changes = {},
                                const NewNames& new_names = {}, const std::string& file_name = {});
/// As they will be read back once they are written.
FLO_COMPILED Coordinates stored_positions(const Format& format, const Source& source,
                                          const Coordinates& positions);
FLO_COMPILED void check_writable(const std::filesystem::path& path, const Format* of_source = nullptr);
FLO_COMPILED Warnings write_source(const std::filesystem::path& path, const Source& source,
                                   const Coordinates& positions, const ArrayChanges& changes, int threads,
                                   const Format* chosen = nullptr);

}  // namespace FLO_LINKAGE
}  // namespace flo::detail::files

#ifndef FLO_LINKED
#include "flo/io/detail/reading.inl"
#include "flo/io/detail/writing.inl"
#endif
