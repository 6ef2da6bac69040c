#pragma once

#include <cstdint>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <string>

#include "shapes.hpp"

namespace flo::test {

/// A sound FreeSurfer surface: two lines of text, then the counts, positions and triangles in big-endian
/// words.
inline Shape read_freesurfer(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  file.exceptions(std::ios::failbit | std::ios::eofbit);
  std::string line;
  std::getline(std::getline(file, line), line);
  const auto word = [&] {
    std::uint32_t bits = 0;
    for (int byte = 0; byte < 4; ++byte) bits = bits << 8U | static_cast<std::uint32_t>(file.get());
    return bits;
  };
  Shape shape{Positions(word(), 3), Triangles(word(), 3)};
  for (double& coordinate : shape.V.reshaped<Eigen::RowMajor>()) {
    const std::uint32_t bits = word();
    float value = 0;
    std::memcpy(&value, &bits, sizeof value);
    coordinate = value;
  }
  for (auto& vertex : shape.F.reshaped<Eigen::RowMajor>()) vertex = static_cast<Index>(word());
  return shape;
}

}  // namespace flo::test
