#pragma once

// Pictures of meshes, with no display or GPU; see docs/pictures.md. Needs the compiled library.

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "flo/picture.hpp"

namespace flo {

struct RenderOptions {
  /// "shaded", "distortion", "curvature", "checker", "texture" or "intersections". Empty means "shaded", or
  /// "texture" with one.
  std::string color;
  /// An image in place of those that the mesh names.
  std::optional<std::filesystem::path> texture;
  /// Width and height, each from 16 to 8192.
  std::optional<std::array<int, 2>> size;
  /// "front", "back", "left", "right", "top", "bottom", or degrees to the right and up, as in "35,15".
  std::optional<std::string> view;
  /// "y" or "z".
  std::string up = "y";
  /// The top of the colour scale.
  std::optional<double> limit;
  /// Leaves out the captions and the legend.
  bool bare = false;
  /// Leaves out the white background.
  bool transparent = false;
  int threads = 0;
  /// Colours the vertices by the first column, in place of `color`.
  std::optional<VertexData> values = {};
  /// For `render_file`: where the files that a model names may lie, beside its own folder.
  std::vector<std::filesystem::path> allowed_folders = {};
};

struct Picture {
  int width = 0;
  int height = 0;
  /// 3 for RGB, or 4 for RGBA.
  int channels = 3;
  /// Row by row from the top.
  std::vector<std::uint8_t> pixels;
  picture::Coloring coloring = picture::Coloring::shaded;
  std::optional<picture::Legend> legend;
  std::vector<std::string> warnings;
  /// The images that it was drawn with.
  std::vector<std::filesystem::path> textures;

  [[nodiscard]] std::string png() const;
  /// As a PNG file, whole or not at all, and never over one of its textures. Returns warnings.
  std::vector<std::string> write(const std::filesystem::path& path) const;
};

namespace detail::drawing {
Picture draw(const std::vector<Sitter>& sitters, const RenderOptions& options);
}

/// Throws InputError or OptionError.
inline Picture render(const io::Mesh& mesh, const RenderOptions& options = {}) {
  return detail::drawing::draw({detail::drawing::sitter_of(mesh)}, options);
}

/// A mesh and its deformed copy, side by side.
inline Picture render(const io::Mesh& before, const io::Mesh& after, const RenderOptions& options = {}) {
  return detail::drawing::draw({detail::drawing::sitter_of(before), detail::drawing::sitter_of(after)},
                               options);
}

/// From file to file. The options and the output are checked before anything is read.
Picture render_file(const std::optional<std::filesystem::path>& before, const std::filesystem::path& input,
                    const std::filesystem::path& output, const RenderOptions& options);

}  // namespace flo
