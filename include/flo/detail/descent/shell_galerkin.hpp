#pragma once

// The shell's stiffness for the motions of the first level's nodes. Each block is summed from the squares of
// the shell's rows, so it is positive semidefinite whatever the rounding.

#include "flo/detail/descent/shell.hpp"
#include "flo/detail/solver/block_refresh.hpp"

namespace flo::detail {

/// Which of the shell's rows feel which nodes. Vertices come first, then pairs, then faces.
struct Incidence {
  Pattern pattern;
  /// For each block of the upper triangle, the entries of its row's node in the rows that feel both nodes.
  Buckets overlaps;
};

struct FeltNodes {
  Rings rings;
  Index vertex_count;
  PairRows pairs;
  const Interpolation* weights;

  template <class Visit>
  FLO_HD void operator()(Index row, Visit visit) const {
    const auto add = [&](Index vertex) {
      for_nodes(weights[vertex], [&](Index node, float) { visit(node); });
    };
    if (row >= vertex_count + pairs.count) {
      for (int c = 0; c < 3; ++c) add(rings.faces[row - vertex_count - pairs.count][c]);
      return;
    }
    if (row >= vertex_count) {
      for (int end = 0; end < 2; ++end) add(pairs.vertices[2 * (row - vertex_count) + end]);
      return;
    }
    add(row);
    for (Index k = rings.offsets[row]; k < rings.offsets[row + 1]; ++k) add(rings.columns[k]);
  }
};

/// The nodes that share the row of a vertex or a pair with a node. A face's nodes are among those of its
/// corners' rows.
struct CoupledNodes {
  const Index* offsets;
  const Index* entries;
  PatternRows felt;
  Index first_face;

  template <class Visit>
  FLO_HD void operator()(Index node, Visit visit) const {
    visit(node);
    for (Index k = offsets[node]; k < offsets[node + 1] && felt.rows[entries[k]] < first_face; ++k) {
      const Index row = felt.rows[entries[k]];
      for (Index other = felt.offsets[row]; other < felt.offsets[row + 1]; ++other)
        visit(felt.columns[other]);
    }
  }

  /// Calls visit(block, entry) for each overlap of a node with itself or a later node, in the rows' order.
  template <class Visit>
  FLO_HD void for_overlaps(const PatternRows& blocks, Index node, Visit visit) const {
    const Index diagonal = blocks.lower_bound(node, node);
    for (Index k = offsets[node]; k < offsets[node + 1]; ++k) {
      Index block = diagonal;
      for (Index other = entries[k], end = felt.offsets[felt.rows[other] + 1]; other < end; ++other) {
        while (blocks.columns[block] != felt.columns[other]) ++block;
        visit(block, entries[k]);
      }
    }
  }
};

/// Also sets the level's pattern.
template <class Backend>
Incidence find_incidence(Backend& backend, const Surface& surface, const PairRows& pairs, BlockLevel& level) {
  const Index first_face = surface.vertex_count + pairs.count;
  const Index node_count = level.skin.node_count();
  Incidence incidence{
      gather_pattern(backend, first_face + surface.face_count, node_count,
                     FeltNodes{surface.rings(), surface.vertex_count, pairs, level.skin.weights.data()}),
      {}};
  const PatternRows felt = incidence.pattern.view();
  const Buckets by_node = group_by(backend, incidence.pattern.entries(), node_count,
                                   [=] FLO_KERNEL(Index entry) { return felt.columns[entry]; });
  const CoupledNodes coupled{by_node.offsets.data(), by_node.items.data(), felt, first_face};
  level.pattern = gather_pattern(backend, node_count, node_count, coupled);

  const PatternRows blocks = level.pattern.view();
  const Index block_count = level.pattern.entries();
  incidence.overlaps.offsets = zeros<Index>(backend, block_count + 1);
  Index* offsets = incidence.overlaps.offsets.data();
  const auto total = sum<std::int64_t>(backend, node_count, [=] FLO_KERNEL(Index node) {
    std::int64_t count = 0;
    coupled.for_overlaps(blocks, node, [&](Index block, Index) { ++offsets[block], ++count; });
    return count;
  });
  check_entries(total);
  incidence.overlaps.items = Array<Index>(backend, backend.counts_to_offsets(offsets, block_count));
  const Array<Index> cursors = copied(backend, offsets, block_count);
  Index* cursor = cursors.data();
  Index* items = incidence.overlaps.items.data();
  backend.for_each_costly(node_count, [=] FLO_KERNEL(Index node) {
    coupled.for_overlaps(blocks, node, [&](Index block, Index entry) { items[cursor[block]++] = entry; });
  });
  return incidence;
}

/// How the shell's rows respond to one node's motion (t, w, s), in four numbers for each entry of the
/// incidence.
struct Responses {
  Shell shell;
  const Vec3* x;
  const Interpolation* weights;
  const Vec3* centres;

