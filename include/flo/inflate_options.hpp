#pragma once

#include <filesystem>
#include <optional>

#include "flo/options.hpp"

namespace flo {

struct InflateOptions : Options {
  /// Folds narrower than a few of these lengths go. It is in the mesh's units. By default it follows the
  /// mesh's size, and is about 15 mm for an adult's hemisphere.
  std::optional<double> length = {};
};

/// For a FileJob, which also writes the values at the vertices to the files that are named.
struct InflateFileOptions : InflateOptions {
  std::optional<std::filesystem::path> depth_file = {};
  std::optional<std::filesystem::path> curvature_file = {};
};

}  // namespace flo
