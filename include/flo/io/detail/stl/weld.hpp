#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

#include "flo/io/detail/output.hpp"
#include "flo/io/detail/source.hpp"

namespace flo::detail::files {

/// Corners meet where no coordinate differs by more than this share of the bounding box's longest side.
inline constexpr double weld_tolerance = 1e-9;

/// Numbers points in order of first appearance. A point joins the earliest vertex within the tolerance.
class Welder {
 public:
  Welder(Vec3 low, double tolerance, std::size_t most_points)
      : low_(low), tolerance_(tolerance), buckets_(most_points / 2 + 1, -1) {}

  /// Looking up a batch of points before using any lets their cache misses overlap.
  template <class PointAt>
  std::vector<Index> number(Index count, const PointAt& point_at) {
    constexpr Index batch = 256;
    std::vector<Index> numbers(count);
    std::array<Vec3, batch> points{};
    std::array<std::size_t, batch> buckets{};
    std::array<bool, batch> is_known{};
    for (Index first = 0; first < count; first += batch) {
      const Index size = std::min(batch, count - first);
      Index* found = &numbers[first];
      for (Index i = 0; i < size; ++i) {
        points[i] = point_at(first + i);
        buckets[i] = bucket_of(cell_of(points[i], 0));
      }
      for (Index i = 0; i < size; ++i) found[i] = buckets_[buckets[i]];
      for (Index i = 0; i < size; ++i)
        is_known[i] = found[i] >= 0 && same_bits(vertices_[found[i]].at, points[i]);
      for (Index i = 0; i < size; ++i) {
        if (!is_known[i]) found[i] = find_or_add(points[i]);
      }
    }
    return numbers;
  }

  [[nodiscard]] Coordinates positions() const {
    Coordinates positions(vertices_.size(), 3);
    Index row = 0;
    for (const Vertex& vertex : vertices_) positions.row(row++) << vertex.at.x, vertex.at.y, vertex.at.z;
    return positions;
  }

 private:
  using Cell = std::array<std::uint64_t, 3>;
  struct Vertex {
    Vec3 at;
    Index next_in_bucket;
  };

  Index find_or_add(Vec3 p) {
    const Cell first = cell_of(p, -1);
    const Cell last = cell_of(p, 1);
    const auto fresh = static_cast<Index>(vertices_.size());
    Index found = fresh;
    for (std::uint64_t x = first[0]; x <= last[0]; ++x) {
      for (std::uint64_t y = first[1]; y <= last[1]; ++y) {
        for (std::uint64_t z = first[2]; z <= last[2]; ++z) found = earliest_near(p, {x, y, z}, found);
      }
    }
    if (found == fresh) {
      Index& head = buckets_[bucket_of(cell_of(p, 0))];
      vertices_.push_back({p, head});
      head = fresh;
    }
    return found;
  }

  /// The cell that lies `steps` tolerances from p. Cells are wide enough that few points are near a wall,
  /// and an odd width keeps the walls off round coordinates.
  [[nodiscard]] Cell cell_of(Vec3 p, int steps) const {
    constexpr std::int64_t width = 47;
    const auto cell = [&](double value, double low) {
      // Halving first keeps the difference finite.
      const auto place = static_cast<std::int64_t>((value / 2 - low / 2) / tolerance_ * 2);
      return static_cast<std::uint64_t>((place + steps + width / 2) / width);
    };
    return {cell(p.x, low_.x), cell(p.y, low_.y), cell(p.z, low_.z)};
  }

  [[nodiscard]] std::size_t bucket_of(const Cell& cell) const {
    using triangulation::scramble;
    return (scramble(scramble(cell[0] << 32U | cell[1]) + cell[2]) >> 32U) * buckets_.size() >> 32U;
  }

  [[nodiscard]] Index earliest_near(Vec3 p, const Cell& cell, Index earliest) const {
    for (Index i = buckets_[bucket_of(cell)]; i >= 0; i = vertices_[i].next_in_bucket) {
      const Vec3 gap = vertices_[i].at - p;
      if (std::max({std::abs(gap.x), std::abs(gap.y), std::abs(gap.z)}) <= tolerance_) {
        earliest = std::min(earliest, i);
      }
    }
    return earliest;
  }

  Vec3 low_;
  double tolerance_;
  std::vector<Index> buckets_;
  std::vector<Vertex> vertices_;
};

/// An STL should be closed, so every edge with just one facet is a crack or the rim of a hole.
inline void warn_of_open_edges(Source& source, double tolerance) {
  const std::vector<Index>& vertices = source.polygons.vertices;
  const auto for_each_edge = [&](const auto& visit) {
    for (std::size_t corner = 0; corner < vertices.size(); ++corner) {
      const auto [low, high] =
          std::minmax(vertices[corner], vertices[corner % 3 == 2 ? corner - 2 : corner + 1]);
      if (low != high) visit(low, high);
    }
  };
  std::vector<Index> ends(source.vertex_count() + 1);
  for_each_edge([&](Index low, Index /*high*/) { ++ends[low + 1]; });
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<Index> others(ends.back());
  for_each_edge([&](Index low, Index high) { others[ends[low]++] = high; });
  std::int64_t open = 0;
  Index first = 0;
  for (Index vertex = 0, begin = 0; vertex < source.vertex_count(); begin = ends[vertex++]) {
    std::sort(others.begin() + begin, others.begin() + ends[vertex]);
    for (Index i = begin; i < ends[vertex]; ++i) {
      const bool is_shared =
          (i > begin && others[i - 1] == others[i]) || (i + 1 < ends[vertex] && others[i + 1] == others[i]);
      if (!is_shared && open++ == 0) first = vertex;
    }
  }
  if (open == 0) return;
  const Vec3 place = point(source.positions, first);
  Buffer text;
  text.text(counted(open, "edge stays", "edges stay"))
      .text(" open, at cracks or holes, after welding corners within");
  text.spaced(static_cast<float>(std::min(tolerance, 1e38)))
      .text("; the first is at")
      .spaced(place.x, place.y, place.z);
  source.warnings.emplace_back(text.bytes());
}

/// Makes the source's mesh from the three corners of each facet, which corner_at(number) gives.
template <class CornerAt>
void weld(Source& source, Index facets, const CornerAt& corner_at) {
  if (facets == 0) return;
  const Index corners = 3 * facets;
  Vec3 low = corner_at(0);
  Vec3 high = low;
  for (Index corner = 0; corner < corners; ++corner) {
    const Vec3 p = corner_at(corner);
    low = {std::min(low.x, p.x), std::min(low.y, p.y), std::min(low.z, p.z)};
    high = {std::max(high.x, p.x), std::max(high.y, p.y), std::max(high.z, p.z)};
  }
  const Vec3 half = 0.5 * high - 0.5 * low;
  const double tolerance =
      std::max(2 * weld_tolerance * std::max({half.x, half.y, half.z}), std::numeric_limits<double>::min());
  Welder welder(low, tolerance, corners);
  source.polygons.vertices = welder.number(corners, corner_at);
  source.polygons.group_in_threes();
  source.is_welded = true;
  source.positions = welder.positions();
  check_limit(source.positions.rows(), max_vertices, "vertices");
  warn_of_open_edges(source, tolerance);
}

}  // namespace flo::detail::files
