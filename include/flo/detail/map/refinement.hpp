#pragma once

// Coarse-to-fine embedding after Praun and Hoppe, "Spherical Parametrization and Remeshing", 2003. A
// vertex comes back where none of its faces is flipped and then only moves downhill, so every level is
// valid.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "flo/detail/core/interrupt.hpp"
#include "flo/detail/map/coarsening.hpp"
#include "flo/detail/map/moebius.hpp"
#include "flo/detail/map/newton.hpp"
#include "flo/detail/map/star.hpp"

namespace flo::detail::spherical {

class Refinement {
 public:
  /// `partial` has been coarsened by `rounds`, and its map is valid.
  Refinement(PartialMap& partial, std::vector<Round> rounds, RestMetric rest_metric)
      : partial_(partial),
        mesh_(partial.mesh),
        x_(partial.map),
        rounds_(std::move(rounds)),
        rest_metric_(rest_metric),
        merged_(x_.size(), 1),
        restless_(x_.size()) {
    for (const Round& round : rounds_) {
      for (const Index h : round) merged_[mesh_.head(h)] += merged_[mesh_.tail(h)];
    }
    level_.targets.resize(partial.face_count());
    level_.whole = std::count(partial.loose.begin(), partial.loose.end(), 0) == 0;
    for (Index v = 0; v < partial.vertex_count(); ++v) {
      if (partial.loose[v] != 0 && mesh_.has(v)) level_.vertices.push_back(v);
    }
  }

  void run() {
    std::vector<Index>& placed = level_.vertices;
    for (; !rounds_.empty(); rounds_.pop_back()) {
      const auto old = static_cast<std::ptrdiff_t>(placed.size());
      for (auto h = rounds_.back().rbegin(); h != rounds_.back().rend(); ++h) insert(*h);
      std::sort(placed.begin() + old, placed.end());
      std::inplace_merge(placed.begin(), placed.begin() + old, placed.end());
      gather_faces();
      sweep();
      if (level_.whole) centre();
      if (is_due_for_newton()) take_newton_steps();
    }
  }

 private:
  [[nodiscard]] FanStar star(Index v) const { return {mesh_.fan(v), level_.targets.data(), x_.data()}; }

  void retarget(Index f) {
    const Face face = mesh_.face(f);
    const double faces = (merged_[face[0]] + merged_[face[1]] + merged_[face[2]]) / 3.0;
    level_.targets[f] = rest_metric_.target_of(edges_of(partial_.rest.data(), face), faces);
  }

  void gather_faces() {
    level_.faces.clear();
    for (const Index v : level_.vertices) {
      const auto yields = [&](Index u) { return u > v || partial_.loose[u] == 0; };
      mesh_.around(v, [&](Index h) {
        if (yields(mesh_.head(h)) && yields(mesh_.apex(h))) level_.faces.push_back(h / 3);
      });
    }
    for (const Index f : level_.faces) retarget(f);
  }

  void insert(Index h) {
    InterruptScope::check();
    mesh_.split(h);
    const Index v = mesh_.tail(h);
    const Index u = mesh_.head(h);
    partial_.masses[u] -= partial_.masses[v];
    merged_[u] -= merged_[v];
    mesh_.around(v, [&](Index g) { retarget(g / 3); });
    const Vec3 beside = beside_head(h);
    const Vec3 middle = middle_of_ring(v);
    x_[v] = star_cost(middle, star(v)) < star_cost(beside, star(v)) ? middle : beside;
    for (int step = 0; step < 20; ++step) {
      const Move move = relaxed(x_[v], star(v), 1);
      x_[v] = move.to;
      if (move.gain < 0.05 * move.importance) break;
    }
    level_.vertices.push_back(v);
  }

  [[nodiscard]] Vec3 middle_of_ring(Index v) const {
    Vec3 sum{};
    mesh_.around(v, [&](Index g) { sum += x_[mesh_.head(g)]; });
    return normalized(sum);
  }

