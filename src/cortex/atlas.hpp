#pragma once

// One hemisphere of the template, read and checked.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#include "file_job/vertex_files.hpp"
#include "flo/io/data_file.hpp"
#include "flo/io/detail/formats.hpp"
#include "message.hpp"
#include "sources.hpp"

namespace flo::detail::cortex {

/// The names of an annotation's regions by their keys, without those that stand for the medial wall.
inline std::map<double, std::string> regions_in(const VertexData& annotation) {
  std::map<double, std::string> names;
  for (const Label& label : annotation.labels) {
    std::string word = label.name;
    std::transform(word.begin(), word.end(), word.begin(), files::lower);
    const bool is_wall = word == "???" || word.find("unknown") != std::string::npos ||
                         word.find("corpuscallosum") != std::string::npos ||
                         word.find("medial_wall") != std::string::npos;
    if (!is_wall) names[label.key] = label.name;
  }
  return names;
}

struct Atlas {
  Atlas(const Template& found, int threads)
      : sphere(files::read_source(found.sphere.value(), threads)),
        triangles(files::triangles_of<Corners>(sphere)) {
    const Index count = sphere.vertex_count();
    if (found.depth) depth = read_feature(*found.depth);
    if (found.curvature) curvature = read_feature(*found.curvature);
    if (found.surface) {
      const Coordinates x = files::read_source(*found.surface, threads).positions;
      if (x.rows() != count)
        throw InputError(text(found.surface->string(), ": it has ", x.rows(),
                              " vertices, but the template's sphere has ", count));
      surface.assign(x.data(), x.data() + x.size());
    }
    for (const auto& [name, path] : found.annotations) {
      const VertexData& data = annotations[name] = io::read_data(path, count);
      if (!data.is_labels || data.columns != 1)
        throw InputError(path.string() + ": it is not one column of labels");
      if (parcellation.empty() || name == "aparc") parcellation = name;
    }
    find_cortex(found);
    // Whatever the template's sign, its depth and its curvature must share it.
    if (!depth.empty() && !curvature.empty() &&
        std::inner_product(depth.begin(), depth.end(), curvature.begin(), 0.0) < 0) {
      for (double& value : curvature) value = -value;
    }
  }

  [[nodiscard]] MeshView view() const { return {view_of(sphere.positions), view_of(triangles)}; }

  files::Source sphere;
  Corners triangles;
  /// Each of these three may be empty.
  std::vector<double> depth;
  std::vector<double> curvature;
  std::vector<double> surface;
  std::map<std::string, VertexData> annotations;
  /// The annotation that names places, if there is any.
  std::string parcellation;
  /// 0 in the medial wall, and otherwise 1.
  std::vector<double> is_cortex;

 private:
  /// About its mean, which is also what a missing value gets.
  [[nodiscard]] std::vector<double> read_feature(const fs::path& path) const {
    VertexData data = io::read_data(path, sphere.vertex_count());
    if (data.columns != 1)
      throw InputError(text(path.string(), ": it has ", data.columns, " values for each vertex, not one"));
    double total = 0;
    double count = 0;
    for (const double value : data.values) {
      if (std::isfinite(value)) total += value, ++count;
    }
    for (double& value : data.values) value = std::isfinite(value) ? value - total / count : 0;
    return data.values;
  }

  void find_cortex(const Template& found) {
    const Index count = sphere.vertex_count();
    is_cortex.assign(count, 0);
    if (found.cortex) {
      for (const Index vertex : read_brain_region(*found.cortex, std::nullopt, count)) is_cortex[vertex] = 1;
    } else if (!parcellation.empty()) {
      const VertexData& labels = annotations.at(parcellation);
      const std::map<double, std::string> regions = regions_in(labels);
      for (Index i = 0; i < count; ++i)
        is_cortex[i] = !std::isnan(labels.values[i]) && regions.count(labels.values[i]) > 0 ? 1 : 0;
    }
    // What leaves out more than this is an atlas of a few regions, and does not show the wall.
    if (std::accumulate(is_cortex.begin(), is_cortex.end(), 0.0) < 0.8 * count) is_cortex.assign(count, 1);
  }
};

}  // namespace flo::detail::cortex
