#pragma once

// What the rest of the library asks of glTF.

#include <array>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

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

/// The buffers and images that a glTF keeps in other files. None for another format, or a file that is not
/// sound.
std::vector<std::filesystem::path> linked_files(const std::filesystem::path& path);

}  // namespace flo::detail::gltf
