#pragma once

// A shape under construction.

#include <algorithm>
#include <array>
#include <random>
#include <vector>

#include "flo/detail/mesh/edge_rings.hpp"
#include "shapes.hpp"

namespace flo::test {

using detail::Face;
using detail::Vec3;

inline Index count_of(const std::vector<Vec3>& points) { return static_cast<Index>(points.size()); }

/// From -1 to 1. The standard distributions differ between libraries; the engine does not.
inline double uniform(std::mt19937& random) { return static_cast<double>(random()) / 0x1p31 - 1; }

inline Vec3 random_point(std::mt19937& random) { return {uniform(random), uniform(random), uniform(random)}; }

struct Builder {
  std::vector<Vec3> points;
  std::vector<Face> faces;
};

inline Index add_point(Builder& builder, Vec3 point) {
  builder.points.push_back(point);
  return count_of(builder.points) - 1;
}

inline void add_quad(Builder& builder, Index a, Index b, Index c, Index d) {
  builder.faces.push_back({{a, b, c}});
  builder.faces.push_back({{a, c, d}});
}

inline Shape finished(const Builder& builder) {
  Shape shape{Positions(builder.points.size(), 3), Triangles(builder.faces.size(), 3)};
  for (Index v = 0; v < shape.V.rows(); ++v) {
    shape.V.row(v) << builder.points[v].x, builder.points[v].y, builder.points[v].z;
  }
  for (Index f = 0; f < shape.F.rows(); ++f) {
    for (int j = 0; j < 3; ++j) shape.F(f, j) = builder.faces[f][j];
  }
  return shape;
}

inline Builder builder_of(const Shape& shape) {
  Builder builder;
  for (Index v = 0; v < shape.V.rows(); ++v)
    add_point(builder, {shape.V(v, 0), shape.V(v, 1), shape.V(v, 2)});
  for (Index f = 0; f < shape.F.rows(); ++f) {
    builder.faces.push_back({{shape.F(f, 0), shape.F(f, 1), shape.F(f, 2)}});
  }
  return builder;
}

inline std::vector<Vec3> loop_smoothed_points(const Builder& coarse) {
  std::vector<Vec3> points(coarse.points.size(), Vec3{0, 0, 0});
  std::vector<int> valence(points.size(), 0);
  for (const Face& face : coarse.faces) {
    for (int j = 0; j < 3; ++j) {
      points[face[j]] += coarse.points[face[detail::next(j)]];
      ++valence[face[j]];
    }
  }
  for (std::size_t v = 0; v < points.size(); ++v) {
    const double beta = valence[v] <= 3 ? 3.0 / 16 : 3.0 / (8 * valence[v]);
    points[v] = (1 - valence[v] * beta) * coarse.points[v] + beta * points[v];
  }
  return points;
}

/// One level of Loop subdivision. New vertices follow the old, ordered by the ends of their edges.
inline Builder subdivided(const Builder& coarse) {
  const std::vector<Vec3>& x = coarse.points;
  const detail::EdgeRings rings(coarse.faces, count_of(x));
  std::vector<std::array<Index, 3>> edges;
  for (Index corner = 0; corner < rings.corner_count(); ++corner) {
    if (rings.is_last(corner)) edges.push_back({rings.lower_end(corner), rings.upper_end(corner), corner});
  }
  std::sort(edges.begin(), edges.end());

  Builder fine{loop_smoothed_points(coarse), std::vector<Face>(4 * coarse.faces.size())};
  std::vector<Index> middle(rings.corner_count());
  for (const auto& [a, b, corner] : edges) {
    const Vec3 wings = x[rings.vertex(corner)] + x[rings.vertex(rings.around(corner))];
    middle[corner] = middle[rings.around(corner)] = add_point(fine, 0.375 * (x[a] + x[b]) + 0.125 * wings);
  }
  const std::size_t count = coarse.faces.size();
  for (std::size_t f = 0; f < count; ++f) {
    const Face inner{{middle[3 * f], middle[3 * f + 1], middle[3 * f + 2]}};
    for (int j = 0; j < 3; ++j) {
      fine.faces[j * count + f] = {{coarse.faces[f][j], inner[detail::previous(j)], inner[detail::next(j)]}};
    }
    fine.faces[3 * count + f] = inner;
  }
  return fine;
}

}  // namespace flo::test
