// A count of crossings that shares no code with flo's: every edge against every face, in extended precision.
#pragma once

#include <Eigen/Geometry>
#include <algorithm>
#include <numeric>
#include <set>
#include <vector>

#include "support/parts.hpp"

namespace flo::test {

/// The faces that an edge of another passes through, or whose edges pass through another.
inline std::set<Index> pierced_faces(const Positions& V, const Triangles& F) {
  using Point = Eigen::Matrix<long double, 1, 3>;
  const auto corner = [&](Index f, int c) -> Point { return V.row(F(f, c % 3)).cast<long double>(); };
  const auto volume = [](const Point& a, const Point& b, const Point& c, const Point& d) {
    return (b - a).cross(c - a).dot(d - a);
  };
  const auto pierces = [&](Index f, int edge, Index g) {
    const Point p = corner(f, edge);
    const Point q = corner(f, edge + 1);
    for (int c = 0; c < 3; ++c) {
      if (corner(g, c) == p || corner(g, c) == q) return false;
      if (volume(p, q, corner(g, c), corner(g, c + 1)) * volume(p, q, corner(g, c + 1), corner(g, c + 2)) <=
          0)
        return false;
    }
    return volume(corner(g, 0), corner(g, 1), corner(g, 2), p) *
               volume(corner(g, 0), corner(g, 1), corner(g, 2), q) <
           0;
  };
  std::vector<Eigen::AlignedBox3d> boxes(F.rows());
  for (Index f = 0; f < F.rows(); ++f) {
    for (const Index vertex : F.row(f)) boxes[f].extend(V.row(vertex).transpose());
  }
  std::vector<Index> order(F.rows());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&](Index a, Index b) { return boxes[a].min().x() < boxes[b].min().x(); });
  std::set<Index> pierced;
  for (auto f = order.begin(); f != order.end(); ++f) {
    for (auto g = f + 1; g != order.end() && boxes[*g].min().x() <= boxes[*f].max().x(); ++g) {
      for (int edge = 0; edge < 3 && boxes[*f].intersects(boxes[*g]); ++edge) {
        if (pierces(*f, edge, *g) || pierces(*g, edge, *f)) pierced.insert({*f, *g});
      }
    }
  }
  return pierced;
}

inline std::size_t pierced(const Positions& V, const Shape& shape) {
  return pierced_faces(V, shape.F).size();
}

/// A tube around the torus knot that winds twice one way and three times the other.
inline Shape trefoil(int around, int across, double radius = 0.35) {
  Shape shape = torus(around, across, 2, 1);
  const auto curve = [](double t) {
    return Eigen::RowVector3d((2 + std::cos(3 * t)) * std::cos(2 * t),
                              (2 + std::cos(3 * t)) * std::sin(2 * t), std::sin(3 * t));
  };
  for (auto p : shape.V.rowwise()) {
    const double t = std::atan2(p.y(), p.x());
    const Eigen::RowVector3d tangent = (curve(t + 1e-6) - curve(t)).normalized();
    const Eigen::RowVector3d side = tangent.cross(Eigen::RowVector3d::UnitZ()).normalized();
    p = curve(t) + radius * ((p.head<2>().norm() - 2) * side + p.z() * side.cross(tangent));
  }
  return shape;
}

inline std::vector<Index> vertices_from(Index first, Index end) {
  std::vector<Index> all(end - first);
  std::iota(all.begin(), all.end(), first);
  return all;
}

}  // namespace flo::test
