#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "flo/options.hpp"
#include "flo/target.hpp"

namespace flo {

/// Something that a surface and a template both have, such as sulcal depth. Its mean and scale do not matter.
struct Feature {
  /// A value for each vertex of the surface, and for each vertex of the template.
  std::vector<double> own;
  std::vector<double> of_template;
  /// Beside the other features.
  double weight = 1;
};

struct RegisterSettings : Options {
  /// Multiplies the features' pull, from 0 to 100. More gives a closer match and more distortion.
  double strength = 1;
};

struct RegisterOptions : RegisterSettings {
  std::vector<Feature> features = {};
  /// Vertices of the surface, and the places on the template's sphere that they should reach.
  std::vector<Target> landmarks = {};
};

/// A Feature in two files. `own` may also name a vertex property of the surface's file.
struct FeatureFiles {
  std::filesystem::path own;
  std::filesystem::path of_template;
  double weight = 1;
};

/// For a FileJob.
struct RegisterFileOptions : RegisterSettings {
  /// The template's sphere.
  std::filesystem::path sphere;
  std::vector<FeatureFiles> features = {};
  /// Text whose lines have a vertex of the surface, and then a vertex of the template or x, y and z.
  std::optional<std::filesystem::path> landmarks_file = {};
};

namespace detail {

struct RegisterRequest : RegisterOptions {
  /// Read only while the job starts.
  MeshView sphere;
  /// Adds the vertex array "sphere" to the report: unit vectors, before the rotation and the features' pull.
  bool keeps_first_map = false;
};

}  // namespace detail
}  // namespace flo