  /// A valid place for the tail of h. At the head, only the two new faces have no area; go the way that
  /// opens both, half as far as the other faces allow.
  [[nodiscard]] Vec3 beside_head(Index h) const {
    const Vec3 p = x_[mesh_.head(h)];
    const Vec3 left = x_[mesh_.apex(h)] - p;
    const Vec3 right = x_[mesh_.apex(mesh_.twin(h))] - p;
    const Vec3 way = normalized(normalized(cross(p, left)) + normalized(cross(right, p)));
    double reach = greater(norm(left), norm(right));
    mesh_.around(mesh_.tail(h), [&](Index g) {
      if (g / 3 == h / 3 || g / 3 == mesh_.twin(h) / 3) return;
      const Vec3 a = x_[mesh_.head(g)];
      const Vec3 b = x_[mesh_.apex(g)];
      const double closing = -dot(way, cross(a, b - a));
      if (closing > 0) reach = lesser(reach, turn(p, a, b) / closing);
    });
    return normalized(p + 0.5 * reach * way);
  }

  [[nodiscard]] bool is_held(Index v) const {
    const double share = partial_.masses[v] / (4 * pi);
    return resists_centring_ && sways_centre(share, x_[mesh_.neighbour(v)] - x_[v]);
  }

  /// Relaxes the vertices near which something still moves, a few times each.
  void sweep() {
    for (const Index v : level_.vertices) restless_[v] = 1;
    const std::size_t budget = 3 * level_.vertices.size() + 1000;
    for (std::size_t spent = 0, before = 1; spent < budget && spent != before;) {
      before = spent;
      for (const Index v : level_.vertices) {
        if (std::exchange(restless_[v], std::uint8_t{0}) == 0 || is_held(v)) continue;
        if (++spent % 1024 == 0) InterruptScope::check();
        const Move move = relaxed(x_[v], star(v), sweep_overshoot);
        x_[v] = move.to;
        if (move.gain < 1e-3 * move.importance) continue;
        restless_[v] = 1;
        mesh_.around(v, [&](Index h) { restless_[mesh_.head(h)] = 1; });
      }
    }
  }

  /// Whenever the level has grown by half, and at the last, while factoring is cheap.
  [[nodiscard]] bool is_due_for_newton() const {
    const std::size_t size = level_.vertices.size();
    const bool is_last = rounds_.size() == 1;
    return size <= most_newton_unknowns && (is_last || 2 * size >= 3 * size_at_newton_);
  }

  void take_newton_steps() {
    size_at_newton_ = level_.vertices.size();
    Newton newton(partial_, level_);
    for (int step = 0; step < 12; ++step) {
      const double gain = newton.step();
      const bool centred = !level_.whole || centre();
      if (!centred && resists_centring_) newton.draw_centre();
      if (centred && gain < 1e-3) break;
    }
  }

  /// One step towards the centred map, as far as the faces can bear. Returns whether it is nearly there.
  bool centre() {
    const Vec3 shift = centring_shift(level_.moments(partial_));
    // No map is centred while one vertex has half the mass, and none is good near that.
    const auto is_heavy = [&](Index v) { return partial_.masses[v] > 0.35 * 4 * pi; };
    if (norm(shift) < 1e-3 || std::any_of(level_.vertices.begin(), level_.vertices.end(), is_heavy))
      return true;
    const std::vector<Vec3> start = level_.positions(partial_);
    const auto place = [&](std::size_t i, double share) { return shifted(start[i], share * shift); };
    const bool went_all_the_way = level_.advance(partial_, 1.2, place) == 1;
    // On the coarsest levels it is only the lumping of the masses that resists.
    resists_centring_ = resists_centring_ || (!went_all_the_way && level_.vertices.size() > 50);
    return went_all_the_way && norm(shift) < 0.05;
  }

  PartialMap& partial_;
  ProgressiveMesh& mesh_;
  std::vector<Vec3>& x_;
  std::vector<Round> rounds_;
  RestMetric rest_metric_;
  Level level_;
  /// How many vertices of the full mesh each one stands for.
  std::vector<Index> merged_;
  std::vector<std::uint8_t> restless_;
  std::size_t size_at_newton_ = 0;
  bool resists_centring_ = false;
};

}  // namespace flo::detail::spherical
