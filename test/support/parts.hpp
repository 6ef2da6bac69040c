#pragma once

// Machined parts, and meshes as exporters split them.

#include <Eigen/Geometry>
#include <array>
#include <map>
#include <utility>
#include <vector>

#include "builder.hpp"

namespace flo::test {

/// From the origin to (x, y, z), evenly meshed with unit squares.
inline Shape box(int x, int y, int z) {
  const std::array size{x, y, z};
  Builder builder;
  std::map<std::array<int, 3>, Index> numbers;
  for (int side = 0; side < 6; ++side) {
    const int axis = side / 2;
    const int u = (axis + 2 - side % 2) % 3;
    const int v = 3 - axis - u;
    const auto vertex = [&](int i, int j) {
      std::array<int, 3> p{};
      p.at(axis) = side % 2 * size.at(axis);
      p.at(u) = i;
      p.at(v) = j;
      const auto [place, is_new] = numbers.emplace(p, count_of(builder.points));
      if (is_new) add_point(builder, {1.0 * p[0], 1.0 * p[1], 1.0 * p[2]});
      return place->second;
    };
    for (int i = 0; i < size.at(u); ++i) {
      for (int j = 0; j < size.at(v); ++j) {
        const std::array quad{vertex(i, j), vertex(i + 1, j), vertex(i + 1, j + 1), vertex(i, j + 1)};
        add_quad(builder, quad[0], quad[1], quad[2], quad[3]);
      }
    }
  }
  return finished(builder);
}

/// A closed cylinder of radius 1 along z as a CAD program writes it: long slivers, and a fan for each cap.
inline Shape pipe(int around, double length) {
  Builder builder{{{0, 0, 0}, {0, 0, length}}, {}};
  for (int k = 0; k < around; ++k) {
    const double angle = 2 * detail::pi * k / around;
    const Index low = add_point(builder, {std::cos(angle), std::sin(angle), 0});
    const Index high = add_point(builder, {std::cos(angle), std::sin(angle), length});
    const Index next = 2 + 2 * ((k + 1) % around);
    add_quad(builder, low, next, next + 1, high);
    builder.faces.push_back({{0, next, low}});
    builder.faces.push_back({{1, high, next + 1}});
  }
  return finished(builder);
}

inline Shape moved(Shape shape, double x, double y, double z) {
  shape.V.rowwise() += Eigen::RowVector3d(x, y, z);
  return shape;
}

/// So that no face lies along the axes.
inline Shape tilted(Shape shape) {
  shape.V *= Eigen::AngleAxisd(1, Eigen::Vector3d(1, 2, 3).normalized()).toRotationMatrix();
  return shape;
}

inline Positions rows_at(const Positions& V, const std::vector<Index>& vertices) {
  Positions rows(vertices.size(), 3);
  for (Index i = 0; i < rows.rows(); ++i) rows.row(i) = V.row(vertices[i]);
  return rows;
}

struct Split {
  Shape shape;
  /// For each vertex, the one that it is a copy of.
  std::vector<Index> originals;
};

/// Gives each chart its own vertices. chart_of(face) is a number.
template <class ChartOf>
Split split_into_charts(const Shape& whole, ChartOf chart_of) {
  Split split{whole, {}};
  std::map<std::pair<Index, Index>, Index> numbers;
  for (Index f = 0; f < whole.F.rows(); ++f) {
    for (Index& vertex : split.shape.F.row(f)) {
      const auto [place, is_new] =
          numbers.emplace(std::pair<Index, Index>(chart_of(f), vertex), numbers.size());
      if (is_new) split.originals.push_back(vertex);
      vertex = place->second;
    }
  }
  split.shape.V = rows_at(whole.V, split.originals);
  return split;
}

/// A chart for each octant.
inline Split seamed(const Shape& whole) {
  return split_into_charts(whole, [&](Index f) {
    const auto p = whole.V.row(whole.F(f, 0));
    return (p.x() > 0 ? 1 : 0) + (p.y() > 0 ? 2 : 0) + (p.z() > 0 ? 4 : 0);
  });
}

inline Split soup(const Shape& whole) {
  return split_into_charts(whole, [](Index f) { return f; });
}

}  // namespace flo::test
