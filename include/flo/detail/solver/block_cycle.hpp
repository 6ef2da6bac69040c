#pragma once

// One V-cycle over the levels of the block multigrid, as a program for a team.

#include "flo/detail/solver/dense.hpp"
#include "flo/detail/solver/pattern.hpp"
#include "flo/detail/solver/similarity.hpp"
#include "flo/detail/solver/skinning.hpp"

namespace flo::detail {

/// One level's nodes, as loops see them.
struct Nodes {
  Index count;
  /// How the points of the level above follow these nodes.
  const Interpolation* weights;
  Rows followers;
  const Vec3* centres;
  PatternRows pattern;
  const Block* blocks;
  /// The damped inverses of the diagonal blocks.
  const Block* smoothers;
  /// Each `count` long.
  NodeVector* loads;
  NodeVector* motions;
  /// The residuals on the way down, and the final motions on the way up.
  NodeVector* results;

  /// Sets each node's load to the weighted sum of load_at(point, arm), and its motion to the first smoothing
  /// sweep.
  template <class Team, class LoadAt>
  FLO_HD void gather_loads(Team& team, const Vec3* points, LoadAt load_at) const {
    const Nodes* own = this;
    team.long_rows(
        count,
        [=](Index node) {
          return Span{own->followers.offsets[node], own->followers.offsets[node + 1]};
        },
        [=](Index node, Index k) {
          const Index point = own->followers.columns[k];
          return own->followers.values[k] * load_at(point, points[point] - own->centres[node]);
        },
        [=](Index node, const NodeVector& load) {
          own->loads[node] = load;
          own->motions[node] = own->smoothers[node] * load;
        });
  }

  /// Calls finish(node, its load less what the motions cause).
  template <class Team, class Finish>
  FLO_HD void with_residuals(Team& team, Finish finish) const {
    const Nodes* own = this;
    team.long_rows(
        count,
        [=](Index node) {
          return Span{own->pattern.offsets[node], own->pattern.offsets[node + 1]};
        },
        [=](Index, Index k) { return own->blocks[k] * own->motions[own->pattern.columns[k]]; },
        [=](Index node, const NodeVector& product) { finish(node, own->loads[node] + -1 * product); });
  }
};

struct BlockCycle {
  /// Each level has at most a third of the nodes of the one above, or a half while components remain apart.
  static constexpr int max_levels = 20;

  Nodes levels[max_levels];  // NOLINT(modernize-avoid-c-arrays): passed to the GPU by value
  int last;
  /// The inverse of the last level's matrix.
  DenseMatrix coarsest;

  /// Sets the first level's `results`. The caller has called its `gather_loads`.
  ///
  /// The first level only adds its smoothing to what the others find. Its products would cost a third of an
  /// iteration, and save fewer iterations than that.
  template <class Team>
  FLO_HD void apply(Team& team) const {
    for (int l = 0; l < last; ++l) {
      NodeVector* residuals = levels[l].results;
      if (l > 0)
        levels[l].with_residuals(team, [=](Index node, const NodeVector& rest) { residuals[node] = rest; });
      const NodeVector* loads = l > 0 ? residuals : levels[l].loads;
      levels[l + 1].gather_loads(team, levels[l].centres,
                                 [=](Index i, Vec3 arm) { return load_from(loads[i], arm); });
    }
    solve_coarsest(team);
    for (int l = last - 1; l >= 0; --l) {
      const Nodes* own = &levels[l];
      prolong(team, own, own + 1, l > 0 ? own->motions : own->results);
      if (l == 0) break;
      own->with_residuals(team, [=](Index node, const NodeVector& rest) {
        own->results[node] = own->motions[node] + own->smoothers[node] * rest;
      });
    }
  }

 private:
  template <class Team>
  FLO_HD void solve_coarsest(Team& team) const {
    const DenseMatrix inverse = coarsest;
    const NodeVector* loads = levels[last].loads;
    NodeVector* results = levels[last].results;
    team.long_rows(
        inverse.size,
        [=](Index) {
          return Span{0, inverse.size};
        },
        [=](Index i, Index k) {
          return Sums<1>{{inverse(i, k) * loads[k / node_unknowns][k % node_unknowns]}};
        },
        [=](Index i, const Sums<1>& total) { results[i / node_unknowns][i % node_unknowns] = total[0]; });
  }

  /// sums = the fine level's motions + the coarse level's results.
  template <class Team>
  FLO_HD static void prolong(Team& team, const Nodes* fine, const Nodes* coarse, NodeVector* sums) {
    team.each(fine->count, [=](Index i) {
      NodeVector motion = fine->motions[i];
      for_nodes(coarse->weights[i], [&](Index node, float weight) {
        add_multiple(motion, weight,
                     motion_about(coarse->results[node], fine->centres[i] - coarse->centres[node]));
      });
      sums[i] = motion;
    });
  }
};

}  // namespace flo::detail
