#pragma once

// Where the meshes of different nodes continue each other. Each has its own coordinates, so in the scene
// their borders agree only to rounding.

#include <algorithm>
#include <cfloat>
#include <map>
#include <numeric>
#include <set>
#include <utility>
#include <vector>

#include "flo/io/detail/copies.hpp"
#include "layout.hpp"

namespace flo::detail::gltf {

using Edge = std::pair<Index, Index>;

/// Each runs as its triangle winds.
inline std::vector<Edge> open_edges(const std::vector<Index>& corners) {
  std::vector<Edge> all;
  for (std::size_t k = 0; k < corners.size(); ++k)
    all.emplace_back(corners[k], corners[k % 3 == 2 ? k - 2 : k + 1]);
  const auto less = [](Edge a, Edge b) {
    return std::minmax(a.first, a.second) < std::minmax(b.first, b.second);
  };
  std::sort(all.begin(), all.end(), less);
  std::vector<Edge> open;
  for (std::size_t k = 0; k < all.size(); ++k) {
    const bool is_alone =
        (k == 0 || less(all[k - 1], all[k])) && (k + 1 == all.size() || less(all[k], all[k + 1]));
    if (is_alone && all[k].first != all[k].second) open.push_back(all[k]);
  }
  return open;
}

/// For each mesh, its open edges once the copies of a vertex count as one. They wind as in its own
/// coordinates.
inline std::vector<std::vector<Edge>> borders_of(const Layout& layout) {
  std::vector<Vec3> points;
  std::vector<std::set<std::pair<Index, Index>>> ranges(layout.placements.size());
  for (const VertexSet& set : layout.sets) {
    for (Index row = 0; row < set.count(); ++row) points.push_back(set.shown(row));
    for (const Primitive& primitive : set.primitives) ranges[primitive.mesh].insert(primitive.shown);
  }
  std::map<std::set<std::pair<Index, Index>>, std::vector<Edge>> known;
  std::vector<std::vector<Edge>> borders;
  for (const auto& of_mesh : ranges) {
    const auto [entry, is_new] = known.try_emplace(of_mesh);
    std::vector<Index> corners;
    for (auto range = of_mesh.begin(); is_new && range != of_mesh.end(); ++range) {
      for (Index k = range->first; k < range->second; k += 3) {
        const Index second = layout.frame(layout.corners[k]).volume() < 0 ? 2 : 1;
        corners.insert(corners.end(),
                       {layout.corners[k], layout.corners[k + second], layout.corners[k + 3 - second]});
      }
    }
    std::vector<Index> first = files::first_copies(static_cast<Index>(corners.size()),
                                                   [&](Index k) { return std::array{points[corners[k]]}; });
    for (Index& corner : first) corner = corners[corner];
    if (is_new) entry->second = open_edges(first);
    borders.push_back(entry->second);
  }
  return borders;
}

/// The borders of several pieces, as they lie in the scene.
class Seams {
 public:
  struct Point {
    Vec3 place;
    /// How far rounding may have moved it.
    double slack;
    std::size_t piece;
    Index vertex;
  };
  std::vector<Point> points;
  /// Between those points.
  std::vector<Edge> edges;

  void add(const Layout& layout, const std::vector<Edge>& border, const Frame& frame, std::size_t piece) {
    const double stretch = std::max({norm(frame.axes[0]), norm(frame.axes[1]), norm(frame.axes[2])});
    std::map<Index, Index> numbers;
    const auto number_of = [&](Index vertex) {
      const auto [entry, is_new] = numbers.emplace(vertex, static_cast<Index>(points.size()));
      if (!is_new) return entry->second;
      const VertexSet& set = layout.set_of(vertex);
      const Vec3 own = set.shown(vertex - set.first);
      const double slack =
          4 * FLT_EPSILON * (stretch * norm(own) + norm(frame.origin)) + 0.9 * stretch * set.step;
      points.push_back({frame.point(own), slack, piece, vertex});
      return entry->second;
    };
    for (const auto& [from, to] : border) {
      const Edge edge{number_of(from), number_of(to)};
      edges.push_back(frame.volume() < 0 ? Edge(edge.second, edge.first) : edge);
      // A border that was cut from a larger whole has that whole's rounding, even at the origin.
      const double length = norm(points[edge.first].place - points[edge.second].place);
      for (const Index end : {edge.first, edge.second})
        points[end].slack = greater(points[end].slack, 1e-4 * length);
    }
  }

