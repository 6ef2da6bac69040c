#pragma once

// Multigrid for the motions of a surface. A node of a coarse level carries a similarity, and the level above
// follows its nodes as a skin. So bending and conformal motions, which are soft, are told from shear, which
// is stiff, and a part that has shrunk a thousandfold still moves as a whole. The patterns are found once,
// and the values are refreshed as the surface moves.

#include <cstdint>
#include <utility>
#include <vector>

#include "flo/detail/solver/block_cycle.hpp"

namespace flo::detail {

struct BlockLevel {
  Skin skin;
  /// Of the matrix of the level above, times the skin. The first level has none.
  Pattern half_product;
  Pattern pattern;
  Array<Vec3> centres;
  Array<Block> blocks;
  Array<Block> smoothers;
  Array<NodeVector> vectors;

  [[nodiscard]] Nodes nodes() const {
    const Index count = skin.node_count();
    return {count,
            skin.weights.data(),
            skin.followers.rows(),
            centres.data(),
            pattern.view(),
            blocks.data(),
            smoothers.data(),
            vectors.data(),
            vectors.data() + count,
            vectors.data() + 2 * count};
  }
};

struct BlockHierarchy {
  std::vector<BlockLevel> levels;
  Array<double> coarsest;

  [[nodiscard]] BlockCycle cycle() const {
    BlockCycle cycle{};
    cycle.last = static_cast<int>(levels.size()) - 1;
    for (int l = 0; l <= cycle.last; ++l) cycle.levels[l] = levels[l].nodes();
    cycle.coarsest = {node_unknowns * cycle.levels[cycle.last].count, coarsest.data()};
    return cycle;
  }
};

/// The skins of all levels. A first-level node has about twenty vertices, and costs as much as they do. The
/// graph must be connected, and `held` may be null.
template <class Backend>
BlockHierarchy skin_levels(Backend& backend, Rows graph, const std::uint8_t* held) {
  constexpr Index coarsest_nodes = 16;
  BlockHierarchy hierarchy;
  Sparse coarse_graph;
  for (float threshold = 0.08F;; threshold *= 0.6F) {
    const bool is_first = hierarchy.levels.empty();
    const int spacing = is_first ? 3 : 2;
    Aggregates aggregates = aggregate_widely(backend, graph, threshold, spacing);
    for (int wider = spacing; aggregates.count > 1 + graph.count / (is_first ? 6 : 3); ++wider)
      aggregates = aggregate_widely(backend, graph, 0, wider);
    hierarchy.levels.emplace_back();
    hierarchy.levels.back().skin =
        make_skin(backend, graph, aggregates, is_first ? 3 : 2, is_first ? held : nullptr);
    if (aggregates.count <= coarsest_nodes) return hierarchy;
    const Skin plain = make_skin(backend, graph, aggregates, 1, nullptr);
    coarse_graph = galerkin_product(backend, plain.followers.rows(), graph, plain.weights.data());
    graph = coarse_graph.rows();
  }
}

/// The nodes that a row of a matrix reaches through the skin.
struct HalfProductColumns {
  PatternRows fine;
  const Interpolation* weights;

  template <class Visit>
  FLO_HD void operator()(Index i, Visit visit) const {
    for (Index k = fine.offsets[i]; k < fine.offsets[i + 1]; ++k)
      for_nodes(weights[fine.columns[k]], [&](Index node, float) { visit(node); });
  }
};

/// The columns of all the rows that a node lists, and the node itself.
struct GatheredColumns {
  const Index* offsets;
  const Index* listed;
  PatternRows pattern;