  /// (b, a), for which the bending rows are a t + w x b + s b.
  [[nodiscard]] FLO_HD Float4 of_vertex(Index i, Index node) const {
    const Rows& a = shell.laplacian;
    const double own = weight_of(weights[i], node);
    Quaternion total{{0, 0, 0}, shell.bending[i].shift * own};
    for (Index k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
      const Index j = a.columns[k];
      const double weight = weight_of(weights[j], node);
      total.w += a.values[k] * (own - weight);
      total.v += (a.values[k] * weight) * (x[i] - x[j]);
    }
    total.v += total.w * (x[i] - centres[node]);
    return narrowed(std::sqrt(double{shell.bending[i].stiffness}) * total);
  }

  /// The complex a and k for which the shear is a (along + i across) . (the move of corner 0) + k (s + i w .
  /// n).
  [[nodiscard]] FLO_HD Float4 of_face(Index f, Index node) const {
    const Face face = shell.rings.faces[f];
    const ShearRows rows = shell.shear[f];
    Float4 total = Float4::zero();
    for (int c = 1; c < 3; ++c) {
      const float rise = weight_of(weights[face[c]], node) - weight_of(weights[face[0]], node);
      const Float4 edge = narrowed(x[face[c]] - x[face[0]]);
      const float p = rows.gradients[2 * c - 2];
      const float q = rows.gradients[2 * c - 1];
      const float along = dot(edge, rows.along);
      const float across = dot(edge, rows.across);
      total = total + rise * Float4::of(p, q, p * along - q * across, p * across + q * along);
    }
    return total;
  }

  /// The load on a node of a force on a vertex.
  [[nodiscard]] FLO_HD NodeVector load_on(Index node, Index i, Vec3 force) const {
    return load_of(weight_of(weights[i], node) * force, x[i] - centres[node]);
  }

  /// Between two vertices, or with `none` between one and its place. The smoother lets a vertex give way to a
  /// stiff spring, so a node feels the spring in series with the vertex's grip.
  FLO_HD void add_springs(const Matrix3& rows, Index i, Index j, Index left, Index right,
                          Block& block) const {
    for (int k = 0; k < 3; ++k) {
      Vec3 spring = widened(rows[k]).v;
      if (dot(spring, spring) == 0) continue;
      const double stiffness = dot(spring, spring);
      const double own_grip = j == none ? shell.grips[i] : lesser(shell.grips[i], shell.grips[j]);
      // A softer one would magnify the rounding that the smoother leaves.
      const double grip = greater(own_grip, 1e-4 * stiffness);
      spring = std::sqrt(grip / (grip + stiffness)) * spring;
      const auto row = [&](Index node) {
        return j == none ? load_on(node, i, spring) : load_on(node, i, spring) + load_on(node, j, -spring);
      };
      block.add_outer_product(row(left), row(right));
    }
  }

  FLO_HD void add_tilt(Index f, Index left, Index right, Block& block) const {
    const Vec3 tilt = widened(shell.tilts[f]).v;
    if (dot(tilt, tilt) == 0) return;
    const Face face = shell.rings.faces[f];
    const Float4 g = shell.shear[f].gradients;
    const auto rise = [&](Index node, int c) {
      return load_on(node, face[c], tilt) + load_on(node, face[0], -tilt);
    };
    const Triple<NodeVector> of_left{{{}, rise(left, 1), rise(left, 2)}};
    const Triple<NodeVector> of_right{{{}, rise(right, 1), rise(right, 2)}};
    for (int part = 0; part < 2; ++part) {
      block.add_outer_product(g[part] * of_left[1] + g[2 + part] * of_left[2],
                              g[part] * of_right[1] + g[2 + part] * of_right[2]);
    }
  }

  FLO_HD void add_shear(Index f, Vec3 left_centre, const Float4& left, Vec3 right_centre, const Float4& right,
                        Block& block) const {
    const Vec3 corner = x[shell.rings.faces[f][0]];
    const Vec3 along = widened(shell.shear[f].along).v;
    const Vec3 across = widened(shell.shear[f].across).v;
    const Vec3 normal = cross(along, across);
    const auto real = [&](const Float4& r, Vec3 centre) {
      return load_from(node_vector(r[0] * along - r[1] * across, -r[3] * normal, r[2]), corner - centre);
    };
    const auto imaginary = [&](const Float4& r, Vec3 centre) {
      return load_from(node_vector(r[0] * across + r[1] * along, r[2] * normal, r[3]), corner - centre);
    };
    block.add_outer_product(real(left, left_centre), real(right, right_centre));
    block.add_outer_product(imaginary(left, left_centre), imaginary(right, right_centre));
  }
};

/// The sum of the outer products of two nodes' bending responses: row k belongs to lane k of the left one.
struct BendingMoments {
  Triple<Quaternion> of_arm;
  Quaternion of_scalar;

  FLO_HD void add(const Float4& left, const Float4& right) {
    const Quaternion wide = widened(right);
    for (int k = 0; k < 3; ++k) of_arm[k] = of_arm[k] + left[k] * wide;
    of_scalar = of_scalar + left[3] * wide;
  }

