#pragma once

// Which of the shell's rows feel which nodes of the first level, and so add to which of its blocks.

#include <cstdint>
#include <utility>

#include "flo/detail/descent/shell.hpp"
#include "flo/detail/solver/block_hierarchy.hpp"

namespace flo::detail {

struct Overlaps {
  PatternRows felt;
  PatternRows blocks;
  const Index* offsets;
  const Index* entries;

  /// Calls visit(entry) with the left node's entry in each row that feels both nodes.
  template <class Visit>
  FLO_HD void for_rows(Index left, Index right, Lanes lanes, const Visit& visit) const {
    const Index block = blocks.find(left, right);
    if (block != none) lanes.share(offsets[block], offsets[block + 1], [&](Index k) { visit(entries[k]); });
  }
};

struct Incidence {
  /// The nodes that each row feels.
  Pattern felt;
  /// The nodes that share a row with each node.
  Pattern blocks;
  /// For each block of the upper triangle, the entries of its row's node in the rows that feel both nodes.
  Buckets overlaps;

  [[nodiscard]] Overlaps view() const {
    return {felt.view(), blocks.view(), overlaps.offsets.data(), overlaps.items.data()};
  }
};

/// The rows of the vertices come first, and then those of the faces.
struct FeltBySurface {
  Rings rings;
  Index vertex_count;
  const Interpolation* weights;

  template <class Visit>
  FLO_HD void operator()(Index row, Visit visit) const {
    const auto add = [&](Index vertex) {
      for_nodes(weights[vertex], [&](Index node, float) { visit(node); });
    };
    if (row >= vertex_count) {
      for (int c = 0; c < 3; ++c) add(rings.faces[row - vertex_count][c]);
      return;
    }
    add(row);
    for (Index k = rings.offsets[row]; k < rings.offsets[row + 1]; ++k) add(rings.columns[k]);
  }
};

struct FeltByPair {
  const Index* vertices;
  const Interpolation* weights;

  template <class Visit>
  FLO_HD void operator()(Index pair, Visit visit) const {
    for (int end = 0; end < 2; ++end)
      for_nodes(weights[vertices[2 * pair + end]], [&](Index node, float) { visit(node); });
  }
};

/// The nodes that share a row with a node.
struct CoupledNodes {
  const Index* offsets;
  const Index* entries;
  PatternRows felt;
  /// Later rows couple no further nodes.
  Index coupling_rows;

  template <class Visit>
  FLO_HD void operator()(Index node, Visit visit) const {
    visit(node);
    for (Index k = offsets[node]; k < offsets[node + 1] && felt.rows[entries[k]] < coupling_rows; ++k) {
      const Index row = felt.rows[entries[k]];
      for (Index other = felt.offsets[row]; other < felt.offsets[row + 1]; ++other)
        visit(felt.columns[other]);
    }
  }

