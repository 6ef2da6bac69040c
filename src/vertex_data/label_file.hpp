#pragma once

// FreeSurfer's .label, which lists one region. After a comment and a count, each line has a vertex, its
// position and a value.

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "annotation.hpp"
#include "flo/io/detail/freesurfer/volume_geometry.hpp"

namespace flo::detail::vertex_data {

/// The comment names the subject, and the space that the positions are in.
inline constexpr const char* label_comment_key = "LabelComment";

/// Fills `points` with four numbers for each vertex that is listed.
inline std::vector<Index> read_label_vertices(std::string_view bytes, Index vertex_count,
                                              std::vector<double>& points) {
  files::Scanner lines(bytes);
  const auto whole = [&](const char* what, Index most) {
    if (!lines.more()) lines.fail(text("the file is cut short: it ends before ", what));
    const std::string_view word = lines.word();
    const double value = files::to_number(word).value_or(-1);
    if (!(value >= 0 && value <= most && value == std::floor(value)))
      lines.fail(text(files::quote(word), " is not ", what, " from 0 to ", most));
    return static_cast<Index>(value);
  };
  std::vector<Index> vertices;
  for (Index left = whole("a count", max_vertices); left > 0; --left) {
    while (lines.more_on_line()) lines.word();
    vertices.push_back(whole("a vertex", vertex_count - 1));
    for (int k = 0; k < 4; ++k)
      points.push_back(lines.more_on_line() ? files::to_number(lines.word()).value_or(NAN) : 0);
  }
  return vertices;
}

inline VertexData read_label(std::string_view bytes, Index vertex_count) {
  if (vertex_count == 0)
    throw InputError("a label file does not say how many vertices its surface has; give that number");
  VertexData data{std::vector<double>(vertex_count),
                  1,
                  true,
                  {{0, "???", {1, 1, 1, 0}}, {1, "region", {0.8, 0.2, 0.2, 1}}}};
  if (files::starts_with(bytes, "#"))
    data.metadata[label_comment_key] = bytes.substr(1, bytes.find_first_of("\r\n") - 1);
  std::vector<double> listed;
  const std::vector<Index> vertices = read_label_vertices(bytes, vertex_count, listed);
  data.points.assign(4 * data.values.size(), NAN);
  for (std::size_t row = 0; row < vertices.size(); ++row) {
    data.values[vertices[row]] = 1;
    std::copy_n(&listed[4 * row], 4, &data.points[std::size_t{4} * vertices[row]]);
  }
  return data;
}

/// The key of the only region that has vertices, or NaN if there is none.
inline double only_region(const VertexData& data, std::vector<std::string>& warnings) {
  std::map<double, const Label*> regions;
  for (const double key : data.values) regions.emplace(key, nullptr);
  const std::size_t keys = regions.size();
  for (const Label& label : data.labels) {
    if (is_background(label)) regions.erase(label.key);
    if (regions.count(label.key) > 0) regions[label.key] = &label;
  }
  if (keys == 2 && regions.size() == 2 && regions.count(0) > 0) {
    warnings.push_back("a label file holds one region, so " + files::quote(regions[0]->name) +
                       " is left out");
    regions.erase(0);
  }
  if (regions.size() > 1)
    throw InputError("a label file holds one region; end the name in .annot or .label.gii");
  return regions.empty() ? NAN : regions.begin()->first;
}

/// Of plain values, it lists those that are neither 0 nor missing. Positions that are not known are 0.
inline std::string label_bytes(const VertexData& data, std::vector<std::string>& warnings) {
  if (data.columns != 1)
    throw InputError("a label file holds one column; end the name in .label.gii or .func.gii");
  const double region = data.is_labels ? only_region(data, warnings) : NAN;
  const bool has_points = data.points.size() == 4 * data.values.size();
  files::Buffer lines;
  Index count = 0;
  for (std::size_t vertex = 0; vertex < data.values.size(); ++vertex) {
    const double value = data.values[vertex];
    if (data.is_labels ? value != region : value == 0 || std::isnan(value)) continue;
    ++count;
    lines.number(static_cast<Index>(vertex));
    for (std::size_t k = 0; k < 4; ++k) {
      const double known = has_points ? data.points[4 * vertex + k] : k == 3 ? value : 0;
      lines.spaced(std::isfinite(known) ? known : 0.0);
    }
    lines.text("\n");
  }
  const std::string comment = files::entry_of(data.metadata, label_comment_key);
  return text('#', comment.empty() ? "!ascii label, written by flo" : comment, '\n', count, '\n',
              lines.bytes());
}

}  // namespace flo::detail::vertex_data
