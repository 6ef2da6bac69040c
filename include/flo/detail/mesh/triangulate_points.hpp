#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "flo/types/view.hpp"

namespace flo::detail::triangulation {

struct Point {
  double x, y;
};

inline bool operator==(Point a, Point b) { return a.x == b.x && a.y == b.y; }

/// Twice the signed area: positive where a, b, c turn left.
inline double turn(Point a, Point b, Point c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

inline double squared_distance(Point a, Point b) {
  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

/// A left-turning triangle.
using Corners = std::array<Point, 3>;

/// Rounding must not hide a point that lies on a side, so sides reach out by this share of their length.
inline constexpr double side_margin = 1e-13;

/// A rectangle turned to fit its points. Upright ones would be loose around a slanting row of corners,
/// and every thin triangle beside that row would have to look into them all.
class Rectangle {
 public:
  Rectangle() = default;
  /// Starts as the point `from`, with its first axis towards `to`.
  Rectangle(Point from, Point to) : origin_(from) {
    const double length = std::hypot(to.x - from.x, to.y - from.y);
    if (std::isnormal(length)) axis_ = {(to.x - from.x) / length, (to.y - from.y) / length};
  }

  void include(Point p) {
    const Point q = local(p);
    low_ = {std::min(low_.x, q.x), std::min(low_.y, q.y)};
    high_ = {std::max(high_.x, q.x), std::max(high_.y, q.y)};
  }

  [[nodiscard]] double area() const { return (high_.x - low_.x) * (high_.y - low_.y); }

  /// False only if none of its points is in or on the triangle, other than at a corner.
  [[nodiscard]] bool may_touch(const Corners& triangle) const {
    if (low_ == high_ && std::find(triangle.begin(), triangle.end(), origin_) != triangle.end()) return false;
    const Corners turned{local(triangle[0]), local(triangle[1]), local(triangle[2])};
    const auto [left, right] = std::minmax({turned[0].x, turned[1].x, turned[2].x});
    const auto [bottom, top] = std::minmax({turned[0].y, turned[1].y, turned[2].y});
    const double pad = 2 * side_margin * (right - left + top - bottom + high_.x - low_.x + high_.y - low_.y);
    const Point low{low_.x - pad, low_.y - pad};
    const Point high{high_.x + pad, high_.y + pad};
    if (low.x > right || high.x < left || low.y > top || high.y < bottom) return false;
    Point from = turned[2];
    for (const Point to : turned) {
      if (turn(from, to, {to.y > from.y ? low.x : high.x, to.x > from.x ? high.y : low.y}) < 0) return false;
      from = to;
    }
    return true;
  }

 private:
  [[nodiscard]] Point local(Point p) const {
    const Point d{p.x - origin_.x, p.y - origin_.y};
    return {d.x * axis_.x + d.y * axis_.y, d.y * axis_.x - d.x * axis_.y};
  }

  Point origin_{0, 0};
  Point axis_{1, 0};
  Point low_{0, 0};
  Point high_{0, 0};
};

/// Whether p lies in or on the triangle, other than at a corner.
inline bool covers(const Corners& triangle, Point p) {
  Point from = triangle[2];
  for (const Point to : triangle) {
    if (p == to || turn(from, to, p) < -side_margin * squared_distance(from, to)) return false;
    from = to;
  }
  return true;
}

/// A k-d tree of a polygon's remaining corners. The node for a range of `order_` is its middle entry.
class PointTree {
 public:
  void assign(const std::vector<Point>& points) {
    order_.resize(points.size());
    std::iota(order_.begin(), order_.end(), 0);
    nodes_.resize(points.size());
    node_of_.resize(points.size());
    build(points, 0, size());
  }

  void remove(Index point) {
    const Index target = node_of_[point];
    nodes_[target].present = false;
    for (Index begin = 0, end = size();;) {
      const Index middle = (begin + end) / 2;
      --nodes_[middle].remaining;
      if (middle == target) return;
      if (target < middle) {
        end = middle;
      } else {
        begin = middle + 1;
      }
    }
  }

  [[nodiscard]] bool any_covered_by(const Corners& triangle) const { return search(triangle, 0, size()); }

 private:
  struct Node {
    Point point;
    Rectangle bounds;
    Index remaining;
    bool present;
  };

  [[nodiscard]] Index size() const { return static_cast<Index>(order_.size()); }

  void build(const std::vector<Point>& points, Index begin, Index end) {
    if (begin == end) return;
    const auto first = order_.begin() + begin;
    const auto last = order_.begin() + end;
    const auto along = [&](double Point::*axis) {
      return [&points, axis](Index i, Index j) { return points[i].*axis < points[j].*axis; };
    };
    const auto [left, right] = std::minmax_element(first, last, along(&Point::x));
    const auto [bottom, top] = std::minmax_element(first, last, along(&Point::y));
    const bool is_wide = points[*right].x - points[*left].x > points[*top].y - points[*bottom].y;
    Rectangle turned(points[is_wide ? *left : *bottom], points[is_wide ? *right : *top]);
    Rectangle upright(points[*left], points[*left]);
    std::for_each(first, last, [&](Index i) { turned.include(points[i]); });
    for (const Index i : {*right, *bottom, *top}) upright.include(points[i]);
    const Index middle = (begin + end) / 2;
    std::nth_element(first, order_.begin() + middle, last, along(is_wide ? &Point::x : &Point::y));
    nodes_[middle] = {points[order_[middle]], turned.area() < upright.area() ? turned : upright, end - begin,
                      true};
    node_of_[order_[middle]] = middle;
    build(points, begin, middle);
    build(points, middle + 1, end);
  }

  [[nodiscard]] bool search(const Corners& triangle, Index begin, Index end) const {
    if (begin == end) return false;
    const Index middle = (begin + end) / 2;
    const Node& node = nodes_[middle];
    if (node.remaining == 0 || !node.bounds.may_touch(triangle)) return false;
    return (node.present && covers(triangle, node.point)) || search(triangle, begin, middle) ||
           search(triangle, middle + 1, end);
  }

  std::vector<Index> order_;
  std::vector<Index> node_of_;
  std::vector<Node> nodes_;
};

}  // namespace flo::detail::triangulation