  template <class Visit>
  FLO_HD void operator()(Index node, Visit visit) const {
    visit(node);
    for (Index k = offsets[node]; k < offsets[node + 1]; ++k) {
      for (Index m = pattern.offsets[listed[k]]; m < pattern.offsets[listed[k] + 1]; ++m)
        visit(pattern.columns[m]);
    }
  }
};

/// Finds the patterns below the first level's, which the caller has set, and makes room for all values.
template <class Backend>
void lay_out_levels(Backend& backend, BlockHierarchy& hierarchy) {
  const BlockLevel* above = nullptr;
  for (BlockLevel& level : hierarchy.levels) {
    const Index count = level.skin.node_count();
    if (above != nullptr) {
      const Rows followers = level.skin.followers.rows();
      level.half_product =
          gather_pattern(backend, above->skin.node_count(), count,
                         HalfProductColumns{above->pattern.view(), level.skin.weights.data()});
      level.pattern =
          gather_pattern(backend, count, count,
                         GatheredColumns{followers.offsets, followers.columns, level.half_product.view()});
    }
    level.centres = Array<Vec3>(backend, count);
    level.blocks = Array<Block>(backend, level.pattern.entries());
    level.smoothers = Array<Block>(backend, count);
    level.vectors = Array<NodeVector>(backend, 3 * count);
    above = &level;
  }
  hierarchy.coarsest = Array<double>(backend, DenseMatrix::storage(node_unknowns * above->skin.node_count()));
}

/// Stores a block of the upper triangle, and its mirror image.
FLO_HD inline void set_symmetric(const PatternRows& pattern, Block* blocks, Index k, const Block& block) {
  blocks[k] = block;
  const Index row = pattern.rows[k];
  if (pattern.columns[k] != row) blocks[pattern.find(pattern.columns[k], row)] = block.transposed();
}

/// Sets a level's blocks to the Galerkin product of those of the level above.
template <class Backend>
void restrict_blocks(Backend& backend, const Nodes fine, const BlockLevel& level) {
  const Nodes coarse = level.nodes();
  const PatternRows half = level.half_product.view();
  const Array<Block> half_products(backend, level.half_product.entries());
  Block* transposed_halves = half_products.data();
  Block* blocks = level.blocks.data();
  backend.for_each_costly(level.half_product.entries(), [=] FLO_KERNEL(Index entry) {
    const Index node = half.columns[entry];
    Block total{};
    for (Index k = fine.pattern.offsets[half.rows[entry]]; k < fine.pattern.offsets[half.rows[entry] + 1];
         ++k) {
      const Index j = fine.pattern.columns[k];
      const float weight = weight_of(coarse.weights[j], node);
      if (weight == 0) continue;
      const Vec3 arm = fine.centres[j] - coarse.centres[node];
      for (int row = 0; row < node_unknowns; ++row)
        add_multiple(total[row], weight, load_from(fine.blocks[k][row], arm));
    }
    transposed_halves[entry] = total.transposed();
  });
  backend.for_each_costly(level.pattern.entries(), [=] FLO_KERNEL(Index entry) {
    const Index node = coarse.pattern.rows[entry];
    if (coarse.pattern.columns[entry] < node) return;
    Block total{};
    for (Index k = coarse.followers.offsets[node]; k < coarse.followers.offsets[node + 1]; ++k) {
      const Index i = coarse.followers.columns[k];
      const Index found = half.find(i, coarse.pattern.columns[entry]);
      if (found == none) continue;
      const Vec3 arm = fine.centres[i] - coarse.centres[node];
      for (int row = 0; row < node_unknowns; ++row)
        add_multiple(total[row], coarse.followers.values[k], load_from(transposed_halves[found][row], arm));
    }
    set_symmetric(coarse.pattern, blocks, entry, total.transposed());
  });
}

/// Block Jacobi that converges on any mesh. For any s > 0, a block C between nodes with diagonal blocks D and
/// E adds at most (s D + C E^-1 C^T / s) / 2 to the first, and likewise to the second. The sum of those
/// bounds the matrix, and is least where s is about the size of C.
template <class Backend>
void set_block_smoothers(Backend& backend, const BlockLevel& level) {
  constexpr double damping = 1.95;
  const Nodes nodes = level.nodes();
  const Array<Block> diagonal_inverses(backend, nodes.count);
  Block* inverses = diagonal_inverses.data();
  Block* smoothers = level.smoothers.data();
  backend.for_each_costly(nodes.count, [=] FLO_KERNEL(Index node) {
    inverses[node] = inverse_of(nodes.blocks[nodes.pattern.find(node, node)], 1);
  });
  backend.for_each_costly(nodes.count, [=] FLO_KERNEL(Index node) {
    Block bound{};
    double diagonals = 1;
    for (Index k = nodes.pattern.offsets[node]; k < nodes.pattern.offsets[node + 1]; ++k) {
      const Index other = nodes.pattern.columns[k];
      if (other == node) continue;
      const Block square = nodes.blocks[k] * inverses[other] * nodes.blocks[k].transposed();
      double trace = 0;
      for (int row = 0; row < node_unknowns; ++row) trace += dot(inverses[node][row], square[row]);
      if (!(trace > 0)) continue;
      const double size = std::sqrt(trace / node_unknowns);
      diagonals += size / 2;
      for (int row = 0; row < node_unknowns; ++row) add_multiple(bound[row], 0.5 / size, square[row]);
    }
    const Block& diagonal = nodes.blocks[nodes.pattern.find(node, node)];
    for (int row = 0; row < node_unknowns; ++row) add_multiple(bound[row], diagonals, diagonal[row]);
    smoothers[node] = inverse_of(bound, damping);
  });
}

struct InvertBlocksProgram {
  Nodes nodes;
  DenseMatrix dense;

  template <class Team>
  FLO_HD void operator()(Team& team, Index /*task*/, Index /*slot*/) const {
    const InvertBlocksProgram own = *this;
    const Index size = dense.size;
    team.each(size * size, [=](Index cell) {
      const Index i = lesser(cell / size, cell % size);
      const Index j = greater(cell / size, cell % size);
      const Index k = own.nodes.pattern.find(i / node_unknowns, j / node_unknowns);
      own.dense.values[cell] = k == none ? 0 : own.nodes.blocks[k][i % node_unknowns][j % node_unknowns];
    });
    invert(team, dense, 1e-12);
  }
};

/// Carries the first level's centres and blocks, which the caller has set, down the levels, and inverts what
/// the cycle needs.
template <class Backend>
void refresh_levels(Backend& backend, const BlockHierarchy& hierarchy) {
  const BlockCycle cycle = hierarchy.cycle();
  for (int l = 0; l <= cycle.last; ++l) {
    const BlockLevel& level = hierarchy.levels[l];
    if (l > 0) {
      centre_nodes(backend, level.skin, cycle.levels[l - 1].centres, level.centres.data());
      restrict_blocks(backend, cycle.levels[l - 1], level);
    }
    set_block_smoothers(backend, level);
  }
  backend.run_teams(1, cycle.coarsest.size * cycle.coarsest.size / 2,
                    InvertBlocksProgram{cycle.levels[cycle.last], cycle.coarsest});
}

}  // namespace flo::detail
