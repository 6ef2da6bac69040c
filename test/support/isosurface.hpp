#pragma once

// Meshes such as a volume scanner gives, with their slivers and their uneven valence.

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "builder.hpp"

namespace flo::test {

/// Negative inside a solid.
using Field = std::function<double(Vec3)>;

/// Marching tetrahedra, on a grid over the cube from -1 to 1.
class Isosurface {
 public:
  Isosurface(const Field& field, int cells) : side_(cells + 1) {
    for (int node = 0; node < side_ * side_ * side_; ++node) values_.push_back(field(point(node)));
    std::array<int, 3> strides{1, side_, side_ * side_};
    // Each order of the three axes is a path across the cell, and so one of its six tetrahedra.
    do {
      for (int cell = 0; cell < cells * cells * cells; ++cell) {
        const int first = cell % cells + side_ * (cell / cells % cells + side_ * (cell / cells / cells));
        const int second = first + strides[0];
        cut({first, second, second + strides[1], second + strides[1] + strides[2]});
      }
    } while (std::next_permutation(strides.begin(), strides.end()));
  }

  [[nodiscard]] Shape shape() const { return finished(builder_); }

 private:
  [[nodiscard]] Vec3 point(int node) const {
    const auto along = [&](int steps) { return 2.0 * (steps % side_) / (side_ - 1) - 1; };
    return {along(node), along(node / side_), along(node / side_ / side_)};
  }

  Index crossing(int inside, int outside) {
    const auto [place, is_new] = crossings_.emplace(std::pair(inside, outside), count_of(builder_.points));
    if (is_new) {
      const double share = std::clamp(values_[inside] / (values_[inside] - values_[outside]), 0.05, 0.95);
      add_point(builder_, point(inside) + share * (point(outside) - point(inside)));
    }
    return place->second;
  }

  void cut(std::array<int, 4> nodes) {
    const auto is_inside = [&](int node) { return values_[node] < 0; };
    const auto inside = std::stable_partition(nodes.begin(), nodes.end(), is_inside) - nodes.begin();
    std::vector<Index> corners;
    for (int i = 0; i < inside; ++i) {
      for (auto j = inside; j < 4; ++j) corners.push_back(crossing(nodes[i], nodes[j]));
    }
    // Any three of a cut's crossings in a row are a triangle of it.
    for (std::size_t k = 0; k + 2 < corners.size(); ++k) {
      Face face{{corners[k], corners[k + 1], corners[k + 2]}};
      const Vec3 normal = area_vector(edges_of(builder_.points.data(), face));
      if (dot(normal, builder_.points[face[0]] - point(nodes[k == 0 ? 0 : 1])) < 0)
        std::swap(face[0], face[1]);
      builder_.faces.push_back(face);
    }
  }

  int side_;
  std::vector<double> values_;
  std::map<std::pair<int, int>, Index> crossings_;
  Builder builder_;
};

}  // namespace flo::test
