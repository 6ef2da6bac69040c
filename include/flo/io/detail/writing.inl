#pragma once

// From a Source, with new positions and arrays, to a file of any format.

#include <algorithm>
#include <cstddef>
#include <system_error>

#include "flo/io/detail/atomic_file.hpp"
#include "flo/io/detail/formats.inl"

namespace flo::detail::files {
inline namespace FLO_LINKAGE {

/// The changes that still fit the mesh, as stored. In another format, the source's own arrays come too.
inline ArrayChanges arrays_to_write(const Format& format, const Source& source, const MeshCounts& counts,
                                    const ArrayChanges& changes, Warnings& warnings) {
  const bool is_rewrite = is_rewrite_of(source, format);
  ArrayChanges arrays;
  for (const Element element : {Element::vertex, Element::face, Element::corner}) {
    for (const std::string& name : is_rewrite ? Warnings() : own_array_names(source, element)) {
      if (find_array(changes, element, name) != nullptr) continue;
      // A format that cannot hold it needs only its name, for the warning.
      const bool is_held = format.read_array != nullptr;
      arrays.push_back(is_held ? read_own_array(source, element, name).value()
                               : NamedArray{element, name, {}});
    }
  }
  for (const NamedArray& array : changes) {
    if (is_removed(array) || counts.fit(array)) {
      arrays.push_back(is_removed(array) ? array : as_stored(array, source, warnings));
    } else {
      warnings.push_back(title_of(array) + " was left out, as its rows no longer match the mesh");
    }
  }
  return arrays;
}

inline void warn_of_lost_arrays(const Format& format, const ArrayChanges& arrays, Warnings& warnings) {
  std::string names;
  for (const NamedArray& array : arrays) {
    if (!is_removed(array) && !is_appearance(array.name))
      names += (names.empty() ? "" : ", ") + quote(array.name);
  }
  warn_of_loss(format.read_array == nullptr && !names.empty(), format.name, "the arrays " + names, warnings);
}

FLO_COMPILED Warnings serialize(const Sink& sink, const Format& format, const Source& source,
                                const Coordinates& positions, const ArrayChanges& changes,
                                const NewNames& new_names, const std::string& file_name) {
  Warnings warnings;
  const bool is_rewrite = is_rewrite_of(source, format);
  const MeshCounts counts{static_cast<std::size_t>(positions.rows()),
                          static_cast<std::size_t>(source.polygons.count()),
                          static_cast<std::size_t>(source.polygons.triangle_count())};
  const ArrayChanges arrays = arrays_to_write(format, source, counts, changes, warnings);
  std::optional<Source> restyled;
  for (const NamedArray& array : arrays) {
    if (is_appearance(array.name)) apply_appearance(array, restyled ? *restyled : restyled.emplace(source));
  }
  format.write(
      sink, {restyled ? *restyled : source, positions, arrays, is_rewrite, warnings, new_names, file_name});
  warn_of_lost_arrays(format, arrays, warnings);
  if (!is_rewrite && !source.own_content.empty())
    warnings.push_back("the conversion to " + std::string(format.name) + " leaves out " +
                       listed(source.own_content));
  return warnings;
}

FLO_COMPILED Coordinates stored_positions(const Format& format, const Source& source,
                                          const Coordinates& positions) {
  const bool is_rewrite = is_rewrite_of(source, format);
  if (format.stored_positions != nullptr) return format.stored_positions(source, positions, is_rewrite);
  const bool rounds =
      format.rounds_to_float != nullptr && format.rounds_to_float(source, positions, is_rewrite);
  return rounds ? rounded_to_float(positions) : positions;
}

inline void check_finite(const Coordinates& positions) {
  for (Index vertex = 0; vertex < positions.rows(); ++vertex) {
    if (is_finite(point(positions, vertex))) continue;
    throw InputError("not written, because vertex " + std::to_string(vertex) + " is not finite");
  }
}

FLO_COMPILED void check_writable(const std::filesystem::path& path, const Format* of_source) {
  naming_file(path, [&] {
    output_format(path, of_source);
    const AtomicFile trial(path);
  });
}

inline Relocation relocation_for(const std::filesystem::path& path, const Format& format,
                                 const Source& source, Warnings& warnings) {
  if (format.links == nullptr || !is_rewrite_of(source, format)) return {};
  std::error_code absent;
  if (std::filesystem::equivalent(source.path.parent_path(), std::filesystem::absolute(path).parent_path(),
                                  absent))
    return {};
  return {format.links(source, warnings), source.path, path};
}

FLO_COMPILED Warnings write_source(const std::filesystem::path& path, const Source& source,
                                   const Coordinates& positions, const ArrayChanges& changes, int threads,
                                   const Format* chosen) {
  const ThreadLimit limit(threads);
  return naming_file(path, [&] {
    const Format& format = chosen != nullptr ? *chosen : output_format(path, source.format);
    check_finite(positions);
    for (;;) {
      AtomicFile file(path);
      Warnings warnings;
      const Relocation relocation = relocation_for(path, format, source, warnings);
      const bool packs = is_gzip_name(path);
      std::string unpacked;
      const auto sink = [&](std::string_view bytes) { packs ? void(unpacked += bytes) : file.write(bytes); };
      for (std::string& warning : serialize(sink, format, source, positions, changes, relocation.new_names(),
                                            path.filename().string()))
        warnings.push_back(std::move(warning));
      warnings = with_name(path, std::move(warnings));
      if (packs) file.write(gzipped(unpacked));
      if (!relocation.make_copies()) continue;
      for (std::string& warning : file.commit()) warnings.push_back(std::move(warning));
      return warnings;
    }
  });
}

}  // namespace FLO_LINKAGE
}  // namespace flo::detail::files
