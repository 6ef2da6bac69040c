#pragma once

// Sets the values of the block multigrid. The first level's blocks would be a third of a descent's memory, so
// they are made and used up a band of rows at a time.

#include <cmath>
#include <cstddef>
#include <functional>

#include "flo/detail/solver/block_hierarchy.hpp"

namespace flo::detail {

/// Some rows of a level's matrix. Only their part of the upper triangle is read.
struct Band {
  Span nodes;
  Span entries;
  /// Starts at the first of the entries.
  Block* blocks;

  [[nodiscard]] FLO_HD bool has(Index node) const { return nodes.begin <= node && node < nodes.end; }
  [[nodiscard]] FLO_HD Block& operator[](Index entry) const { return blocks[entry - entries.begin]; }
};

/// Sets a band of the first level's blocks.
using BandFiller = std::function<void(const Band&)>;

/// Stores a block of the upper triangle, and its mirror image.
FLO_HD inline void set_symmetric(const PatternRows& pattern, Block* blocks, Index k, const Block& block) {
  blocks[k] = block;
  const Index row = pattern.rows[k];
  if (pattern.columns[k] != row) blocks[pattern.find(pattern.columns[k], row)] = block.transposed();
}

/// The transposed product of a band and the next level's skin. Diagonal blocks count half.
struct HalfProduct {
  PatternRows pattern;
  Band band;
  const Vec3* fine_centres;

  /// Whether the band may have followers of one of the next level's nodes. They ascend.
  [[nodiscard]] FLO_HD bool reaches(const Nodes& coarse, Index node) const {
    const Span span{coarse.followers.offsets[node], coarse.followers.offsets[node + 1]};
    return span.begin < span.end && coarse.followers.columns[span.begin] < band.nodes.end &&
           coarse.followers.columns[span.end - 1] >= band.nodes.begin;
  }

