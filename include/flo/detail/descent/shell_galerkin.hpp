#pragma once

// The shell's stiffness for the motions of the first level's nodes. Each block is summed from the squares of
// the shell's rows, so it is positive semidefinite whatever the rounding.

#include "flo/detail/descent/shell_incidence.hpp"
#include "flo/detail/solver/block_refresh.hpp"

namespace flo::detail {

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

/// The pattern is the first level's.
template <class Backend>
void set_shell_blocks(Backend& backend, const Responses respond, const Float4* responses,
                      const Overlaps overlaps, const PatternRows pattern, const Band band) {
  const Index first_face = respond.shell.laplacian.count;
  backend.for_each_shared(band.entries.end - band.entries.begin, [=] FLO_KERNEL(Index place, Lanes lanes) {
    const Index k = band.entries.begin + place;
    const Index left = pattern.rows[k];
    const Index right = pattern.columns[k];
    if (right < left) return;
    Block block{};
    BendingMoments moments{};
    overlaps.for_rows(left, right, lanes, [&](Index entry) {
      const Index row = overlaps.felt.rows[entry];
      Index other = entry;
      while (overlaps.felt.columns[other] != right) ++other;
      if (row < first_face) {
        moments.add(responses[entry], responses[other]);
      } else {
        respond.add_shear(row - first_face, respond.centres[left], responses[entry], respond.centres[right],
                          responses[other], block);
      }
    });
    moments.add_to(block);
    if (lanes.add_up(block)) band[k] = block;
  });
}

/// Springs, pairs and tilts take a loop of their own, so that a shell without them pays nothing.
template <class Backend>
void add_further_rows(Backend& backend, const Responses respond, const ShellIncidence& incidence,
                      const PatternRows pattern, const Band band) {
  const bool of_surface = respond.shell.springs != nullptr || respond.shell.tilts != nullptr;
  if (!of_surface && respond.shell.pairs.count == 0) return;
  const Overlaps own = incidence.of_surface.view();
  const Overlaps paired = incidence.of_pairs.view();
  backend.for_each_shared(band.entries.end - band.entries.begin, [=] FLO_KERNEL(Index place, Lanes lanes) {
    const Index k = band.entries.begin + place;
    const Index left = pattern.rows[k];
    const Index right = pattern.columns[k];
    if (right < left) return;
    const Shell& shell = respond.shell;
    Block block{};
    const auto add_own = [&](Index entry) {
      const Index row = own.felt.rows[entry];
      if (row >= shell.laplacian.count) {
        if (shell.tilts != nullptr) respond.add_tilt(row - shell.laplacian.count, left, right, block);
      } else if (shell.springs != nullptr) {
        respond.add_springs(shell.springs[row], row, none, left, right, block);
      }
    };
    const auto add_paired = [&](Index entry) {
      const Index p = paired.felt.rows[entry];
      const Index* ends = shell.pairs.vertices + 2 * p;
      respond.add_springs(shell.pairs.rows[p], ends[0], ends[1], left, right, block);
    };
    if (of_surface) own.for_rows(left, right, lanes, add_own);
    if (shell.pairs.count > 0) paired.for_rows(left, right, lanes, add_paired);
    if (lanes.add_up(block)) band[k].add(1, block);
  });
}

/// Sets all the values of the hierarchy.
template <class Backend>
void restrict_shell(Backend& backend, const Shell& shell, const Vec3* x, const ShellIncidence& incidence,
                    const BlockHierarchy& hierarchy) {
  const BlockLevel& level = hierarchy.levels.front();
  centre_nodes(backend, level.skin, x, level.centres.data());
  const Responses respond{shell, x, level.skin.weights.data(), level.centres.data()};
  const Index first_face = shell.laplacian.count;
  const Overlaps overlaps = incidence.of_surface.view();
  const Array<Float4> all_responses(backend, incidence.of_surface.felt.entries());
  Float4* responses = all_responses.data();
  backend.for_each_costly(static_cast<Index>(all_responses.size()), [=] FLO_KERNEL(Index entry) {
    const Index row = overlaps.felt.rows[entry];
    const Index node = overlaps.felt.columns[entry];
    responses[entry] =
        row < first_face ? respond.of_vertex(row, node) : respond.of_face(row - first_face, node);
  });
  refresh_levels(backend, hierarchy, [&](const Band& band) {
    set_shell_blocks(backend, respond, responses, overlaps, level.pattern.view(), band);
    add_further_rows(backend, respond, incidence, level.pattern.view(), band);
  });
}

}  // namespace flo::detail
