#pragma once

// All that flo asks of stb. A build without it throws InputError from each of these, and says so.

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace flo::detail::drawing {

template <class Sample>
struct Decoded {
  int width = 0;
  int height = 0;
  bool had_16_bits = false;
  /// Row by row from the top.
  std::vector<Sample> samples;
};

/// Red, green and blue; from the bytes unless they are null. Throws InputError.
Decoded<std::uint8_t> read_color_image(const std::filesystem::path& path, const std::string* bytes);
/// Grey and opacity. Throws InputError.
Decoded<std::uint16_t> read_grey_image(const std::filesystem::path& path);

std::string encode_png(const std::uint8_t* pixels, int width, int height, int channels);

/// A line of ASCII as rectangles: left, top, right and bottom.
struct Strokes {
  int width;
  std::vector<std::array<int, 4>> boxes;
};
Strokes strokes_of(std::string line);

}  // namespace flo::detail::drawing