  /// Each axis e is a row, whose response is `load_of(e, b)` with a e for its force.
  FLO_HD void add_to(Block& block) const {
    const Triple<Vec3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    for (int axis = 0; axis < 3; ++axis) {
      const Vec3 e = axes[axis];
      const auto row = [&](const Quaternion& r) { return node_vector(r.w * e, cross(r.v, e), dot(r.v, e)); };
      block.add_outer_product(row({{0, 0, 0}, 1}), row(of_scalar));
      for (int k = 0; k < 3; ++k) block.add_outer_product(row({axes[k], 0}), row(of_arm[k]));
    }
  }
};

/// The rows that feel both nodes of a block.
struct Overlaps {
  PatternRows blocks;
  PatternRows felt;
  const Index* offsets;
  const Index* entries;
  Index vertex_count;
  Index first_face;
};

template <class Backend>
void set_shell_blocks(Backend& backend, const Responses respond, const Float4* responses,
                      const Overlaps overlaps, const Band band) {
  backend.for_each_costly(band.entries.end - band.entries.begin, [=] FLO_KERNEL(Index place) {
    const Index k = band.entries.begin + place;
    const Index left = overlaps.blocks.rows[k];
    const Index right = overlaps.blocks.columns[k];
    if (right < left) return;
    Block block{};
    BendingMoments moments{};
    for (Index overlap = overlaps.offsets[k], end = overlaps.offsets[k + 1]; overlap < end; ++overlap) {
      const Index entry = overlaps.entries[overlap];
      const Index row = overlaps.felt.rows[entry];
      Index other = entry;
      while (overlaps.felt.columns[other] != right) ++other;
      if (row < overlaps.vertex_count) {
        moments.add(responses[entry], responses[other]);
      } else if (row >= overlaps.first_face) {
        respond.add_shear(row - overlaps.first_face, respond.centres[left], responses[entry],
                          respond.centres[right], responses[other], block);
      }
    }
    moments.add_to(block);
    band[k] = block;
  });
}

/// Springs, pairs and tilts take a loop of their own, so that a shell without them pays nothing.
template <class Backend>
void add_further_rows(Backend& backend, const Responses respond, const Overlaps overlaps, const Band band) {
  const Shell& shell = respond.shell;
  if (shell.springs == nullptr && shell.tilts == nullptr && shell.pairs.count == 0) return;
  backend.for_each_costly(band.entries.end - band.entries.begin, [=] FLO_KERNEL(Index place) {
    const Index k = band.entries.begin + place;
    const Index left = overlaps.blocks.rows[k];
    const Index right = overlaps.blocks.columns[k];
    if (right < left) return;
    const PairRows& pairs = respond.shell.pairs;
    Block block = band[k];
    for (Index overlap = overlaps.offsets[k], end = overlaps.offsets[k + 1]; overlap < end; ++overlap) {
      const Index row = overlaps.felt.rows[overlaps.entries[overlap]];
      const Index p = row - overlaps.vertex_count;
      if (row >= overlaps.first_face) {
        if (respond.shell.tilts != nullptr) respond.add_tilt(row - overlaps.first_face, left, right, block);
      } else if (p >= 0) {
        respond.add_springs(pairs.rows[p], pairs.vertices[2 * p], pairs.vertices[2 * p + 1], left, right,
                            block);
      } else if (respond.shell.springs != nullptr) {
        respond.add_springs(respond.shell.springs[row], row, none, left, right, block);
      }
    }
    band[k] = block;
  });
}

/// Sets all the values of the hierarchy.
template <class Backend>
void restrict_shell(Backend& backend, const Shell& shell, const Vec3* x, const Incidence& incidence,
                    const BlockHierarchy& hierarchy) {
  const BlockLevel& level = hierarchy.levels.front();
  centre_nodes(backend, level.skin, x, level.centres.data());
  const Responses respond{shell, x, level.skin.weights.data(), level.centres.data()};
  const Index vertex_count = shell.laplacian.count;
  const Index first_face = vertex_count + shell.pairs.count;
  const PatternRows felt = incidence.pattern.view();
  const Array<Float4> all_responses(backend, incidence.pattern.entries());
  Float4* responses = all_responses.data();
  backend.for_each_costly(incidence.pattern.entries(), [=] FLO_KERNEL(Index entry) {
    const Index row = felt.rows[entry];
    if (row < vertex_count) responses[entry] = respond.of_vertex(row, felt.columns[entry]);
    if (row >= first_face) responses[entry] = respond.of_face(row - first_face, felt.columns[entry]);
  });
  const Overlaps overlaps{
      level.pattern.view(), felt,      incidence.overlaps.offsets.data(), incidence.overlaps.items.data(),
      vertex_count,         first_face};
  refresh_levels(backend, hierarchy, [&](const Band& band) {
    set_shell_blocks(backend, respond, responses, overlaps, band);
    add_further_rows(backend, respond, overlaps, band);
  });
}

}  // namespace flo::detail
