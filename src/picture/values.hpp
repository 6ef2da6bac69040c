#pragma once

// The colouring of values and of labels on the vertices.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "flo/types/vertex_data.hpp"
#include "skin.hpp"
#include "vertex_data/data_file.hpp"

namespace flo::detail::drawing {

inline std::vector<double> first_column(const VertexData& data) {
  std::vector<double> values(data.rows());
  for (std::size_t row = 0; row < values.size(); ++row) values[row] = data.values[row * data.columns];
  return values;
}

/// Vertices without a label, or with a transparent one, are grey.
inline Skin label_skin(VertexData data, const Corners& F) {
  vertex_data::complete_labels(data);
  std::map<double, Color> colors;
  for (const Label& label : data.labels) {
    if (label.color[3] > 0) colors.emplace(label.key, Color{label.color[0], label.color[1], label.color[2]});
  }
  std::vector<Float3> of_vertices;
  for (const double key : first_column(data)) {
    const auto found = std::isfinite(key) ? colors.find(key) : colors.end();
    of_vertices.push_back(narrow(found != colors.end() ? found->second : rgb(0xb0b0b0)));
  }
  CornerValues corners(F.size());
  for (Index corner = 0; corner < F.size(); ++corner) corners[corner] = of_vertices[vertex_at(F, corner)];
  return {Coloring::labels, std::move(corners)};
}

/// Values of both signs get a scale that has 0 in its middle, and others one from about their least.
inline picture::Legend legend_for(const VertexData& data, std::vector<double> values,
                                  std::optional<double> limit) {
  values.erase(
      std::remove_if(values.begin(), values.end(), [](double value) { return !(std::abs(value) < 1e300); }),
      values.end());
  if (values.empty()) throw InputError("none of the values is finite");
  const bool is_named = !data.column_metadata.empty() && data.column_metadata[0].count("Name") > 0;
  const std::string title = is_named ? data.column_metadata[0].at("Name") : "values";
  const bool is_flat = usual_limit(values, 0.02) == usual_limit(values, 0.98);
  const double low = usual_limit(values, is_flat ? 0 : 0.02);
  const double high = usual_limit(values, is_flat ? 1 : 0.98);
  if (low < 0 && (high > 0 || limit)) {
    const double reach = limit.value_or(rounded_up(std::max(-low, high)));
    return legend_of(title, -reach, reach);
  }
  if (limit) return legend_of(title, 0, *limit);
  const double unit = rounded_up(std::max({high - low, 1e-4 * std::abs(high), 1e-300})) / 8;
  return legend_of(title, unit * std::floor(low / unit),
                   unit * std::max(std::ceil(high / unit), std::floor(low / unit) + 1));
}

/// Of the first column. A value that is not finite looks like 0.
inline Skin data_skin(const VertexData& data, const Corners& F, std::optional<double> limit) {
  if (data.is_labels) return label_skin(data, F);
  const std::vector<double> values = first_column(data);
  const picture::Legend legend = legend_for(data, values, limit);
  CornerValues corners(F.size());
  for (Index corner = 0; corner < F.size(); ++corner) {
    const double value = values[vertex_at(F, corner)];
    corners[corner] = narrow({share_of(legend, std::isfinite(value) ? value : 0), 0, 0});
  }
  return {Coloring::values, std::move(corners), legend};
}

inline void check_data(const VertexData& data, Eigen::Index vertex_count) {
  if (data.rows() != vertex_count)
    throw InputError(text("the values are for ", data.rows(), " vertices, but the mesh has ", vertex_count));
}

}  // namespace flo::detail::drawing
