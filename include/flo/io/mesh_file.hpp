#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "flo/io/detail/formats.hpp"
#include "flo/io/mesh.hpp"

/// OBJ, OFF, PLY, STL, FreeSurfer's surfaces and, with the compiled library, glTF and GIFTI, chosen by name;
/// docs/files.md has the details. Everything here throws InputError, with the file, the line or element, and
/// the cause. 0 `threads` leaves their number to OpenMP.
namespace flo::io {
inline namespace FLO_LINKAGE {

/// Of the formats that flo reads and writes, without the dot.
inline std::vector<std::string> extensions() {
  std::vector<std::string> all;
  for (const detail::files::Format* format : detail::files::formats()) all.emplace_back(format->extension);
  return all;
}

/// The files that a model names are used only if they lie in its own folder or in one of `allowed_folders`.
inline Mesh read(const std::filesystem::path& path, int threads,
                 const std::vector<std::filesystem::path>& allowed_folders) {
  return detail::files::MeshAccess::mesh_of(detail::files::read_source(path, threads, allowed_folders));
}
inline Mesh read(const std::filesystem::path& path, int threads) { return read(path, threads, {}); }
inline Mesh read(const std::filesystem::path& path) { return read(path, 0); }

/// Reads bytes as if they were a file of that name. See `Mesh::file_bytes` and `Mesh::linked_bytes`.
inline Mesh parse(const std::filesystem::path& name, std::string bytes, int threads = 0,
                  std::map<std::string, std::string> linked_bytes = {},
                  const std::vector<std::filesystem::path>& allowed_folders = {}) {
  return detail::files::MeshAccess::mesh_of(
      detail::files::read_source(name, threads, allowed_folders, std::move(bytes), std::move(linked_bytes)));
}

/// In the format that the mesh was read from, only positions, normals and the arrays that were set change.
/// Another format gets what it can hold. The file is replaced whole or not at all. Returns warnings, such as
/// of what was left out.
///
/// A coordinate that did not change keeps its spelling, and the others read back exactly. Sharp corners keep
/// their separate normals, and UTF-16 becomes UTF-8. STL holds triangles alone, OBJ has no colours of faces,
/// and OFF has no seams, and loses its comments to new colours or texture coordinates. A polygon takes its
/// first triangle's values. Where the name of an image is taken, the output refers to the original by a
/// relative path, which some programs do not follow.
inline std::vector<std::string> write(const std::filesystem::path& path, const Mesh& mesh, int threads) {
  namespace files = detail::files;
  return files::naming_file(path, [&] {
    const files::Source* origin = files::MeshAccess::origin(mesh).get();
    const files::Format& format = files::output_format(path, origin != nullptr ? origin->format : nullptr);
    const auto source = files::MeshAccess::source_of(mesh);
    files::Warnings warnings = files::write_source(path, *source, mesh.positions,
                                                   files::MeshAccess::changes(mesh), threads, &format);
    if (origin != nullptr && origin != source.get()) {
      warnings.push_back(path.string() +
                         ": only positions and triangles were written, as they no longer match " +
                         origin->name);
    }
    return warnings;
  });
}
inline std::vector<std::string> write(const std::filesystem::path& path, const Mesh& mesh) {
  return write(path, mesh, 0);
}

/// Throws what write() would throw about the path, and leaves nothing behind.
inline void check_writable(const std::filesystem::path& path) { detail::files::check_writable(path); }

/// The positions exactly as write(path, mesh) would store them. Touches no file.
inline Positions stored_positions(const std::filesystem::path& path, const Mesh& mesh) {
  namespace files = detail::files;
  return files::naming_file(path, [&] {
    const auto source = files::MeshAccess::source_of(mesh);
    return files::stored_positions(files::output_format(path, source->format), *source, mesh.positions);
  });
}

/// The positions of `after` in the vertex numbering of `before`. STL numbers no vertices, so with one on
/// either side they are matched through the triangles' corners, and those in no triangle stay as in `before`.
/// So they are with a glTF that has another number of vertices.
inline Positions matching_positions(const Mesh& before, const Mesh& after) {
  namespace files = detail::files;
  return files::matching_positions(files::MeshAccess::in_memory(before), files::MeshAccess::in_memory(after));
}

}  // namespace FLO_LINKAGE
}  // namespace flo::io
