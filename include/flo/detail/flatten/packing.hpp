#pragma once

// Lays flat components side by side.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <vector>

#include "flo/detail/geometry/box.hpp"
#include "flo/detail/mesh/host_mesh.hpp"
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
    if (norm(along) > 0 && chart.size().x * chart.size().y < best.size().x * best.size().y) best = chart;
  }
  return best.size().y > best.size().x ? turned_by({-best.turn.y, best.turn.x, 0}) : best;
}

/// Fills shelves of this width in order, each chart on the first that has room. Returns the size of the
/// whole.
inline Vec3 shelve(const std::vector<Chart*>& tallest_first, double width, double gap) {
  std::vector<Vec3> ends;
  Vec3 size{0, -gap, 0};
  for (Chart* chart : tallest_first) {
    auto end =
        std::find_if(ends.begin(), ends.end(), [&](Vec3 at) { return at.x + chart->size().x <= width; });
    if (end == ends.end()) {
      end = ends.insert(end, {0, size.y + gap, 0});
      size.y += gap + chart->size().y;
    }
    chart->place = *end;
    size.x = greater(size.x, end->x + chart->size().x);
    end->x += chart->size().x + gap;
  }
  return size;
}

/// Moves each component, without scaling it, into a box that is about square and starts at the origin.
/// Returns that box's size. The coordinates are about 1 at most.
inline Vec3 pack(HostMesh& flat) {
  const ComponentLabels labels = label_components(flat.faces, static_cast<Index>(flat.positions.size()));
  std::vector<std::vector<Vec3>> points(labels.count);
  for (std::size_t i = 0; i < flat.positions.size(); ++i) {
    if (labels.of_vertex[i] != none) points[labels.of_vertex[i]].push_back(flat.positions[i]);
  }
  std::vector<Chart> charts(labels.count);
  std::vector<Chart*> order;
  double area = 0;
  for (Index k = 0; k < labels.count; ++k) {
    order.push_back(&(charts[k] = chart_around(points[k])));
    area += charts[k].size().x * charts[k].size().y;
  }
  std::stable_sort(order.begin(), order.end(),
                   [](const Chart* a, const Chart* b) { return a->size().y > b->size().y; });
  // About four texels of a thousand, so that colours do not bleed from chart to chart.
  const double gap = std::sqrt(area) * lesser(0.005, 0.1 / std::sqrt(labels.count + 1));
  double best_width = 0;
  double least_side = std::numeric_limits<double>::infinity();
  for (int trial = 0; trial < 40; ++trial) {
    const double width = std::sqrt(area) * (1 + 0.02 * trial);
    const Vec3 size = shelve(order, width, gap);
    if (greater(size.x, size.y) >= least_side) continue;
    least_side = greater(size.x, size.y);
    best_width = width;
  }
  const Vec3 size = shelve(order, best_width, gap);
  for (std::size_t i = 0; i < flat.positions.size(); ++i) {
    if (labels.of_vertex[i] != none)
      flat.positions[i] = charts[labels.of_vertex[i]].placed(flat.positions[i]);
  }
  return size;
}

}  // namespace flo::detail::flattening
