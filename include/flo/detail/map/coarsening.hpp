#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "flo/detail/core/interrupt.hpp"
#include "flo/detail/map/partial_map.hpp"

namespace flo::detail::spherical {

/// The half-edges that one round collapsed. Their tails are not neighbours.
using Round = std::vector<Index>;

/// Collapses loose vertices, short edges first, until none is left or the mesh is a tetrahedron. It never
/// makes a flipped face of three fixed vertices, and where that leaves no way on, loosens more.
///
/// Each round thins the whole mesh. Strict order by length would eat a thin limb from its tip, and the
/// limb would grow back one ring inside the other until it ran out of digits.
class Coarsening {
 public:
  Coarsening(PartialMap& partial, double floor)
      : partial_(partial),
        mesh_(partial.mesh),
        floor_(floor),
        left_(partial.vertex_count()),
        touched_(left_) {
    for (Index v = 0; v < left_; ++v) {
      if (partial.loose[v] != 0) pending_.push_back(v);
    }
  }

  std::vector<Round> run() {
    std::vector<Round> rounds;
    while (!pending_.empty() && left_ > 4) {
      InterruptScope::check();
      Round round = collapse_some();
      if (round.empty()) {
        loosen_neighbours();
      } else {
        rounds.push_back(std::move(round));
      }
    }
    return rounds;
  }

 private:
  /// A price, and a half-edge or a vertex.
  using Choice = std::pair<double, Index>;

  Round collapse_some() {
    std::vector<Choice> queue;
    for (const Index v : pending_) {
      const Choice choice = cheapest_collapse(v);
      if (choice.second != none) queue.emplace_back(choice.first, v);
    }
    std::sort(queue.begin(), queue.end());
    queue.resize((queue.size() + 1) / 2);
    ++stamp_;
    Round round;
    for (const auto& entry : queue) {
      const Index v = entry.second;
      if (touched_[v] == stamp_ || left_ == 4) continue;
      const Index h = cheapest_collapse(v).second;
      if (h == none) continue;
      mesh_.around(v, [&](Index g) { touched_[mesh_.head(g)] = stamp_; });
      partial_.masses[mesh_.head(h)] += partial_.masses[v];
      mesh_.collapse(h);
      round.push_back(h);
      --left_;
    }
    const auto gone = [&](Index v) { return !mesh_.has(v); };
    pending_.erase(std::remove_if(pending_.begin(), pending_.end(), gone), pending_.end());
    return round;
  }

  /// Tries only a few edges, which keeps a hub cheap. Some vertex always has fewer, and one that can go.
  [[nodiscard]] Choice cheapest_collapse(Index v) {
    choices_.clear();
    mesh_.around(v, [&](Index h) {
      const Vec3 edge = partial_.rest[mesh_.head(h)] - partial_.rest[v];
      choices_.emplace_back((dot(edge, edge) + 1e-300) * (mesh_.valence(v) + mesh_.valence(mesh_.head(h))),
                            h);
    });
    for (int attempt = 0; attempt < 12 && !choices_.empty(); ++attempt) {
      const auto cheapest = std::min_element(choices_.begin(), choices_.end());
      if (mesh_.can_collapse(cheapest->second) && keeps_fixed_faces_upright(cheapest->second))
        return *cheapest;
      choices_.erase(cheapest);
    }
    return {0, none};
  }

  [[nodiscard]] bool keeps_fixed_faces_upright(Index h) const {
    const Index u = mesh_.head(h);
    if (partial_.loose[u] != 0) return true;
    bool upright = true;
    mesh_.around(mesh_.tail(h), [&](Index g) {
      const Index a = mesh_.head(g);
      const Index b = mesh_.apex(g);
      if (a == u || b == u || partial_.loose[a] != 0 || partial_.loose[b] != 0) return;
      const Vec3* x = partial_.map.data();
      const Triple<double> squared = squared_lengths(edges_of(x[u], x[a], x[b]));
      const double room = greater(floor_, 1e-3 * (squared[0] + squared[1] + squared[2]));
      upright = upright && turn(x[u], x[a], x[b]) > room;
    });
    return upright;
  }

  void loosen_neighbours() {
    for (const Index v : std::vector<Index>(pending_)) {
      mesh_.around(v, [&](Index h) {
        const Index u = mesh_.head(h);
        if (std::exchange(partial_.loose[u], std::uint8_t{1}) == 0) pending_.push_back(u);
      });
    }
  }

  PartialMap& partial_;
  ProgressiveMesh& mesh_;
  double floor_;
  Index left_;
  std::vector<int> touched_;
  int stamp_ = 0;
  std::vector<Index> pending_;
  std::vector<Choice> choices_;
};

}  // namespace flo::detail::spherical
