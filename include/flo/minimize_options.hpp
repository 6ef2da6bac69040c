#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "flo/options.hpp"
#include "flo/target.hpp"

namespace flo {

/// Curvatures are in units of 1 / R, where R is the radius of the sphere with the component's area.
struct MinimizeOptions : Options {
  /// The reduced volume of each component, above 0 and under 1. Without it the volume is free.
  std::optional<double> volume = {};
  /// Holds each component's own reduced volume instead.
  bool keep_volume = false;
  /// The spontaneous curvature H0: one value, or one for each vertex. A positive one prefers to be convex.
  std::vector<double> curvature = {};
  Held held = {};
  std::vector<Target> targets = {};
  /// Holds the boundary and its neighbours, and so its tangent planes.
  bool clamp = false;
  /// Area-difference elasticity adds area_difference_stiffness * (m - area_difference)^2 to the energy, where
  /// m is the integral of H divided by 4 pi R, which is 1 for a sphere.
  double area_difference_stiffness = 0;
  double area_difference = 1;
  /// As in FlowOptions.
  std::function<bool()> interrupt = {};
};

/// For a FileJob. A file that is named replaces its counterpart above.
struct MinimizeFileOptions : MinimizeOptions {
  /// Text with a value for each vertex, or a PLY file with the property "curvature".
  std::optional<std::filesystem::path> curvature_file = {};
  /// Text with a vertex and its three coordinates on each line.
  std::optional<std::filesystem::path> targets_file = {};
};

}  // namespace flo