  /// The band's and the lane's share of the block between two of the next level's nodes, transposed.
  [[nodiscard]] FLO_HD Block between(const Nodes& coarse, Index left, Index right, Lanes lanes) const {
    Block total{};
    lanes.share(coarse.followers.offsets[left], coarse.followers.offsets[left + 1], [&](Index k) {
      const Index i = coarse.followers.columns[k];
      const Index found = band.has(i) ? pattern.find(i, right) : none;
      if (found == none) return;
      const Vec3 arm = fine_centres[i] - coarse.centres[left];
      for (int row = 0; row < node_unknowns; ++row)
        add_multiple(total[row], coarse.followers.values[k], load_from(band[found][row], arm));
    });
    return total;
  }
};

/// Adds a band's share of the Galerkin product to the next level's blocks. `entries` are those of the band's
/// rows in that level's half product.
template <class Backend>
void restrict_band(Backend& backend, const Nodes fine, const Band band, const BlockLevel& next,
                   Span entries) {
  const Nodes coarse = next.nodes();
  const Array<Block> products(backend, entries.end - entries.begin);
  const HalfProduct half{next.half_product.view(), {band.nodes, entries, products.data()}, fine.centres};
  backend.for_each_costly(entries.end - entries.begin, [=] FLO_KERNEL(Index place) {
    const Index i = half.pattern.rows[half.band.entries.begin + place];
    const Index node = half.pattern.columns[half.band.entries.begin + place];
    Block total{};
    for (Index k = fine.pattern.lower_bound(i, i); k < fine.pattern.offsets[i + 1]; ++k) {
      const Index j = fine.pattern.columns[k];
      const float weight = (j == i ? 0.5F : 1.0F) * weight_of(coarse.weights[j], node);
      if (weight == 0) continue;
      const Vec3 arm = fine.centres[j] - coarse.centres[node];
      for (int row = 0; row < node_unknowns; ++row)
        add_multiple(total[row], weight, load_from(band[k][row], arm));
    }
    half.band.blocks[place] = total.transposed();
  });
  Block* blocks = next.blocks.data();
  backend.for_each_shared(next.pattern.entries(), [=] FLO_KERNEL(Index entry, Lanes lanes) {
    const Index left = coarse.pattern.rows[entry];
    const Index right = coarse.pattern.columns[entry];
    if (right < left || !(half.reaches(coarse, left) || half.reaches(coarse, right))) return;
    Block total = half.between(coarse, left, right, lanes).transposed();
    total.add(1, half.between(coarse, right, left, lanes));
    if (!lanes.add_up(total)) return;
    total.add(1, blocks[entry]);
    set_symmetric(coarse.pattern, blocks, entry, total);
  });
}

/// What a node's smoother is made from.
struct DiagonalBlock {
  Block block;
  Block inverse;
};

/// Block Jacobi that converges on any mesh. For any s > 0, a block C between nodes with diagonal blocks D and
/// E adds at most (s D + C E^-1 C^T / s) / 2 to the first, and likewise to the second. The sum of those
/// bounds the matrix, and is least where s is about the size of C. All later bands must have been added.
template <class Backend>
void add_band_to_bounds(Backend& backend, const Nodes nodes, const Band band, DiagonalBlock* diagonals,
                        Block* bounds) {
  backend.for_each_costly(band.nodes.end - band.nodes.begin, [=] FLO_KERNEL(Index place) {
    const Index node = band.nodes.begin + place;
    bounds[node] = band[nodes.pattern.find(node, node)];
    diagonals[node] = {bounds[node], inverse_of(bounds[node], 1)};
  });
  backend.for_each_shared(nodes.count - band.nodes.begin, [=] FLO_KERNEL(Index place, Lanes lanes) {
    const Index node = band.nodes.begin + place;
    Block total{};
    lanes.share(nodes.pattern.offsets[node], nodes.pattern.offsets[node + 1], [&](Index k) {
      const Index other = nodes.pattern.columns[k];
      if (other == node || !band.has(lesser(node, other))) return;
      const Block coupling = node < other ? band[k] : band[nodes.pattern.find(other, node)].transposed();
      const Block square = coupling * diagonals[other].inverse * coupling.transposed();
      double trace = 0;
      for (int row = 0; row < node_unknowns; ++row) trace += dot(diagonals[node].inverse[row], square[row]);
      if (!(trace > 0)) return;
      const double size = std::sqrt(trace / node_unknowns);
      total.add(size / 2, diagonals[node].block);
      total.add(0.5 / size, square);
    });
    if (lanes.add_up(total)) bounds[node].add(1, total);
  });
}

/// Sets a level's smoothers, and the next level's centres and blocks.
template <class Backend>
void refresh_level(Backend& backend, const BlockHierarchy& hierarchy, std::size_t l, const BandFiller& fill) {
  constexpr double damping = 1.95;
  const BlockLevel& level = hierarchy.levels[l];
  const BlockLevel* next = l + 1 < hierarchy.levels.size() ? &level + 1 : nullptr;
  const Nodes nodes = level.nodes();
  if (next != nullptr) {
    centre_nodes(backend, next->skin, nodes.centres, next->centres.data());
    backend.clear(next->blocks.data(), next->blocks.size() * sizeof(Block));
  }
  const Array<DiagonalBlock> diagonals(backend, nodes.count);
  Block* smoothers = level.smoothers.data();
  for (std::size_t b = level.cuts.size() - 1; b > 0; --b) {
    const BandCut first = level.cuts[b - 1];
    const BandCut last = level.cuts[b];
    const Array<Block> passing(backend, level.blocks.empty() ? last.entry - first.entry : 0);
    const Band band{{first.node, last.node},
                    {first.entry, last.entry},
                    level.blocks.empty() ? passing.data() : level.blocks.data()};
    if (fill) fill(band);
    add_band_to_bounds(backend, nodes, band, diagonals.data(), smoothers);
    if (next != nullptr) restrict_band(backend, nodes, band, *next, {first.half_entry, last.half_entry});
  }
  backend.for_each_costly(
      nodes.count, [=] FLO_KERNEL(Index node) { smoothers[node] = inverse_of(smoothers[node], damping); });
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

/// The caller has set the first level's centres.
template <class Backend>
void refresh_levels(Backend& backend, const BlockHierarchy& hierarchy, const BandFiller& fill) {
  for (std::size_t l = 0; l < hierarchy.levels.size(); ++l)
    refresh_level(backend, hierarchy, l, l == 0 ? fill : nullptr);
  const BlockCycle cycle = hierarchy.cycle();
  backend.run_teams(1, cycle.coarsest.size * cycle.coarsest.size / 2,
                    InvertBlocksProgram{cycle.levels[cycle.last], cycle.coarsest});
}

}  // namespace flo::detail
