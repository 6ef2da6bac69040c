// Proves that two triangles have no point in common, beyond the corners that they share, by finding a plane
// between them. Any plane will do, so only the heights over it need a bound on their rounding. A pair that
// cannot be proved apart counts as touching.
#pragma once

#include <cmath>

#include "flo/detail/geometry/triangle.hpp"

namespace flo::detail {

FLO_HD inline double largest_coordinate(Vec3 v) {
  return greater(std::fabs(v.x), greater(std::fabs(v.y), std::fabs(v.z)));
}

/// Coordinates must be small enough that their fourth powers are finite.
struct Separation {
  /// Triangles also touch if they come within about this share of their size.
  double slack = 0;

  /// Corners with the same number are shared. A triangle is apart from its own copy.
  [[nodiscard]] FLO_HD bool holds(Face a, const Triple<Vec3>& p, Face b, const Triple<Vec3>& q) const {
    int shared = 0;
    int shared_in_a = 0;
    int shared_in_b = 0;
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 3; ++j) {
        if (a[i] == b[j]) ++shared, shared_in_a += i, shared_in_b += j;
      }
    }
    if (shared == 0) return are_apart(p, q);
    if (shared == 1) return part_at_corner(turned(p, shared_in_a), turned(q, shared_in_b));
    return shared > 2 || part_at_edge(turned(p, 3 - shared_in_a), q[3 - shared_in_b]);
  }

 private:
  /// A difference and a dot product of three terms round by less than this share of their terms' sizes.
  static constexpr double rounding = 2e-15;

  FLO_HD static Triple<Vec3> turned(const Triple<Vec3>& p, int first) {
    return first == 0 ? p : first == 1 ? Triple<Vec3>{{p[1], p[2], p[0]}} : Triple<Vec3>{{p[2], p[0], p[1]}};
  }

  [[nodiscard]] FLO_HD double margin(Vec3 axis, double size) const {
    return (rounding + slack) * size * (std::fabs(axis.x) + std::fabs(axis.y) + std::fabs(axis.z)) + 1e-300;
  }

  /// A segment is a triangle whose last two corners coincide.
  [[nodiscard]] FLO_HD bool are_apart(Triple<Vec3> p, Triple<Vec3> q) const {
    const Vec3 origin = q[0];
    double size = 0;
    for (int c = 0; c < 3; ++c) {
      p[c] -= origin, q[c] -= origin;
      size = greater(size, greater(largest_coordinate(p[c]), largest_coordinate(q[c])));
    }
    const auto separates = [&](Vec3 axis) {
      const Triple<double> s{{dot(axis, p[0]), dot(axis, p[1]), dot(axis, p[2])}};
      const Triple<double> t{{0, dot(axis, q[1]), dot(axis, q[2])}};
      const auto gap = [](const Triple<double>& low, const Triple<double>& high) {
        return lesser(high[0], lesser(high[1], high[2])) - greater(low[0], greater(low[1], low[2]));
      };
      return greater(gap(s, t), gap(t, s)) > margin(axis, size);
    };
    if (separates((p[0] + p[1] + p[2]) - (q[1] + q[2]))) return true;
    const Edges e = edges_of(p[0], p[1], p[2]);
    const Edges f = edges_of(q[0], q[1], q[2]);
    const Vec3 m = cross(e[0], e[1]);
    const Vec3 n = cross(f[0], f[1]);
    if (separates(n) || separates(m)) return true;
    const Vec3 across = dot(m, m) > dot(n, n) ? m : n;
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 5; ++j) {
        if (separates(cross(j == 0 ? f[i] : e[i], j < 2 ? across : f[j - 2]))) return true;
      }
    }
    return false;
  }

  /// They share their first corner. Any further common point would put one's far edge through the other.
  [[nodiscard]] FLO_HD bool part_at_corner(const Triple<Vec3>& p, const Triple<Vec3>& q) const {
    const Vec3 a = p[1] - p[0];
    const Vec3 b = p[2] - p[0];
    const Vec3 c = q[1] - p[0];
    const Vec3 d = q[2] - p[0];
    const Vec3 axis = norm(c + d) * (a + b) - norm(a + b) * (c + d);
    const double size = greater(greater(largest_coordinate(a), largest_coordinate(b)),
                                greater(largest_coordinate(c), largest_coordinate(d)));
    if (lesser(lesser(dot(axis, a), dot(axis, b)), -greater(dot(axis, c), dot(axis, d))) > margin(axis, size))
      return true;
    for (int turn = 0; turn < 2; ++turn) {
      const Triple<Vec3>& far = turn == 0 ? p : q;
      if (!are_apart({{far[1], far[2], far[2]}}, turn == 0 ? q : p)) return false;
    }
    return true;
  }

  /// They share the last two corners of p, and meet elsewhere only if they are folded flat.
  [[nodiscard]] FLO_HD bool part_at_edge(const Triple<Vec3>& p, Vec3 other_apex) const {
    const Vec3 edge = p[2] - p[1];
    const Vec3 a = p[0] - p[1];
    const Vec3 b = other_apex - p[1];
    const Vec3 m = cross(edge, a);
    const Vec3 n = cross(edge, b);
    const double of_m = margin(edge, 4 * largest_coordinate(a));
    const double of_n = margin(edge, 4 * largest_coordinate(b));
    return -dot(m, n) > of_m * largest_coordinate(n) + of_n * largest_coordinate(m) + of_m * of_n ||
           std::fabs(dot(m, b)) > of_m * largest_coordinate(b);
  }
};

}  // namespace flo::detail
