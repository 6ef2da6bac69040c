#pragma once

// Short loops that go round a closed surface's handles.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <queue>
#include <random>
#include <utility>
#include <vector>

#include "flo/detail/mesh/edge_rings.hpp"
#include "flo/detail/mesh/host_mesh.hpp"

namespace flo::detail::cortex {

struct Loop {
  double length = HUGE_VAL;
  /// Its edges, by their corners.
  std::vector<Index> corners = {};
};

/// Each edge gets a signature, such that those along a loop cancel just if it cuts the surface in two
/// (Erickson and Nayyeri, "Minimum Cuts and Shortest Non-Separating Cycles via Homology Covers", 2011).
class HandleFinder {
 public:
  /// The mesh is a closed, connected, oriented manifold, and outlives this.
  explicit HandleFinder(const HostMesh& mesh)
      : x_(mesh.positions),
        edges_(mesh.faces, static_cast<Index>(x_.size())),
        leaving_(x_.size()),
        signatures_(edges_.corner_count()),
        reached_(x_.size()) {
    for (Index corner = 0; corner < edges_.corner_count(); ++corner) leaving_[edges_.tail(corner)] = corner;
    sign_edges();
  }

  /// The shortest, if it is under `limit`. Otherwise it is only a short one.
  Loop find(double limit) {
    Loop best{limit};
    for (const Index start : sample(starts_, most_starts)) search(start, best);
    if (!best.corners.empty()) return best;
    best = {};
    for (const Index start : sample(starts_, 12)) search(start, best);
    for (const Index corner : sample(best.corners, 6)) search(edges_.tail(corner), best);
    return best;
  }

 private:
  /// Only a surface that will be refused has more.
  static constexpr std::size_t most_starts = 20000;

  struct Reached {
    Index search = none;
    double distance = 0;
    Index by = none;
    std::uint64_t signature = 0;
  };

  static std::vector<Index> sample(const std::vector<Index>& all, std::size_t most) {
    std::vector<Index> some;
    for (std::size_t k = 0; k < all.size(); k += 1 + all.size() / most) some.push_back(all[k]);
    return some;
  }

  template <class Visit>
  void for_edges_from(Index vertex, Visit visit) const {
    Index corner = leaving_[vertex];
    do {
      visit(corner);
      corner = edges_.around(EdgeRings::previous_in_face(corner));
    } while (corner != leaving_[vertex]);
  }

  /// The edges that are in neither a tree of vertices nor one of faces get random bits, and the edges of the
  /// faces' tree then make each face cancel.
  void sign_edges() {
    std::vector<bool> is_in_tree(edges_.corner_count());
    const auto take = [&](Index corner) { is_in_tree[corner] = is_in_tree[edges_.around(corner)] = true; };
    std::vector<Index> vertices{edges_.tail(0)};
    std::vector<bool> is_seen(x_.size());
    is_seen[vertices[0]] = true;
    for (std::size_t k = 0; k < vertices.size(); ++k) {
      for_edges_from(vertices[k], [&](Index corner) {
        if (is_seen[edges_.head(corner)]) return;
        is_seen[vertices.emplace_back(edges_.head(corner))] = true;
        take(corner);
      });
    }
    std::vector<Index> doors{0};
    is_seen.assign(edges_.corner_count() / 3, false);
    is_seen[0] = true;
    for (std::size_t k = 0; k < doors.size(); ++k) {
      for (Index c = 0; c < 3; ++c) {
        const Index corner = edges_.around(doors[k] / 3 * 3 + c);
        if (is_in_tree[corner] || is_seen[corner / 3]) continue;
        is_seen[doors.emplace_back(corner) / 3] = true;
        take(corner);
      }
    }
    const auto sign = [&](Index corner, std::uint64_t bits) {
      signatures_[corner] = signatures_[edges_.around(corner)] = bits;
      if (bits != 0) starts_.push_back(edges_.tail(corner));
    };
    std::mt19937_64 random(edges_.corner_count());
    for (Index corner = 0; corner < edges_.corner_count(); ++corner) {
      if (!is_in_tree[corner] && edges_.is_last(corner)) sign(corner, random());
    }
    for (std::size_t k = doors.size(); --k > 0;)
      sign(doors[k], signatures_[EdgeRings::next_in_face(doors[k])] ^
                         signatures_[EdgeRings::previous_in_face(doors[k])]);
  }

  [[nodiscard]] double length_of(Index corner) const {
    return norm(x_[edges_.head(corner)] - x_[edges_.tail(corner)]);
  }

  /// The edge, and the ways from its ends back to where they meet.
  [[nodiscard]] Loop closed_by(Index corner) const {
    const auto way_back = [&](Index vertex) {
      std::vector<Index> way;
      for (; reached_[vertex].by != none; vertex = edges_.tail(way.back()))
        way.push_back(reached_[vertex].by);
      return way;
    };
    Loop loop{0, way_back(edges_.tail(corner))};
    std::vector<Index> other = way_back(edges_.head(corner));
    while (!other.empty() && !loop.corners.empty() && other.back() == loop.corners.back())
      other.pop_back(), loop.corners.pop_back();
    other.push_back(corner);
    loop.corners.insert(loop.corners.end(), other.begin(), other.end());
    for (const Index edge : loop.corners) loop.length += length_of(edge);
    return loop;
  }

  /// Dijkstra's search, as far as a loop through the start could be shorter than the best.
  void search(Index start, Loop& best) {
    using Entry = std::pair<double, Index>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> waiting;
    const auto settle = [&](Index vertex, const Reached& how) {
      reached_[vertex] = how;
      for_edges_from(vertex, [&](Index corner) {
        const Reached& other = reached_[edges_.head(corner)];
        const double distance = how.distance + length_of(corner);
        if (other.search != how.search) {
          if (2 * distance <= best.length) waiting.emplace(distance, corner);
        } else if ((how.signature ^ signatures_[corner]) != other.signature &&
                   distance + other.distance < best.length) {
          best = closed_by(corner);
        }
      });
    };
    settle(start, {++searches_});
    while (!waiting.empty() && 2 * waiting.top().first <= best.length) {
      const auto [distance, corner] = waiting.top();
      waiting.pop();
      if (reached_[edges_.head(corner)].search == searches_) continue;
      settle(edges_.head(corner),
             {searches_, distance, corner, reached_[edges_.tail(corner)].signature ^ signatures_[corner]});
    }
  }

  const std::vector<Vec3>& x_;
  EdgeRings edges_;
  /// An edge from each vertex.
  std::vector<Index> leaving_;
  std::vector<std::uint64_t> signatures_;
  /// Every loop round a handle passes one of these.
  std::vector<Index> starts_;
  std::vector<Reached> reached_;
  Index searches_ = 0;
};

}  // namespace flo::detail::cortex
