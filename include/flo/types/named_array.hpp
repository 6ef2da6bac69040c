#pragma once

#include <string>
#include <vector>

namespace flo {

enum class Element { vertex, face, corner };

/// A row of numbers for each vertex, face or corner of a mesh. Row 3t + k belongs to corner k of triangle t.
/// Two names have a meaning: "color" is RGB or RGBA on vertices or faces, from 0 to 1 or as integers to 255,
/// and "uv" is texture coordinates on corners.
struct NamedArray {
  Element element = Element::vertex;
  std::string name;
  /// Row after row.
  std::vector<double> values;
  int columns = 1;
  /// Says that the values are whole numbers, such as labels, and are to be stored as such.
  bool is_integral = false;
};

}  // namespace flo
