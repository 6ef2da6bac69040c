#pragma once

// A conformal image x of the input has L x = 2 H M N. Settling pulls a shape towards that equation at the
// scale of the mesh, where rotations cannot reach, and where error would otherwise build up at slivers.

#include <cmath>
#include <cstdint>

#include "flo/detail/spinor/rotations.hpp"

namespace flo::detail {

/// L x - 2 H M N at vertex i, given H M N. It vanishes on a smooth conformal image of the input.
FLO_HD inline Vec3 excess_at(const Rows& laplacian, const Vec3* x, Index i, Vec3 curvature_normal) {
  return laplacian_at(laplacian, x, i) - 2 * curvature_normal;
}

/// What a vertex should have after a step that keeps the mesh's own excess, per root of its mass.
struct CarriedDetail {
  Vec3 excess;
  /// H sqrt(M), which has no unit and so can be compared between shapes of any scale.
  double half_density;
};

/// A mesh has some excess of its own. This turns it with the edges, so that rho = 0 moves nothing.
template <class Backend>
void carry_detail(Backend& backend, const Surface& surface, const Shape& shape, const CurvatureChange change,
                  const Quaternion* lambda, CarriedDetail* details) {
  const Rows laplacian = surface.laplacian();
  const Vec3* x = shape.positions.data();
  const double* mass = shape.mass.data();
  const double* curvature = shape.curvature.data();
  const Vec3* normals = shape.normals.data();
  backend.for_each(laplacian.count, [=] FLO_KERNEL(Index i) {
    const Vec3 excess = excess_at(laplacian, x, i, curvature[i] * mass[i] * normals[i]);
    const double root = std::sqrt(mass[i]);
    const double size = squared_norm(lambda[i]) * root;
    details[i] = {(size > 0 ? 1 / size : 0) * turned(excess, lambda[i]),
                  (curvature[i] + change.amount * change.rho[i]) * root};
  });
}

struct SettlingGoal {
  /// Before the change.
  const double* curvature;
  CurvatureChange change;
  /// If this is null, the goal is the changed curvature and no excess.
  const CarriedDetail* details;
  /// The inverse square of the length over which it acts.
  PartValue stiffness;

  /// What L x should be.
  [[nodiscard]] FLO_HD Vec3 laplacian(Index i, double mass, Vec3 normal) const {
    if (details == nullptr) return 2 * (curvature[i] + change.amount * change.rho[i]) * mass * normal;
    return std::sqrt(mass) * (details[i].excess + 2 * details[i].half_density * normal);
  }
};

/// Moves a measured shape, which must be measured again afterwards. `held` may be null.
template <class Backend>
void settle(Backend& backend, const Surface& surface, const Solver& solver, const std::uint8_t* held,
            const Shape& shape, const SettlingGoal goal, const SolveRequest& request) {
  const Rows a = surface.laplacian();
  const std::uint8_t* border = surface.border.data();
  Vec3* x = shape.positions.data();
  const double* mass = shape.mass.data();
  const Vec3* normals = shape.normals.data();
  const auto residual = [=] FLO_KERNEL(Index i) {
    if (border[i] != 0 || !(mass[i] > 0)) return Float4::zero();
    return narrowed(goal.laplacian(i, mass[i], normals[i]) - laplacian_at(a, x, i));
  };
  prepare_shifted(backend, solver, {goal.stiffness, mass, held});
  add_moves(backend, a.count, x, solve(backend, solver, ScalarSystem{}, residual, request), x);
}

}  // namespace flo::detail
