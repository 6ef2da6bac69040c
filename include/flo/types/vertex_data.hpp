#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "flo/types/view.hpp"

namespace flo {

/// A region of an atlas.
struct Label {
  /// The value that its vertices have.
  int key = 0;
  std::string name;
  /// Red, green, blue and opacity, from 0 to 1.
  std::array<double, 4> color = {0, 0, 0, 1};
};

/// Names and values, with the names that GIFTI uses.
using Metadata = std::map<std::string, std::string>;

/// Values, labels or a time series on the vertices of a surface.
struct VertexData {
  /// A row for each vertex, row after row. NaN is a missing value.
  std::vector<double> values;
  int columns = 1;
  /// Says that the values are the keys of labels, which are never averaged.
  bool is_labels = false;
  std::vector<Label> labels = {};
  /// Of the file, and of each column if any has some. A column's GIFTI intent is under "Intent". Of the
  /// columns that came from one array, the first has it all.
  Metadata metadata = {};
  std::vector<Metadata> column_metadata = {};
  /// From a .label file: the x, y, z and value of each vertex, which are NaN outside the region.
  std::vector<double> points = {};
  /// Of reading.
  std::vector<std::string> warnings = {};

  [[nodiscard]] Index rows() const { return columns > 0 ? static_cast<Index>(values.size() / columns) : 0; }
};

}  // namespace flo
