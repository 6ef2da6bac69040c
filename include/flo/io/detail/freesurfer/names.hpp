#pragma once

// FreeSurfer's files have no fixed extension, so its habits of naming have to tell the format.

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "flo/io/detail/scanner.hpp"

namespace flo::detail::files {

/// In lower case, and without the dot.
inline std::string extension_of(const std::filesystem::path& path) {
  std::string extension = path.extension().string();
  std::transform(extension.begin(), extension.end(), extension.begin(), lower);
  return extension.erase(0, 1);
}

inline bool is_gzip_name(const std::filesystem::path& path) { return extension_of(path) == "gz"; }

/// The extension before any ".gz".
inline std::string inner_extension_of(const std::filesystem::path& path) {
  return extension_of(is_gzip_name(path) ? path.stem() : path);
}

inline bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

/// "CortexLeft" or "CortexRight" if a word of the name is lh or rh, and otherwise empty.
inline std::string hemisphere_named_in(const std::filesystem::path& path) {
  std::string words = '.' + path.filename().string() + '.';
  std::replace_if(
      words.begin(), words.end(), [](char c) { return c == '_' || c == '-'; }, '.');
  const std::size_t left = words.find(".lh.");
  const std::size_t right = words.find(".rh.");
  return left == right ? "" : left < right ? "CortexLeft" : "CortexRight";
}

/// Whether other programs would expect something else than FreeSurfer's surface or values of this name.
inline bool is_foreign_name(const std::filesystem::path& path) {
  return is_among(inner_extension_of(path),
                  {"3ds",   "3mf", "annot", "asc", "csv",  "dae", "fbx", "gii", "glb", "gltf", "json",
                   "label", "mat", "mgh",   "mgz", "mz3",  "nii", "npy", "obj", "off", "ply",  "png",
                   "stl",   "tsv", "txt",   "usd", "usdz", "vtk", "vtp", "wrl", "x3d", "xyz"});
}

inline bool is_freesurfer_name(const std::filesystem::path& path) {
  const bool is_usual = is_among(inner_extension_of(path), {"surf", "white", "pial", "orig", "smoothwm",
                                                            "midthickness", "inflated", "sphere", "reg"});
  return is_usual || (!hemisphere_named_in(path).empty() && !is_foreign_name(path));
}

}  // namespace flo::detail::files