  /// For each point, the one that stands for it and for those of other pieces at the same place.
  [[nodiscard]] std::vector<Index> leaders() const {
    std::vector<Index> leader(points.size());
    std::iota(leader.begin(), leader.end(), 0);
    std::vector<double> slack(points.size());
    std::vector<std::pair<double, Index>> order;
    for (const Index i : leader) {
      slack[i] = points[i].slack;
      if (files::is_finite(points[i].place)) order.emplace_back(dot(points[i].place, {0.48, 0.6, 0.64}), i);
    }
    // No edge may be closed up.
    for (const auto& [from, to] : edges) {
      for (const Index end : {from, to})
        slack[end] = lesser(slack[end], 0.2 * norm(points[from].place - points[to].place));
    }
    std::sort(order.begin(), order.end());
    const double widest = slack.empty() ? 0 : *std::max_element(slack.begin(), slack.end());
    constexpr std::size_t most_candidates = 256;
    for (std::size_t k = 0; k < order.size(); ++k) {
      const Index i = order[k].second;
      for (std::size_t back = 1; back <= std::min(k, most_candidates) && leader[i] == i; ++back) {
        if (order[k].first - order[k - back].first > slack[i] + widest) break;
        const Index j = order[k - back].second;
        if (points[j].piece != points[i].piece &&
            norm(points[j].place - points[i].place) <= slack[i] + slack[j])
          leader[i] = leader[j];
      }
    }
    return leader;
  }

  /// The pieces that continue another across an edge.
  [[nodiscard]] std::set<std::size_t> joined_pieces() const {
    const std::vector<Index> leader = leaders();
    std::vector<Edge> known;
    for (const auto& [from, to] : edges) known.emplace_back(leader[from], leader[to]);
    std::sort(known.begin(), known.end());
    std::set<std::size_t> joined;
    for (const auto& [from, to] : edges) {
      if (std::binary_search(known.begin(), known.end(), Edge(leader[to], leader[from])))
        joined.insert(points[from].piece);
    }
    return joined;
  }
};

/// Makes the borders of different meshes agree exactly, so that a job moves them as one.
inline void close_seams(const Layout& layout, Coordinates& positions) {
  const auto is_placed = [](const Placement& one) {
    return one.lead() != nullptr && one.lead()->frame && !one.lead()->frame->is_identity;
  };
  if (layout.placements.size() < 2 ||
      std::none_of(layout.placements.begin(), layout.placements.end(), is_placed))
    return;
  Seams seams;
  const std::vector<std::vector<Edge>> borders = borders_of(layout);
  for (std::size_t mesh = 0; mesh < borders.size(); ++mesh) {
    std::vector<Edge> own;
    std::copy_if(borders[mesh].begin(), borders[mesh].end(), std::back_inserter(own), [&](Edge edge) {
      return layout.mesh_of(edge.first) == static_cast<Index>(mesh) &&
             layout.mesh_of(edge.second) == static_cast<Index>(mesh);
    });
    if (!own.empty()) seams.add(layout, own, layout.frame(own[0].first), mesh);
  }
  const std::vector<Index> leaders = seams.leaders();
  std::map<std::array<double, 3>, Vec3> moves;
  for (std::size_t k = 0; k < leaders.size(); ++k) {
    const Vec3 from = seams.points[k].place;
    const Vec3 to = seams.points[leaders[k]].place;
    if (files::is_finite(from) && !coincide(from, to)) moves.emplace(files::components(from), to);
  }
  // By place, so that the copies of a vertex come along.
  for (Index vertex = 0; vertex < positions.rows(); ++vertex) {
    const auto move = moves.find(files::components(files::point(positions, vertex)));
    if (move != moves.end()) positions.row(vertex) << move->second.x, move->second.y, move->second.z;
  }
}

}  // namespace flo::detail::gltf
