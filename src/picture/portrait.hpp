#pragma once

// The picture by which a hemisphere is checked.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "flo/render.hpp"

namespace flo::detail::cortex {

/// The inflated surface from the side and from the middle, with its own depth, the template's, and the
/// labels.
struct Portrait {
  Coordinates inflated;
  const files::Source& white;
  std::string side;
  VertexData depth;
  VertexData depth_of_template;
  std::optional<VertexData> labels;
  int threads;

  [[nodiscard]] std::vector<std::string> write(const std::filesystem::path& path) const;
};

}  // namespace flo::detail::cortex
