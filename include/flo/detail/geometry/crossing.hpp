#pragma once

// Whether two triangles intersect. They do if a point of one lies inside the other, away from its edges. So
// triangles that meet only along edges or at corners do not, whether or not the mesh joins them there.
// Its tolerance suits a count. separation.hpp has the test on which the guarantees rest.

#include <cmath>

#include "flo/detail/geometry/triangle.hpp"

namespace flo::detail {

/// Its coordinates are about 1 at most. Without area it intersects nothing.
class FlatTriangle {
 public:
  FLO_HD explicit FlatTriangle(const Triple<Vec3>& corners) : corners_(corners) {
    const Edges edges = edges_of(corners[0], corners[1], corners[2]);
    const Vec3 across = area_vector(edges);
    const double area = norm(across);
    has_area_ = !has_no_area(edges, area);
    normal_ = has_area_ ? (1 / area) * across : across;
    // A share of its size, but no less than the rounding of the coordinates.
    tolerance_ = 1e-9 * std::sqrt(dot(edges[0], edges[0]) + dot(edges[1], edges[1])) + 1e-14;
  }

  [[nodiscard]] FLO_HD bool intersects(const FlatTriangle& other) const {
    if (!has_area_ || !other.has_area_) return false;
    const double tolerance = greater(tolerance_, other.tolerance_);
    const Triple<double> theirs = heights_of(other, tolerance);
    if (stays_clear(theirs, other)) return false;
    const Triple<double> ours = other.heights_of(*this, tolerance);
    if (other.stays_clear(ours, *this)) return false;
    if (is_flat(theirs) || is_flat(ours))
      return !is_beside(other, tolerance) && !other.is_beside(*this, tolerance);
    return is_pierced_by(other, theirs, tolerance) || other.is_pierced_by(*this, ours, tolerance);
  }

 private:
  FLO_HD static bool is_flat(const Triple<double>& heights) {
    return heights[0] == 0 && heights[1] == 0 && heights[2] == 0;
  }

  [[nodiscard]] FLO_HD bool has_corner(Vec3 p) const {
    return coincide(p, corners_[0]) || coincide(p, corners_[1]) || coincide(p, corners_[2]);
  }

  /// Of the other's corners above this plane; exactly 0 within the tolerance.
  [[nodiscard]] FLO_HD Triple<double> heights_of(const FlatTriangle& other, double tolerance) const {
    Triple<double> heights{};
    for (int c = 0; c < 3; ++c) {
      const double height = dot(normal_, other.corners_[c] - corners_[0]);
      heights[c] = std::fabs(height) <= tolerance || has_corner(other.corners_[c]) ? 0 : height;
    }
    return heights;
  }

  /// Whether all of the other but for common corners is on one side of this plane. A repeated face is.
  [[nodiscard]] FLO_HD bool stays_clear(const Triple<double>& heights, const FlatTriangle& other) const {
    bool is_above = true;
    bool is_below = true;
    for (int c = 0; c < 3; ++c) {
      if (heights[c] == 0 && has_corner(other.corners_[c])) continue;
      is_above = is_above && heights[c] > 0;
      is_below = is_below && heights[c] < 0;
    }
    return is_above || is_below;
  }

  /// The unit vector in this plane from the edge opposite a corner towards it.
  [[nodiscard]] FLO_HD Vec3 inwards(int c) const {
    return normalized(cross(normal_, corners_[previous(c)] - corners_[next(c)]));
  }

  /// Whether one of these edges has all of a coplanar triangle outside it.
  [[nodiscard]] FLO_HD bool is_beside(const FlatTriangle& other, double tolerance) const {
    for (int c = 0; c < 3; ++c) {
      const Vec3 direction = inwards(c);
      const auto is_outside = [&](Vec3 p) { return dot(direction, p - corners_[next(c)]) <= tolerance; };
      if (is_outside(other.corners_[0]) && is_outside(other.corners_[1]) && is_outside(other.corners_[2]))
        return true;
    }
    return false;
  }

  /// Clips the segment in which the other meets this plane to the inside of this triangle.
  [[nodiscard]] FLO_HD bool is_pierced_by(const FlatTriangle& other, const Triple<double>& heights,
                                          double tolerance) const {
    Triple<Vec3> ends{};
    int count = 0;
    for (int c = 0; c < 3; ++c) {
      const Vec3 p = other.corners_[c];
      if (heights[c] == 0) {
        ends[count++] = p;
      } else if (heights[c] * heights[next(c)] < 0) {
        ends[count++] = p + (heights[c] / (heights[c] - heights[next(c)])) * (other.corners_[next(c)] - p);
      }
    }
    if (count == 0) return false;
    double low = 0;
    double high = 1;
    for (int c = 0; c < 3 && low <= high; ++c) {
      const Vec3 direction = inwards(c);
      const double first = dot(direction, ends[0] - corners_[next(c)]) - tolerance;
      const double last = dot(direction, ends[count - 1] - corners_[next(c)]) - tolerance;
      if (first <= 0 && last <= 0) return false;
      if (first < 0) low = greater(low, first / (first - last));
      if (last < 0) high = lesser(high, first / (first - last));
    }
    return low < high;
  }

  Triple<Vec3> corners_;
  Vec3 normal_{};
  double tolerance_ = 0;
  bool has_area_ = false;
};

}  // namespace flo::detail
