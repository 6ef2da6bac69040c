#pragma once

// Telling labels from measurements, and noticing the regions that resampling loses.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "flo/detail/core/short_text.hpp"
#include "flo/detail/geometry/triangle.hpp"
#include "flo/types/vertex_data.hpp"

namespace flo::detail::resampling {

inline constexpr const char* taken_for_labels =
    "the values are whole and lie in patches, so they went by vote as labels do; to blend them, give "
    "--no-labels or labels=False";

/// Apart from the missing ones.
inline bool are_whole(const std::vector<double>& values) {
  return std::all_of(values.begin(), values.end(), [](double value) {
    return std::isnan(value) || (std::abs(value) < 0x1p53 && value == std::floor(value));
  });
}

/// Whether nearly every vertex shares its value with a neighbour. Counts and scanners' whole numbers do not,
/// once their background is left aside.
inline bool lie_in_patches(const VertexData& data, const std::vector<Face>& faces) {
  const std::size_t columns = data.columns;
  std::size_t marked = 0;
  std::size_t joined = 0;
  // A few columns tell enough of a long series.
  for (std::size_t column = 0; column < columns; column += 1 + columns / 8) {
    const auto value = [&](Index vertex) { return data.values[columns * vertex + column]; };
    std::vector<bool> is_joined(data.rows());
    for (const Face& face : faces) {
      for (int k = 0; k < 3; ++k) {
        if (value(face[k]) == value(face[(k + 1) % 3]))
          is_joined[face[k]] = is_joined[face[(k + 1) % 3]] = true;
      }
    }
    std::map<double, Index> counts;
    for (Index vertex = 0; vertex < data.rows(); ++vertex) {
      if (!std::isnan(value(vertex))) ++counts[value(vertex)];
    }
    const auto background =
        std::max_element(counts.begin(), counts.end(), [](auto& a, auto& b) { return a.second < b.second; });
    for (Index vertex = 0; vertex < data.rows(); ++vertex) {
      if (std::isnan(value(vertex)) || value(vertex) == background->first) continue;
      ++marked;
      joined += is_joined[vertex] ? 1 : 0;
    }
  }
  return marked > 0 && 10 * joined >= 9 * marked;
}

inline void warn_of_lost_regions(const VertexData& before, const VertexData& after,
                                 std::vector<std::string>& warnings) {
  constexpr std::size_t most_named = 20;
  const std::size_t columns = before.columns;
  std::map<double, std::string> lost;
  for (std::size_t column = 0; column < columns; ++column) {
    std::map<double, std::string> own;
    for (std::size_t k = column; k < before.values.size(); k += columns) {
      if (std::isfinite(before.values[k])) own.try_emplace(before.values[k]);
    }
    for (std::size_t k = column; k < after.values.size(); k += columns) {
      if (std::isfinite(after.values[k])) own.erase(after.values[k]);
    }
    lost.merge(own);
  }
  if (lost.empty()) return;
  for (const Label& label : before.labels) {
    if (lost.count(label.key) > 0) lost[label.key] = label.name;
  }
  std::string names;
  std::size_t count = 0;
  for (const auto& [key, name] : lost) {
    if (++count <= most_named)
      names += (count > 1 ? ", " : "") + (name.empty() ? short_text(key) : "'" + name + "'");
  }
  warnings.push_back((count == 1 ? "1 region has" : std::to_string(count) + " regions have") +
                     " no vertex left on the new sphere: " + names +
                     (count > most_named ? " and others" : ""));
}

}  // namespace flo::detail::resampling