  /// Calls visit(block, entry) for each overlap of a node with itself or a later node, in the rows' order.
  /// One lane on its own goes through the rows once. Several take a block each, and look for it in all rows.
  template <class Visit>
  FLO_HD void for_overlaps(const PatternRows& blocks, Index node, Lanes lanes, Visit visit) const {
    const Index diagonal = blocks.lower_bound(node, node);
    if (lanes.size >= 8) {
      return lanes.share(diagonal, blocks.offsets[node + 1], [&](Index block) {
        const Index right = blocks.columns[block];
        for (Index k = offsets[node], last = offsets[node + 1]; k < last; ++k) {
          const Index entry = entries[k];
          const Index end = felt.offsets[felt.rows[entry] + 1];
          Index other = entry;
          while (other < end && felt.columns[other] < right) ++other;
          if (other < end && felt.columns[other] == right) visit(block, entry);
        }
      });
    }
    for (Index k = offsets[node]; k < offsets[node + 1] && lanes.rank == 0; ++k) {
      Index block = diagonal;
      for (Index other = entries[k], end = felt.offsets[felt.rows[other] + 1]; other < end; ++other) {
        while (blocks.columns[block] != felt.columns[other]) ++block;
        visit(block, entries[k]);
      }
    }
  }
};

template <class Backend>
Incidence incidence_of(Backend& backend, Pattern felt_nodes, Index coupling_rows, Index node_count) {
  Incidence incidence{std::move(felt_nodes), {}, {}};
  const PatternRows felt = incidence.felt.view();
  const Buckets by_node = group_by(backend, incidence.felt.entries(), node_count,
                                   [=] FLO_KERNEL(Index entry) { return felt.columns[entry]; });
  const CoupledNodes coupled{by_node.offsets.data(), by_node.items.data(), felt, coupling_rows};
  incidence.blocks = gather_pattern(backend, node_count, node_count, coupled);

  const PatternRows blocks = incidence.blocks.view();
  const Index block_count = incidence.blocks.entries();
  incidence.overlaps.offsets = zeros<Index>(backend, block_count + 1);
  Index* offsets = incidence.overlaps.offsets.data();
  backend.for_each_shared(node_count, [=] FLO_KERNEL(Index node, Lanes lanes) {
    coupled.for_overlaps(blocks, node, lanes, [&](Index block, Index) { ++offsets[block]; });
  });
  check_entries(sum<std::int64_t>(backend, block_count,
                                  [=] FLO_KERNEL(Index block) { return std::int64_t{offsets[block]}; }));
  incidence.overlaps.items = Array<Index>(backend, backend.counts_to_offsets(offsets, block_count));
  const Array<Index> cursors = copied(backend, offsets, block_count);
  Index* cursor = cursors.data();
  Index* items = incidence.overlaps.items.data();
  backend.for_each_shared(node_count, [=] FLO_KERNEL(Index node, Lanes lanes) {
    coupled.for_overlaps(blocks, node, lanes,
                         [&](Index block, Index entry) { items[cursor[block]++] = entry; });
  });
  return incidence;
}

/// The blocks of either.
struct JoinedColumns {
  PatternRows first;
  /// It may be null.
  PatternRows second;

  template <class Visit>
  FLO_HD void operator()(Index node, Visit visit) const {
    for (Index k = first.offsets[node]; k < first.offsets[node + 1]; ++k) visit(first.columns[k]);
    if (second.offsets == nullptr) return;
    for (Index k = second.offsets[node]; k < second.offsets[node + 1]; ++k) visit(second.columns[k]);
  }
};

/// Pairs come and go, so they have their own.
struct ShellIncidence {
  Incidence of_surface;
  Incidence of_pairs;

  /// A face's nodes are among those of its corners' rows.
  template <class Backend>
  ShellIncidence(Backend& backend, const Surface& surface, const Skin& skin)
      : of_surface(incidence_of(
            backend,
            gather_pattern(backend, surface.vertex_count + surface.face_count, skin.node_count(),
                           FeltBySurface{surface.rings(), surface.vertex_count, skin.weights.data()}),
            surface.vertex_count, skin.node_count())) {}

  /// Takes up these pairs, and lays the levels out anew unless they have all the blocks already.
  template <class Backend>
  void lay_out(Backend& backend, const PairRows& pairs, BlockHierarchy& hierarchy) {
    BlockLevel& level = hierarchy.levels.front();
    const Index node_count = level.skin.node_count();
    of_pairs = {};
    if (pairs.count > 0) {
      of_pairs = incidence_of(backend,
                              gather_pattern(backend, pairs.count, node_count,
                                             FeltByPair{pairs.vertices, level.skin.weights.data()}),
                              pairs.count, node_count);
    }
    const PatternRows wanted = of_pairs.blocks.view();
    const PatternRows had = level.pattern.view();
    const auto is_missing = [=] FLO_KERNEL(Index k) {
      return had.find(wanted.rows[k], wanted.columns[k]) == none ? 1 : 0;
    };
    if (had.offsets != nullptr && sum<Index>(backend, of_pairs.blocks.entries(), is_missing) == 0) return;
    level.pattern =
        gather_pattern(backend, node_count, node_count, JoinedColumns{of_surface.blocks.view(), wanted});
    lay_out_levels(backend, hierarchy);
  }
};

}  // namespace flo::detail
