#pragma once

// One round's least squares: the vertices stay near their anchors, and the hinges near their expected bends.

#include <cmath>
#include <cstdint>

#include "flo/detail/denoise/bends.hpp"
#include "flo/detail/solver/conjugate_gradients.hpp"
#include "flo/detail/surface/holding.hpp"

namespace flo::detail::denoising {

/// A slide along the surface costs this many times as much as a move across it, which keeps the triangles'
/// shapes.
inline constexpr float sliding_cost = 64;

FLO_HD inline Float4 anchor_force(const Float4& normal, const Float4& move) {
  return sliding_cost * move + ((1 - sliding_cost) * dot(normal, move)) * normal;
}

/// The inverse of a vertex's own 3 x 3 block of the system; 0 if it is held.
struct InverseBlock {
  Float4 x, y, z;

  [[nodiscard]] FLO_HD Float4 times(const Float4& v) const { return v[0] * x + v[1] * y + v[2] * z; }
};

/// A hinge's row of the system: its bend, times the root of its stiffness.
struct HingeRow {
  Float4 stencil;
  Float4 normal;
};

/// A fixed number of conjugate gradient iterations, as a program for a team. Each round goes on from the
/// last, so none need converge. Lengths are in units of the noise.
struct Fit {
  static constexpr int iterations = 8;

  HingeMesh mesh;
  Index vertex_count;
  const HingeRow* rows;
  /// For each member, its entry of its hinge's stencil.
  const float* shares;
  const Float4* normals;
  const InverseBlock* blocks;
  Float4* hinge_forces;
  Float4* residual;
  Float4* direction;
  Float4* product;
  Float4* move;

  /// The residual is updated in the loop that preconditions it.
  struct Steps : SearchVectors<Float4> {
    const Fit& fit;
    float pending = 0;

    template <class Team>
    FLO_HD double precondition(Team& team) const {
      return team.sum(count, [s = fit, length = pending](Index i) {
        if (length == 0) {
          s.move[i] = s.direction[i] = Float4::zero();
        } else {
          s.residual[i] = s.residual[i] - length * s.product[i];
        }
        s.product[i] = s.blocks[i].times(s.residual[i]);
        return dot(s.product[i], s.residual[i]);
      });
    }

    template <class Team>
    FLO_HD double multiply(Team& team) const {
      return fit.multiply(team);
    }

    template <class Team>
    FLO_HD void reduce(Team& /*team*/, float length) {
      pending = length;
    }
  };

  template <class Team>
  FLO_HD void operator()(Team& team, Index /*task*/, Index /*slot*/) const {
    Steps steps{{vertex_count, move, direction, product}, *this};
    iterate_conjugate(team, steps, {0, iterations}, 1e-20);
  }

  template <class Team>
  FLO_HD double multiply(Team& team) const {
    const Fit s = *this;
    team.each(mesh.count, [=](Index h) {
      const Hinge hinge = s.mesh.hinges[h];
      const HingeRow row = s.rows[h];
      const Float4 tail = s.direction[hinge.tail];
      const Float4 bend = row.stencil[1] * (s.direction[hinge.head] - tail) +
                          row.stencil[2] * (s.direction[hinge.left] - tail) +
                          row.stencil[3] * (s.direction[hinge.right] - tail);
      s.hinge_forces[h] = dot(row.normal, bend) * row.normal;
    });
    return team.sum(vertex_count, [=](Index i) {
      const Float4 own = s.direction[i];
      Float4 total = anchor_force(s.normals[i], own);
      for (Index k = s.mesh.member_offsets[i], end = s.mesh.member_offsets[i + 1]; k < end; ++k)
        total = total + s.shares[k] * s.hinge_forces[s.mesh.members[k] >> 2];
      s.product[i] = total;
      return dot(own, total);
    });
  }
};

/// In double, since a stiff hinge can outweigh the anchor many thousand times.
FLO_HD inline InverseBlock inverse_of(const Float4& x, const Float4& y, const Float4& z) {
  const Vec3 a = widened(x).v;
  const Vec3 b = widened(y).v;
  const Vec3 c = widened(z).v;
  const double per_volume = 1 / dot(a, cross(b, c));
  return {narrowed(per_volume * cross(b, c)), narrowed(per_volume * cross(c, a)),
          narrowed(per_volume * cross(a, b))};
}

struct FitInput {
  HingeMesh mesh;
  const Bends& measured;
  const float* stiffness;
  const Vec3* anchors;
  /// The unit normals of the vertices.
  const Float4* normals;
  const std::uint8_t* held;
  double noise;
};

/// Moves x, for which the bends were measured.
template <class Backend>
void fit(Backend& backend, const FitInput& input, const Array<Vec3>& positions) {
  const auto count = static_cast<Index>(positions.size());
  const HingeMesh mesh = input.mesh;
  const Array<HingeRow> all_rows(backend, mesh.count);
  const Array<float> all_shares(backend, 4 * all_rows.size());
  const Array<InverseBlock> all_blocks(backend, count);
  const Array<Float4> hinge_forces(backend, mesh.count);
  const Array<Float4> vectors(backend, 4 * positions.size());
  const auto vector = [&](std::size_t k) { return vectors.data() + k * positions.size(); };
  HingeRow* rows = all_rows.data();
  float* shares = all_shares.data();
  InverseBlock* blocks = all_blocks.data();
  const Fit system{mesh,      count,     rows,      shares,   input.normals, blocks, hinge_forces.data(),
                   vector(0), vector(1), vector(2), vector(3)};

  const HingeFrame* frames = input.measured.frames.data();
  const Bend* bends = input.measured.bends.data();
  const float* stiffness = input.stiffness;
  const double noise = input.noise;
  const auto per_length = static_cast<float>(1 / noise);
  backend.for_each(mesh.count, [=] FLO_KERNEL(Index h) {
    const float root = std::sqrt(stiffness[h]);
    const Float4 normal = root * (frames[h].normal - Float4::of(0, 0, 0, frames[h].normal[3]));
    rows[h] = {frames[h].stencil, normal};
    system.hinge_forces[h] = (root * per_length * (bends[h].expected - bends[h].actual)) * normal;
  });
  Vec3* x = positions.data();
  const Vec3* anchors = input.anchors;
  const std::uint8_t* held = input.held;
  backend.for_each_costly(count, [=] FLO_KERNEL(Index i) {
    const Float4 normal = system.normals[i];
    Float4 force = anchor_force(normal, per_length * narrowed(anchors[i] - x[i]));
    Float4 first = anchor_force(normal, Float4::of(1, 0, 0, 0));
    Float4 second = anchor_force(normal, Float4::of(0, 1, 0, 0));
    Float4 third = anchor_force(normal, Float4::of(0, 0, 1, 0));
    for (Index k = mesh.member_offsets[i], end = mesh.member_offsets[i + 1]; k < end; ++k) {
      const Index h = mesh.members[k] >> 2;
      shares[k] = rows[h].stencil[mesh.members[k] & 3];
      force = force + shares[k] * system.hinge_forces[h];
      const Float4 pull = shares[k] * rows[h].normal;
      first = first + pull[0] * pull;
      second = second + pull[1] * pull;
      third = third + pull[2] * pull;
    }
    system.residual[i] = force;
    blocks[i] = is_held(held, i) ? InverseBlock{Float4::zero(), Float4::zero(), Float4::zero()}
                                 : inverse_of(first, second, third);
  });
  backend.run_teams(1, count, system);
  backend.for_each(count, [=] FLO_KERNEL(Index i) { x[i] += noise * widened(system.move[i]).v; });
}

}  // namespace flo::detail::denoising
