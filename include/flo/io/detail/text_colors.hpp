#pragma once

// Colours as OBJ and OFF spell them.

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "flo/io/detail/flaws.hpp"

namespace flo::detail::files {

/// The numbers that follow a vertex or a face on its line.
struct Extras {
  std::array<double, 6> values{};
  std::array<bool, 6> has_point{};
  /// Also those that there is no room for.
  std::size_t count = 0;

  void read_one(Scanner& text) {
    const double value = text.optional_number().value_or(NAN);
    if (count < values.size()) {
      values[count] = value;
      has_point[count] = text.last().find('.') != std::string_view::npos;
    }
    ++count;
  }
};

/// Whole numbers run to 255 and decimals to 1, and a file may have both. Where it does, the decimals are
/// brought to 255. Other files are left to finish_colors, since many write 1 for 1.0, and some 255.0 for 255.
class TextColors {
 public:
  void set(std::size_t row, const Extras& extras, const Scanner& at, Flaws& flaws) {
    Color color = no_color;
    for (std::size_t k = 0; k < std::min(extras.count, color.size()); ++k) {
      if (!std::isfinite(extras.values[k]))
        return flaws.note(at, "a colour is not made of finite numbers, and is taken as white");
      color[k] = color_channel(extras.values[k]);
    }
    const auto& point = extras.has_point;
    rows_.resize(row);
    rows_.push_back({color, {point[0] || point[1] || point[2], extras.count > 3 && point[3]}});
  }

  void append(std::size_t first_row, const TextColors& more) {
    if (more.rows_.empty()) return;
    rows_.resize(first_row);
    rows_.insert(rows_.end(), more.rows_.begin(), more.rows_.end());
  }

  [[nodiscard]] std::vector<Color> on_one_scale() const {
    std::array<std::array<float, 2>, 2> largest{};
    for (const Row& row : rows_) {
      for (int k = 0; k < 4; ++k) {
        float& most = largest[k / 3][row.is_decimal[k / 3] ? 1 : 0];
        most = std::max(most, row.color[k]);
      }
    }
    std::vector<Color> colors;
    for (const Row& row : rows_) {
      Color& color = colors.emplace_back(row.color);
      for (int k = 0; k < 4; ++k) {
        const auto [whole, decimal] = largest[k / 3];
        if (row.is_decimal[k / 3] && whole >= 2 && decimal < 2) color[k] *= 255;
      }
    }
    return colors;
  }

 private:
  struct Row {
    Color color = no_color;
    /// The colour, and its opacity.
    std::array<bool, 2> is_decimal{};
  };

  std::vector<Row> rows_;
};

}  // namespace flo::detail::files
