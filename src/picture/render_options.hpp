#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <map>
#include <string>

#include "flo/render.hpp"
#include "flo/text.hpp"

namespace flo::detail::drawing {

inline picture::Coloring coloring_of(const RenderOptions& options) {
  if (options.values) {
    if (!options.color.empty()) throw OptionError("give --values or --color, not both");
    return options.values->is_labels ? picture::Coloring::labels : picture::Coloring::values;
  }
  const std::string name = !options.color.empty() ? options.color : options.texture ? "texture" : "shaded";
  for (int i = 0; i <= static_cast<int>(picture::Coloring::intersections); ++i) {
    if (name == name_of(static_cast<picture::Coloring>(i))) return static_cast<picture::Coloring>(i);
  }
  throw OptionError("--color: '" + name +
                    "' is not shaded, distortion, curvature, checker, texture or intersections");
}

inline picture::Camera camera_of(const RenderOptions& options) {
  if (options.up != "y" && options.up != "z") throw OptionError("--up: '" + options.up + "' is not y or z");
  picture::Camera camera;
  camera.z_is_up = options.up == "z";
  if (!options.view) return camera;
  const std::map<std::string, std::string> sides{{"front", "0,0"},  {"back", "180,0"}, {"left", "-90,0"},
                                                 {"right", "90,0"}, {"top", "0,90"},   {"bottom", "0,-90"}};
  const std::string angles = sides.count(*options.view) > 0 ? sides.at(*options.view) : *options.view;
  const std::size_t comma = angles.find(',');
  camera.azimuth = std::fmod(parse_number(angles.substr(0, comma)).value_or(NAN), 360);
  camera.elevation = std::fmod(parse_number(angles.substr(comma + 1)).value_or(NAN), 360);
  if (comma == std::string::npos || std::isnan(camera.azimuth + camera.elevation)) {
    throw OptionError("--view: '" + angles +
                      "' is not front, back, left, right, top, bottom, or two angles such as 35,15");
  }
  return camera;
}

inline void check_options(const RenderOptions& options, bool has_before) {
  using picture::Coloring;
  const Coloring coloring = coloring_of(options);
  camera_of(options);
  for (const int side : options.size.value_or(std::array{16, 16})) {
    if (side < 16 || side > 8192) throw OptionError("--size: the sides must be from 16 to 8192");
  }
  if (options.limit && !(*options.limit >= 1e-12 && *options.limit <= 1e12))
    throw OptionError("--limit: it must be a number from 1e-12 to 1e12");
  if (options.texture && coloring != Coloring::texture)
    throw OptionError("--texture goes only with --color texture");
  if (coloring == Coloring::distortion) {
    if (!has_before) throw OptionError("--color distortion needs the original mesh: give --before MESH");
    if (options.limit && *options.limit <= 1) throw OptionError("--limit must be above 1 for distortion");
  } else if (options.limit && coloring != Coloring::curvature && coloring != Coloring::values) {
    throw OptionError("--limit goes only with --color distortion or curvature, or with --values");
  }
}

inline void check_picture_name(const std::filesystem::path& path) {
  if (!files::is_keyword(path.extension().string(), ".png"))
    throw OptionError(path.string() + ": a picture's name must end in .png");
}

}  // namespace flo::detail::drawing
