#pragma once

// Multigrid for the motions of a surface. A node of a coarse level carries a similarity, and the level above
// follows its nodes as a skin. So bending and conformal motions, which are soft, are told from shear, which
// is stiff, and a part that has shrunk a thousandfold still moves as a whole. The patterns are found once,
// and the values are refreshed as the surface moves. It is the aggregation of Vanek, Mandel and Brezina
// (1996), with the similarities as its near null space.

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "flo/detail/solver/block_cycle.hpp"

namespace flo::detail {

/// Where a band of a level's rows starts: in its nodes, its pattern, and the next level's half product.
struct BandCut {
  Index node;
  Index entry;
  Index half_entry;
};

struct BlockLevel {
  Skin skin;
  /// Of the matrix of the level above, times the skin. The first level has none.
  Pattern half_product;
  Pattern pattern;
  Array<Vec3> centres;
  /// The cycle needs none of the first level, so it has none unless it is the last as well.
  Array<Block> blocks;
  Array<Block> smoothers;
  Array<NodeVector> vectors;
  /// Ends with the level's end. A level that has blocks is one band.
  std::vector<BandCut> cuts;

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

/// For points that no edge can join any further.
template <class Backend>
Aggregates aggregate_in_order(Backend& backend, Index count, Index size) {
  Aggregates result{(count + size - 1) / size, Array<Index>(backend, count)};
  Index* of_vertex = result.of_vertex.data();
  backend.for_each(count, [=] FLO_KERNEL(Index i) { of_vertex[i] = i / size; });
  return result;
}

/// The skins of all levels. A first-level node has about twenty vertices, and costs as much as they do.
/// `held` may be null.
template <class Backend>
BlockHierarchy skin_levels(Backend& backend, Rows graph, const std::uint8_t* held, Index components) {
  constexpr Index coarsest_nodes = 16;
  BlockHierarchy hierarchy;
  Sparse coarse_graph;
  for (float threshold = first_strength;; threshold *= strength_decay) {
    const bool is_first = hierarchy.levels.empty();
    const int spacing = is_first ? 3 : 2;
    Aggregates aggregates = aggregate_widely(backend, graph, threshold, spacing);
    const Index least_size = is_first ? 6 : 3;
    for (int wider = spacing; aggregates.count > components + graph.count / least_size; ++wider)
      aggregates = aggregate_widely(backend, graph, 0, wider);
    if (components > 1 && 2 * aggregates.count > graph.count)
      aggregates = aggregate_in_order(backend, graph.count, least_size);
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

/// `next` is null for the last level.
template <class Backend>
std::vector<BandCut> cut_into_bands(Backend& backend, const BlockLevel& level, const BlockLevel* next) {
  const Index bands =
      level.blocks.empty() ? std::clamp<Index>(level.pattern.entries() / Backend::busy_items, 1, 32) : 1;
  const std::int64_t count = level.skin.node_count();
  const Index* offsets = level.pattern.offsets.data();
  const Index* half_offsets = next == nullptr ? offsets : next->half_product.offsets.data();
  const Array<BandCut> cuts(backend, bands + 1);
  BandCut* cut = cuts.data();
  backend.for_each(bands + 1, [=] FLO_KERNEL(Index b) {
    const auto node = static_cast<Index>(count * b / bands);
    cut[b] = {node, offsets[node], half_offsets[node]};
  });
  return downloaded(backend, cuts);
}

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
    if (above != nullptr || hierarchy.levels.size() == 1)
      level.blocks = Array<Block>(backend, level.pattern.entries());
    level.smoothers = Array<Block>(backend, count);
    level.vectors = Array<NodeVector>(backend, 3 * count);
    above = &level;
  }
  for (BlockLevel& level : hierarchy.levels)
    level.cuts = cut_into_bands(backend, level, &level == above ? nullptr : &level + 1);
  hierarchy.coarsest = Array<double>(backend, DenseMatrix::storage(node_unknowns * above->skin.node_count()));
}

}  // namespace flo::detail
