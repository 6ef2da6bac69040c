#pragma once

// Lays flat components side by side.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "flo/detail/flatten/square.hpp"
#include "flo/detail/geometry/box.hpp"
#include "flo/detail/mesh/parts.hpp"

namespace flo::detail::flattening {

inline Vec3 rotated(Vec3 p, Vec3 turn) {
  return {turn.x * p.x - turn.y * p.y, turn.y * p.x + turn.x * p.y, 0};
}

/// Anticlockwise, by Andrew's monotone chain.
inline std::vector<Vec3> convex_hull(std::vector<Vec3> points) {
  std::sort(points.begin(), points.end(),
            [](Vec3 a, Vec3 b) { return a.x < b.x || (a.x == b.x && a.y < b.y); });
  std::vector<Vec3> hull;
  for (int side = 0; side < 2; ++side) {
    const std::size_t start = hull.size();
    for (const Vec3 p : points) {
      while (hull.size() > start + 1 && cross(hull.back() - hull[hull.size() - 2], p - hull.back()).z <= 0)
        hull.pop_back();
      hull.push_back(p);
    }
    std::reverse(points.begin(), points.end());
  }
  return hull;
}

struct Chart {
  /// The cosine and sine of its rotation.
  Vec3 turn{1, 0, 0};
  /// Once it is turned.
  Box box = empty_box();
  /// Where the box's low corner goes.
  Vec3 place{};

  [[nodiscard]] Vec3 size() const { return box.high - box.low; }
  [[nodiscard]] double area() const { return size().x * size().y; }
  [[nodiscard]] Vec3 placed(Vec3 p) const { return (rotated(p, turn) - box.low) + place; }
};

/// Turned so that its box is least, and wider than high. A side of that box lies along an edge of the hull.
inline Chart chart_around(const std::vector<Vec3>& points) {
  const std::vector<Vec3> hull = convex_hull(points);
  const auto turned_by = [&](Vec3 turn) {
    Chart chart{turn};
    for (const Vec3 p : hull) chart.box = grown(chart.box, rotated(p, turn));
    return chart;
  };
  Chart best = turned_by({1, 0, 0});
  for (std::size_t k = 1; k < hull.size(); k += 1 + hull.size() / 256) {
    const Vec3 along = normalized(hull[k] - hull[k - 1]);
    const Chart chart = turned_by({along.x, -along.y, 0});
    if (norm(along) > 0 && chart.area() < best.area()) best = chart;
  }
  return best.size().y > best.size().x ? turned_by({-best.turn.y, best.turn.x, 0}) : best;
}

/// Charts on their way into a square.
class Atlas {
 public:
  explicit Atlas(const std::vector<std::vector<Segment>>& outlines)
      : outlines_(outlines), order_(outlines.size()) {
    for (const std::vector<Segment>& outline : outlines) {
      std::vector<Vec3> points;
      for (const auto& [tail, head] : outline) points.insert(points.end(), {tail, head});
      upright_.push_back(chart_around(points));
    }
    std::iota(order_.begin(), order_.end(), 0);
    std::stable_sort(order_.begin(), order_.end(),
                     [&](std::size_t a, std::size_t b) { return upright_[a].area() > upright_[b].area(); });
  }

  [[nodiscard]] std::vector<Chart> packed() const {
    double area = 0;
    double longest = 0;
    for (const Chart& chart : upright_) {
      area += chart.area();
      longest = greater(longest, chart.size().x);
    }
    double side = greater((is_crowded() ? 1.2 : 1) * std::sqrt(area), 1.02 * longest);
    if (upright_.size() == 1 || !(side > 0)) return upright_;
    std::optional<std::vector<Chart>> best = in_square(side);
    while (!best) best = in_square(side *= 1.1);
    // A smaller square may fit by luck after a larger has failed.
    const double step = is_crowded() ? 0.95 : 0.985;
    for (int failures = 0; failures < (is_crowded() ? 1 : 2); ++failures) {
      while (std::optional<std::vector<Chart>> tighter = in_square(side *= step)) {
        best = std::move(tighter);
        failures = 0;
      }
    }
    return *best;
  }

 private:
  [[nodiscard]] bool is_crowded() const { return upright_.size() > 500; }

  [[nodiscard]] std::optional<std::vector<Chart>> in_square(double side) const {
    const double root = std::sqrt(static_cast<double>(upright_.size()));
    const auto columns = static_cast<std::size_t>(greater(upright_.size() > 200 ? 256.0 : 512.0, 6 * root));
    const double per_length = static_cast<double>(columns) / side;
    // Charts lie at least three texels of a thousand apart, so that colours do not bleed between them.
    const double margin = static_cast<double>(columns) * lesser(0.0015, 0.04 / root);
    const int turns = is_crowded() ? 2 : upright_.size() > 200 ? 4 : 8;
    Square square(columns, !is_crowded());
    std::vector<Chart> charts(upright_.size());
    for (const std::size_t k : order_) {
      Square::Place best;
      std::optional<Profile> chosen;
      for (int turn = 0; turn < turns; ++turn) {
        const double angle = 2 * pi * turn / turns;
        Chart chart{rotated(upright_[k].turn, {std::cos(angle), std::sin(angle), 0})};
        std::vector<Segment> outline = outlines_[k];
        for (const auto& [tail, head] : outline)
          chart.box = grown(grown(chart.box, rotated(tail, chart.turn)), rotated(head, chart.turn));
        for (Segment& segment : outline)
          segment = {per_length * chart.placed(segment.first), per_length * chart.placed(segment.second)};
        Profile profile(outline, per_length * chart.size().x, margin);
        const Square::Place place = square.lowest_place(profile, best.level);
        if (!(place.level < best.level)) continue;
        chart.place = (1 / per_length) * Vec3{static_cast<double>(place.column), place.lift, 0};
        charts[k] = chart;
        best = place;
        chosen = std::move(profile);
      }
      if (!chosen) return std::nullopt;
      square.take(*chosen, best);
    }
    return charts;
  }

  const std::vector<std::vector<Segment>>& outlines_;
  std::vector<Chart> upright_;
  /// The largest first.
  std::vector<std::size_t> order_;
};

/// Each component is a chart.
struct ChartLabels : ComponentLabels {
  /// The tail and the head of each edge of a boundary.
  std::vector<std::pair<Index, Index>> boundary;
};

/// Moves each chart, without scaling it, into a box that is about square and starts at the origin. Returns
/// that box's size. The coordinates are about 1 at most.
inline Vec3 pack(std::vector<Vec3>& x, const ChartLabels& labels) {
  std::vector<std::vector<Segment>> outlines(labels.count);
  for (const auto& [tail, head] : labels.boundary)
    outlines[labels.of_vertex[tail]].emplace_back(x[tail], x[head]);
  // A component without area is a point.
  for (std::vector<Segment>& outline : outlines) outline.resize(greater<std::size_t>(outline.size(), 1));
  const std::vector<Chart> charts = Atlas(outlines).packed();
  Box whole = empty_box();
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (labels.of_vertex[i] != none) whole = grown(whole, x[i] = charts[labels.of_vertex[i]].placed(x[i]));
  }
  for (Vec3& p : x) p = p - whole.low;
  return whole.high - whole.low;
}

}  // namespace flo::detail::flattening
