#pragma once

// Polygons that are hard to triangulate.

#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "shapes.hpp"

namespace flo::test {

using Outline = std::vector<Eigen::Vector2d>;

template <class Radius>
Outline round_outline(int count, const Radius& radius) {
  Outline outline;
  for (int i = 0; i < count; ++i) {
    const double angle = full_turn * i / count;
    outline.emplace_back(radius(i) * Eigen::Vector2d(std::cos(angle), std::sin(angle)));
  }
  return outline;
}

/// Columns of whole heights above and below an axis, which puts many corners on common lines.
template <class Height>
Outline skyline(int columns, const Height& height) {
  Outline outline;
  for (int side : {1, -1}) {
    for (int i = 0; i < columns; ++i) {
      const int x = side > 0 ? i : columns - i;
      const Eigen::Vector2d start(x, side * height(i));
      if (outline.empty() || outline.back() != start) outline.push_back(start);
      outline.emplace_back(x + side, start.y());
    }
  }
  return outline;
}

inline Outline spiral(int count) {
  Outline outline(count);
  for (int i = 0; i < count / 2; ++i) {
    const double turns = i / 500.0;
    const Eigen::Vector2d direction(std::cos(full_turn * turns), std::sin(full_turn * turns));
    outline[i] = (1.5 + turns) * direction;
    outline[count - 1 - i] = (1 + turns) * direction;
  }
  return outline;
}

inline Outline long_strip(int count) {
  Outline strip{{count, 5}, {0, 5}};
  for (int i = 0; i < count; ++i) strip.emplace_back(i, 0);
  return strip;
}

/// Each makes one of about that many corners.
inline constexpr std::array<std::pair<const char*, Outline (*)(int)>, 4> awkward_outlines{
    {{"star", [](int count) { return round_outline(count, [](int i) { return 1 + i % 2; }); }},
     {"skyline", [](int count) { return skyline(count / 4, [](int i) { return 1 + 1000 * (i % 2); }); }},
     {"spiral", spiral},
     {"strip", long_strip}}};

}  // namespace flo::test
