// Two surfaces first touch where a vertex meets a face, or an edge an edge.
#pragma once

#include <cmath>

#include "flo/detail/core/reductions.hpp"
#include "flo/detail/geometry/closest.hpp"

namespace flo::detail {

template <class T>
struct Four {
  T item[4];  // NOLINT(modernize-avoid-c-arrays): std::array is not usable in device code

  FLO_HD T& operator[](int k) { return item[k]; }
  FLO_HD const T& operator[](int k) const { return item[k]; }
};

/// From the closest point of a pair's second primitive to that of its first.
struct Gap {
  Vec3 vector;
  /// It is the sum of the points times these, which are negative for the second primitive.
  Four<double> weights;
};

struct ContactPair {
  /// A vertex and a face, or two edges.
  Four<Index> vertices;
  /// How many of them belong to the first.
  int first_size;
  /// The distance under which they repel each other.
  float reach;
  /// A unit vector along which they were apart when they were found. Mostly it still shows that they are.
  Triple<float> direction;

  [[nodiscard]] FLO_HD Four<Vec3> points(const Vec3* x) const {
    return {{x[vertices[0]], x[vertices[1]], x[vertices[2]], x[vertices[3]]}};
  }

  /// How far the first lies beyond the second along an axis. It is at most their distance times its length.
  [[nodiscard]] FLO_HD double lead(const Four<Vec3>& p, Vec3 axis) const {
    const double second = dot(axis, p[1] - p[0]);
    const double rest = greater(dot(axis, p[2] - p[0]), dot(axis, p[3] - p[0]));
    return first_size == 1 ? -greater(second, rest) : lesser(second, 0.0) - rest;
  }

  [[nodiscard]] FLO_HD bool is_out_of_reach(const Vec3* x) const {
    return lead(points(x), {direction[0], direction[1], direction[2]}) > 1.000001 * reach;
  }

  [[nodiscard]] FLO_HD Gap gap(const Four<Vec3>& p) const {
    if (first_size == 1) {
      const Triple<Vec3> corners{{p[1], p[2], p[3]}};
      const Triple<double> weights = closest_on_triangle(p[0], corners);
      return {gap_from(corners, weights, p[0]), {{1, -weights[0], -weights[1], -weights[2]}}};
    }
    const SegmentShares at = closest_on_segments(p[1] - p[0], p[3] - p[2], p[2] - p[0]);
    return {(p[0] - p[2]) + at.first * (p[1] - p[0]) - at.second * (p[3] - p[2]),
            {{1 - at.first, at.first, at.second - 1, -at.second}}};
  }

  /// The share of a straight move after which they are about that close, or HUGE_VAL if they never come
  /// closer. It may be too low, but is never too high. This is conservative advancement (Mirtich 1996): each
  /// round goes as far as the plane between the closest points keeps them apart.
  [[nodiscard]] FLO_HD double share_until(const Four<Vec3>& start, const Four<Vec3>& end,
                                          double distance) const {
    constexpr int most_rounds = 50;
    constexpr double close_enough = 1.1;
    double share = 0;
    for (int round = 0; round < most_rounds; ++round) {
      Four<Vec3> now;
      for (int k = 0; k < 4; ++k) now[k] = start[k] + share * (end[k] - start[k]);
      const Vec3 between = gap(now).vector;
      const double length = norm(between);
      if (!(length > close_enough * distance && lead(now, between) > length * distance)) break;
      if (lead(end, between) > length * distance) return HUGE_VAL;
      double step = 1 - share;
      for (int j = 0; j < first_size; ++j) {
        for (int k = first_size; k < 4; ++k) {
          const double room = greater(0.0, dot(between, now[j] - now[k]) - length * distance);
          const double closing = dot(between, (end[k] - start[k]) - (end[j] - start[j]));
          if (room < step * closing) step = room / closing;
        }
      }
      share = lesser(share + step, 1 - 1e-9);
    }
    return share;
  }
};

}  // namespace flo::detail
