// Closest points of a point and a triangle, and of two segments.
#pragma once

#include "flo/detail/geometry/triangle.hpp"

namespace flo::detail {

/// The share of a segment's way at which it is closest to a point, which is given from its start.
FLO_HD inline double closest_on_segment(Vec3 point, Vec3 way) {
  const double along = dot(point, way);
  return along <= 0 ? 0 : lesser(along / dot(way, way), 1.0);
}

/// The weights of the corners at the triangle's point that is closest to p. It may be degenerate.
FLO_HD inline Triple<double> closest_on_triangle(Vec3 p, const Triple<Vec3>& corners) {
  const Edges edges = edges_of(corners[0], corners[1], corners[2]);
  const Vec3 normal = cross(edges[0], edges[1]);
  Triple<double> areas;
  for (int c = 0; c < 3; ++c) areas[c] = dot(normal, cross(edges[c], p - corners[next(c)]));
  if (areas[0] > 0 && areas[1] > 0 && areas[2] > 0) {
    const double scale = 1 / (areas[0] + areas[1] + areas[2]);
    return {{scale * areas[0], scale * areas[1], scale * areas[2]}};
  }
  Triple<double> weights{{1, 0, 0}};
  double least = HUGE_VAL;
  FLO_UNROLL
  for (int c = 0; c < 3; ++c) {
    if (areas[c] > 0) continue;
    const double share = closest_on_segment(p - corners[next(c)], edges[c]);
    const Vec3 gap = (p - corners[next(c)]) - share * edges[c];
    if (!(dot(gap, gap) < least)) continue;
    least = dot(gap, gap);
    weights[c] = 0, weights[next(c)] = 1 - share, weights[previous(c)] = share;
  }
  return weights;
}

/// From that point to p.
FLO_HD inline Vec3 gap_from(const Triple<Vec3>& corners, const Triple<double>& weights, Vec3 p) {
  return weights[0] * (p - corners[0]) + weights[1] * (p - corners[1]) + weights[2] * (p - corners[2]);
}

struct SegmentShares {
  double first;
  double second;
};

/// `offset` leads from the start of the first segment to that of the second.
FLO_HD inline SegmentShares closest_on_segments(Vec3 first, Vec3 second, Vec3 offset) {
  const Vec3 normal = cross(first, second);
  const double along = dot(normal, cross(offset, second));
  const double on_line = along <= 0 ? 0 : lesser(along / dot(normal, normal), 1.0);
  const double on_second = closest_on_segment(on_line * first - offset, second);
  return {closest_on_segment(offset + on_second * second, first), on_second};
}

}  // namespace flo::detail
