#pragma once

// Colour scales and light. Colours are sRGB, from 0 to 1.

#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>
#include <string>
#include <utility>

#include "geometry.hpp"
#include "message.hpp"

namespace flo::detail::drawing {

using Color = Vec3;

constexpr Color rgb(int hex) { return {(hex >> 16) / 255.0, (hex >> 8 & 255) / 255.0, (hex & 255) / 255.0}; }

/// Evenly spaced colours.
using Ramp = std::array<Color, 5>;

inline constexpr Ramp heat{rgb(0xe4e8ea), rgb(0xfbd668), rgb(0xf28a30), rgb(0xcf2f3c), rgb(0x5c1363)};
inline constexpr Ramp cold_to_warm{rgb(0x1f4fa8), rgb(0x6fa8dc), rgb(0xeeeeea), rgb(0xf0936b), rgb(0xb5172b)};
inline constexpr Ramp dark_to_light{rgb(0x3b1a6b), rgb(0x35609c), rgb(0x239b8e), rgb(0x7cc95a),
                                    rgb(0xf8e63c)};
inline constexpr Ramp dark_squares{rgb(0x2f62ad), rgb(0x1d9a9a), rgb(0x6aa843), rgb(0xe29a26), rgb(0xc8453f)};

/// `share` runs from 0 to 1, and is clamped.
inline Color color_at(const picture::Skin& skin, double share) {
  const Coloring coloring = skin.coloring;
  const bool is_signed = skin.legend && skin.legend->low == -skin.legend->high;
  static const Color clay = to_vector(picture::Material().color);
  if (coloring == Coloring::shaded || coloring == Coloring::texture) return clay;
  if (coloring == Coloring::intersections) return share > 0.5 ? rgb(0xe0162b) : heat.front();
  const Ramp& ramp = coloring == Coloring::distortion               ? heat
                     : coloring == Coloring::curvature || is_signed ? cold_to_warm
                     : coloring == Coloring::values                 ? dark_to_light
                                                                    : dark_squares;
  const double place = (share > 0 ? std::min(share, 1.0) : 0) * 4;
  const int below = std::min(static_cast<int>(place), 3);
  return ramp[below] + (place - below) * (ramp[below + 1] - ramp[below]);
}

inline picture::Legend legend_of(std::string title, double low, double high) {
  constexpr int ticks = 5;
  picture::Legend legend{std::move(title), low, high, {}};
  for (int tick = 0; tick < ticks; ++tick)
    legend.labels.push_back(text(std::setprecision(5), low + (high - low) * tick / (ticks - 1)));
  return legend;
}

inline double share_of(const picture::Legend& legend, double value) {
  return std::clamp((value - legend.low) / (legend.high - legend.low), 0.0, 1.0);
}

/// The least of 1, 2, 4, 6, 8, 10, 20... that is at least `value`: their quarters are short to write.
inline double rounded_up(double value) {
  const double decade = std::pow(10, std::floor(std::log10(value)));
  return value <= decade ? decade : 2 * decade * std::ceil(value / (2 * decade));
}

inline picture::Light light_on(Vec3 normal) {
  constexpr Vec3 key{-0.42, 0.56, 0.714};
  constexpr Vec3 fill{0.8, -0.1, 0.592};
  constexpr Vec3 halfway{-0.227, 0.302, 0.926};
  double highlight = std::max(dot(normal, halfway), 0.0);
  for (int squarings = 0; squarings < 6; ++squarings) highlight *= highlight;
  const double sky = 0.45 + 0.07 * normal.y;
  return {sky + 0.5 * std::max(dot(normal, key), 0.0) + 0.19 * std::max(dot(normal, fill), 0.0),
          0.1 * highlight};
}

}  // namespace flo::detail::drawing
