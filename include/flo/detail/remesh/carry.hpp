// Carries named arrays to a new mesh, on the host.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <string>
#include <unordered_set>
#include <vector>

#include "flo/detail/engine/new_mesh.hpp"
#include "flo/detail/mesh/host_mesh.hpp"
#include "flo/types/errors.hpp"
#include "flo/types/named_array.hpp"

namespace flo::detail::remeshing {

inline void check_rows(const std::vector<NamedArray>& arrays, const MeshView& mesh) {
  for (const NamedArray& array : arrays) {
    const std::size_t rows = array.element == Element::vertex ? mesh.positions.rows
                             : array.element == Element::face ? mesh.triangles.rows
                                                              : 3 * mesh.triangles.rows;
    if (array.columns > 0 && array.values.size() == rows * array.columns) continue;
    throw InputError("the array '" + array.name + "' needs " + std::to_string(rows) + " rows, but has " +
                     std::to_string(array.values.size()) + " values in " + std::to_string(array.columns) +
                     " columns");
  }
}

inline std::uint64_t hashed(std::uint64_t key, const NamedArray& array, std::size_t row) {
  for (int column = 0; column < array.columns; ++column) {
    // Adding 0 makes the two zeros one.
    const double value = array.values[row * array.columns + column] + 0.0;
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof(bits));
    key = (key ^ bits ^ bits >> 32U) * 0x9e3779b97f4a7c15 + 1;
    key ^= key >> 29U;
  }
  return key;
}

/// Whether the values on the faces mark regions, as materials do, rather than sample a field.
inline bool marks_regions(const NamedArray& array) {
  const std::size_t rows = array.values.size() / array.columns;
  std::unordered_set<std::uint64_t> kinds;
  for (std::size_t row = 0; row < rows; ++row) {
    kinds.insert(hashed(0, array, row));
    if (kinds.size() > std::max<std::size_t>(rows / 8, 16)) return false;
  }
  return true;
}

/// For each corner, a hash of all the values that it has. Two at one vertex differ across a seam.
inline std::vector<std::uint64_t> corner_keys(const std::vector<NamedArray>& arrays,
                                              const std::vector<Face>& faces) {
  std::vector<std::uint64_t> keys(arrays.empty() ? 0 : 3 * faces.size());
  for (const NamedArray& array : arrays) {
    if (array.element == Element::face && !marks_regions(array)) continue;
    for (std::size_t corner = 0; corner < keys.size(); ++corner) {
      const std::size_t row = array.element == Element::vertex
                                  ? faces[corner / 3][static_cast<int>(corner % 3)]
                              : array.element == Element::face ? corner / 3
                                                               : corner;
      keys[corner] = hashed(keys[corner], array, row);
    }
  }
  return keys;
}

/// Appends a row. Labels, and values beside a missing one, are those of the nearest corner.
inline void append_sample(const NamedArray& array, const std::vector<Face>& faces, const Origin& origin,
                          std::vector<double>& values) {
  const double* weights = origin.weights;
  const auto nearest = static_cast<int>(std::max_element(weights, weights + 3) - weights);
  for (int column = 0; column < array.columns; ++column) {
    const auto at_corner = [&](int c) {
      const std::size_t row =
          array.element == Element::vertex ? faces[origin.triangle][c] : 3 * origin.triangle + c;
      return array.values[row * array.columns + column];
    };
    const double own = at_corner(nearest);
    double value = own;
    for (const int c : {next(nearest), previous(nearest)}) value += weights[c] * (at_corner(c) - own);
    if (array.is_integral) value = array.name == "color" ? std::round(value) : own;
    values.push_back(std::isfinite(value) ? value : own);
  }
}

/// `faces` are the input's.
inline NamedArray carried(const NamedArray& array, const std::vector<Face>& faces, const NewMesh& made) {
  NamedArray result{array.element, array.name, {}, array.columns, array.is_integral};
  if (array.element == Element::face) {
    for (const Index face : made.of_faces) {
      const double* row = array.values.data() + std::size_t{1} * face * array.columns;
      result.values.insert(result.values.end(), row, row + array.columns);
    }
    return result;
  }
  const std::vector<Origin>& origins = array.element == Element::vertex ? made.of_vertices : made.of_corners;
  const std::size_t own = array.element == Element::vertex ? made.own_vertices : 3 * made.own_faces;
  result.values.assign(array.values.data(), array.values.data() + own * array.columns);
  for (std::size_t row = own; row < origins.size(); ++row)
    append_sample(array, faces, origins[row], result.values);
  return result;
}

/// Where the input's copies of a vertex have different values, the new mesh needs copies too. Returns the
/// vertex that each added one is a copy of.
inline std::vector<Index> split_at_seams(const std::vector<NamedArray>& arrays,
                                         const std::vector<Face>& faces, NewMesh& made) {
  const auto differ = [&](const Origin& a, const Origin& b) {
    if (a.triangle == b.triangle) return false;
    std::vector<double> first;
    std::vector<double> second;
    for (const NamedArray& array : arrays) {
      if (array.element != Element::vertex) continue;
      append_sample(array, faces, a, first);
      append_sample(array, faces, b, second);
    }
    // A halfway label may go either way, so only other vertices count.
    bool has_other_vertex = false;
    for (int c = 0; c < 3; ++c) {
      const Face other = faces[b.triangle];
      has_other_vertex |=
          a.weights[c] > 1e-6 && std::count(other.item, other.item + 3, faces[a.triangle][c]) == 0;
    }
    return has_other_vertex &&
           !std::equal(first.begin(), first.end(), second.begin(), [](double u, double v) {
             return !(std::abs(u - v) > 1e-6 * (std::abs(u) + std::abs(v))) && std::isnan(u) == std::isnan(v);
           });
  };
  std::vector<Index> originals;
  std::vector<Index> next_copy(made.of_vertices.size(), none);
  for (std::size_t corner = 0; corner < made.of_corners.size(); ++corner) {
    Index& vertex = made.faces[corner / 3][static_cast<int>(corner % 3)];
    const Index original = vertex;
    while (differ(made.of_vertices[vertex], made.of_corners[corner])) {
      if (next_copy[vertex] == none) {
        next_copy[vertex] = static_cast<Index>(next_copy.size());
        next_copy.push_back(none);
        originals.push_back(original);
        made.of_vertices.push_back(made.of_corners[corner]);
      }
      vertex = next_copy[vertex];
    }
  }
  return originals;
}

}  // namespace flo::detail::remeshing
