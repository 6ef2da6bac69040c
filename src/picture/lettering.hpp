#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "image.hpp"

namespace flo::detail::drawing {

/// Captions and the legend, in a size that suits the image.
class Lettering {
 public:
  explicit Lettering(Image& image)
      : image_(image), dot_(std::max(1, std::min(image.width(), image.height()) / 360)) {}

  [[nodiscard]] int caption_height() const { return 18 * dot_; }
  [[nodiscard]] int legend_height() const { return 44 * dot_; }

  /// Centred, and cut short if it is wider than `room`.
  void write(const std::string& words, int middle, int top, int room) {
    std::string line = in_ascii(words);
    while (line.size() > 3 && strokes_of(line).width * dot_ > room) line.replace(line.size() - 4, 4, "...");
    const Strokes strokes = strokes_of(line);
    const int left = middle - strokes.width * dot_ / 2;
    for (const auto& box : strokes.boxes)
      image_.fill(left + box[0] * dot_, top + box[1] * dot_, left + box[2] * dot_, top + box[3] * dot_, ink);
  }

  /// Along the bottom.
  void draw_legend(const picture::Legend& legend, const picture::Skin& skin) {
    const auto ticks = static_cast<int>(legend.labels.size());
    const int length = std::min(240 * dot_, image_.width() * 3 / 4);
    const int left = (image_.width() - length) / 2;
    const int top = image_.height() - legend_height();
    write(legend.title, image_.width() / 2, top, image_.width());
    for (int x = 0; x < length; ++x) {
      image_.fill(left + x, top + 13 * dot_, left + x + 1, top + 22 * dot_,
                  color_at(skin, x / (length - 1.0)));
    }
    for (int tick = 0; tick < ticks; ++tick) {
      const int x = left + (length - dot_) * tick / (ticks - 1);
      image_.fill(x, top + 22 * dot_, x + dot_, top + 25 * dot_, ink);
      write(legend.labels[tick], x, top + 28 * dot_, image_.width());
    }
  }

 private:
  static constexpr Color ink = rgb(0x40464e);

  /// The font has nothing else, so each other UTF-8 character becomes a question mark.
  static std::string in_ascii(const std::string& words) {
    std::string line;
    for (const unsigned char c : words) {
      if ((c & 0xc0) != 0x80) line += c >= ' ' && c <= '~' ? static_cast<char>(c) : '?';
    }
    return line;
  }

  Image& image_;
  int dot_;
};

}  // namespace flo::detail::drawing
