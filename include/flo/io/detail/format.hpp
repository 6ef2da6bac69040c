#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "flo/io/detail/arrays.hpp"
#include "flo/io/detail/links.hpp"
#include "flo/io/detail/source.hpp"

namespace flo::detail::files {

/// A mesh on its way into a file.
struct Outgoing {
  /// With the colours and texture coordinates of `arrays`, although its bytes have the old ones.
  const Source& source;
  const Coordinates& positions;
  /// With rows for the source's polygons.
  const ArrayChanges& arrays;
  /// The source is in this format, so its bytes should be edited and the rest of them kept.
  bool is_rewrite;
  Warnings& warnings;
  /// Of the links that would lead nowhere from the output's folder.
  NewNames new_names = {};
  /// Of the output, without its folder.
  std::string file_name = {};

  [[nodiscard]] bool changes(Element element, std::string_view name) const {
    return find_array(arrays, element, name) != nullptr;
  }
  [[nodiscard]] bool changes_appearance() const {
    return std::any_of(arrays.begin(), arrays.end(),
                       [](const NamedArray& a) { return is_appearance(a.name); });
  }
};

/// A row of the table in formats.inl. `start` is the file's first bytes. Members that are null do not apply.
struct Format {
  /// In lower case, without the dot.
  std::string_view extension;
  std::string_view name;
  /// Fills in a source from its bytes.
  void (*read)(Source&) = nullptr;
  void (*write)(const Sink&, const Outgoing&) = nullptr;
  double (*estimate_triangles)(std::string_view start, double file_size) = nullptr;
  /// Refuses a large file before the rest is read.
  void (*check_header)(std::string_view start, std::size_t file_size) = nullptr;
  bool (*rounds_to_float)(const Source&, const Coordinates&, bool is_rewrite) = nullptr;
  /// For a format that holds arrays of any name. Both leave out colours and texture coordinates.
  std::vector<std::string> (*array_names)(const Source&, Element) = nullptr;
  std::optional<NamedArray> (*read_array)(const Source&, Element, std::string_view name) = nullptr;
  /// The files that a source of this format's name needs beside it, once it is written in this format.
  std::vector<Link> (*links)(const Source&, Warnings&) = nullptr;
  /// For a format whose binary files have no mark, and so might pass for UTF-16.
  bool (*is_binary)(std::string_view start) = nullptr;
  /// For a format that rounds positions in some other way than straight to float.
  Coordinates (*stored_positions)(const Source&, const Coordinates&, bool is_rewrite) = nullptr;
  /// Its files may be gzipped, and its spheres have a radius of 100.
  bool is_for_brains = false;
};

inline bool is_in_format(const Source& source, std::string_view name) {
  return source.format != nullptr && source.format->name == name;
}

inline bool is_gzip(std::string_view start) { return start.substr(0, 3) == "\x1f\x8b\x08"; }

/// Text takes about 45 bytes for a triangle and half a vertex.
inline double triangles_in_text(std::string_view /*start*/, double file_size) { return file_size / 45; }

/// By the count that count() finds in the header, if that is sound.
template <class Count>
double triangles_by_header(double file_size, const Count& count) {
  try {
    return std::min(static_cast<double>(count()), file_size / 4);
  } catch (const InputError&) {
    return triangles_in_text({}, file_size);
  }
}

}  // namespace flo::detail::files
