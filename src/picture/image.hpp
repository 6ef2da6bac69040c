#pragma once

#include <cstdint>
#include <filesystem>
#include <utility>
#include <vector>

#include "colors.hpp"
#include "stb.hpp"

namespace flo::detail::drawing {

/// Rows run from the top.
class Image {
 public:
  /// Of one colour: white, or nothing at all.
  Image(int width, int height, bool transparent)
      : width_(width),
        height_(height),
        channels_(transparent ? 4 : 3),
        bytes_(std::size_t{1} * width * height * channels_, transparent ? 0 : 255) {}

  /// Throws InputError.
  Image(const std::filesystem::path& path, const std::string* bytes) {
    Decoded<std::uint8_t> decoded = read_color_image(path, bytes);
    width_ = decoded.width;
    height_ = decoded.height;
    bytes_ = std::move(decoded.samples);
  }

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] int height() const { return height_; }

  /// Covers a share of the pixel, if it is in the image, which must still be blank there or be wholly
  /// covered.
  void paint(int x, int y, Color color, double cover = 1) {
    if (x < 0 || y < 0 || x >= width_ || y >= height_) return;
    const auto byte = [](double value) {
      return static_cast<std::uint8_t>(std::lround(255 * std::clamp(value, 0.0, 1.0)));
    };
    std::uint8_t* pixel = &bytes_[offset(x, y)];
    if (channels_ == 4) {
      pixel[3] = byte(cover);
    } else {
      color = cover * color + (1 - cover) * Color{1, 1, 1};
    }
    pixel[0] = byte(color.x);
    pixel[1] = byte(color.y);
    pixel[2] = byte(color.z);
  }

  void fill(int left, int top, int right, int bottom, Color color) {
    for (int y = top; y < bottom; ++y) {
      for (int x = left; x < right; ++x) paint(x, y, color);
    }
  }

  /// Bilinear. The image repeats, and v points up.
  [[nodiscard]] Color sample(double u, double v) const {
    const double x = (u - std::floor(u) + 1) * width_ - 0.5;
    const double y = (std::ceil(v) - v + 1) * height_ - 0.5;
    const auto left = static_cast<int>(x);
    const auto top = static_cast<int>(y);
    const auto along = [&](int row) {
      return at(left, row) + (x - left) * (at(left + 1, row) - at(left, row));
    };
    const Color upper = along(top);
    return upper + (y - top) * (along(top + 1) - upper);
  }

  [[nodiscard]] int channels() const { return channels_; }
  [[nodiscard]] std::vector<std::uint8_t> take_pixels() { return std::move(bytes_); }

 private:
  [[nodiscard]] std::size_t offset(int x, int y) const {
    return (std::size_t{1} * y * width_ + x) * channels_;
  }

  [[nodiscard]] Color at(int x, int y) const {
    const std::uint8_t* pixel = &bytes_[offset(x % width_, y % height_)];
    return (1 / 255.0) * Color{1.0 * pixel[0], 1.0 * pixel[1], 1.0 * pixel[2]};
  }

  int width_ = 0;
  int height_ = 0;
  int channels_ = 3;
  std::vector<std::uint8_t> bytes_;
};

}  // namespace flo::detail::drawing
