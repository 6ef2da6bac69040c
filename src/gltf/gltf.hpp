#pragma once

// What the rest of the library asks of glTF.

#include <array>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "flo/detail/engine/new_mesh.hpp"
#include "flo/io/detail/format.hpp"

namespace flo::detail::files {
extern const Format glb_format;
extern const Format gltf_format;
}  // namespace flo::detail::files

namespace flo::detail::gltf {

/// A material's base colour.
struct Paint {
  /// sRGB, from 0 to 1.
  std::array<double, 3> color{1, 1, 1};
  /// For an image within the file, only a name for it.
  std::filesystem::path image = {};
  std::shared_ptr<const std::string> image_bytes = {};
};

/// From each triangle at which a primitive starts. The source must be glTF.
std::map<Index, Paint> paints_of(const files::Source& source, files::Warnings& warnings);

/// These three are for a mesh with new faces, and the source must be glTF.
std::vector<Index> primitives_of_triangles(const files::Source& source);
/// An array on the corners, which differs wherever two copies of a vertex have other texture coordinates or
/// weights.
NamedArray seam_keys(const files::Source& source);
/// The source's file with those faces, in the same packing.
std::string with_new_mesh(const files::Source& source, const files::Source& mesh, const NewMesh& made,
                          files::Warnings& warnings);

/// The buffers and images that a glTF keeps in other files. None for another format, or a file that is not
/// sound.
std::vector<std::filesystem::path> linked_files(const std::filesystem::path& path);

}  // namespace flo::detail::gltf
