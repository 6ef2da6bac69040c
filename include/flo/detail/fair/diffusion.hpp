#pragma once

// One implicit step of conformal surface diffusion. A conformal image x of the input has L x = 2 H M N, with
// the input's Laplacian L. The step blurs H over a radius r and moves x towards that equation. With
// t = r^2 l / (1 + r^2 l), a ripple of eigenvalue l is multiplied by 1 - t^2; a ball or a tube stays as it
// is.

#include <cmath>
#include <cstdint>

#include "flo/detail/fair/clamping.hpp"
#include "flo/detail/fair/reshaping.hpp"
#include "flo/detail/fair/volume.hpp"
#include "flo/detail/surface/holding.hpp"

namespace flo::detail {

/// Each step corrects the error of the last, so rough solves suffice.
inline constexpr double diffusion_tolerance = 1e-2;

struct DiffusionSolves {
  SolveTally blurring;
  SolveTally moving;
};

/// The arrays and the size of one step from a measured shape. Its system is (L + stiffness M) move = forces.
struct Diffusion {
  const Surface& surface;
  const Solver& solver;
  const Shape& shape;
  /// 1 / r^2.
  PartValue stiffness;
  Vec3* forces;
  /// Gets the blurred normals.
  Vec3* outwards;
  /// For each part, the energy of the curvature that the blur removes.
  double* details;
  SweptVolume* swept;
  DiffusionSolves* solves;
};

/// The gradient of the area at vertex i. A folded face counts as negative, or else it would stay folded.
FLO_HD inline Vec3 signed_area_gradient(const Rings& rings, const Vec3* x, const Vec3* normals, Index i) {
  Vec3 gradient{0, 0, 0};
  for_faces_at(rings, i, [&](Index j, Index apex) {
    const Edges edges = edges_of(x[i], x[j], x[apex]);
    const Vec3 normal = area_vector(edges);
    const double area = norm(normal);
    if (has_no_area(edges, area)) return;
    const double sign = is_folded(normal, area, normals[i] + normals[j] + normals[apex]) ? -1 : 1;
    gradient += (sign / area) * area_gradient(normal, edges[0]);
  });
  return gradient;
}

/// 2 H M as L x has it, but kept near what the area's gradient says. The two agree on a conformal image, and
/// the first is wild once a sliver of the input has opened.
FLO_HD inline double bending_from(double by_laplacian, double by_gradient, double mass) {
  const double leeway = 0.1 * std::sqrt(mass);
  return greater(by_gradient - leeway, lesser(by_laplacian, by_gradient + leeway));
}

/// Whether one border passes through a border vertex. Elsewhere sheets meet, and the normal means little.
FLO_HD inline bool is_on_one_border(const Rings& rings, Index i) {
  int open_edges = 0;
  for (Index k = rings.offsets[i]; k < rings.offsets[i + 1]; ++k) {
    if (rings.left[k] == none || rings.right[k] == none) ++open_edges;
  }
  return open_edges == 2 && is_on_boundary(rings, i);
}

/// How fast the blurred normals turn along the border. It stands in for 2 H there, since a vertex on the
/// border does not feel the curvature across it.
FLO_HD inline double curvature_along_border(const Rings& rings, const Vec3* x, const Quaternion* blurred,
                                            Index i) {
  if (!is_on_one_border(rings, i)) return 0;
  double turn = 0;
  double length = 0;
  for (Index k = rings.offsets[i]; k < rings.offsets[i + 1]; ++k) {
    if (rings.left[k] != none && rings.right[k] != none) continue;
    const Index j = rings.columns[k];
    turn += dot(normalized(blurred[j].v) - normalized(blurred[i].v), x[j] - x[i]);
    length += dot(x[j] - x[i], x[j] - x[i]);
  }
  return length > 0 ? turn / length : 0;
}

/// Sets the forces to -L x, without the pull along the surface that a mesh has even as its own input. Sets
/// the system for blurring the normals and, in the last lane, twice the curvature.
template <class Backend>
void set_blurring(Backend& backend, const Diffusion& step, float* diagonal, Float4* right_side) {
  const Rings rings = step.surface.rings();
  const Rows rows = step.surface.laplacian();
  const std::uint8_t* border = step.surface.border.data();
  const Vec3* x = step.shape.positions.data();
  const Vec3* normals = step.shape.normals.data();
  const double* mass = step.shape.mass.data();
  const PartValue stiffness = step.stiffness;
  Vec3* forces = step.forces;
  backend.for_each(step.surface.vertex_count, [=] FLO_KERNEL(Index i) {
    const Vec3 laplacian = laplacian_at(rows, x, i);
    const Vec3 normal = normals[i];
    const Vec3 gradient = signed_area_gradient(rings, x, normals, i);
    const bool is_smoothed = border[i] == 0 || is_on_one_border(rings, i);
    forces[i] = gradient - (is_smoothed ? dot(normal, gradient) : 0) * normal - laplacian;
    // Curvature is not defined on the border, so that has next to no weight.
    const double weight = (border[i] == 0 ? 1 : 1e-3) * stiffness(i);
    diagonal[i] = static_cast<float>(weight * mass[i]);
    right_side[i] = narrowed((weight * mass[i]) * normal,
                             weight * bending_from(dot(normal, laplacian), dot(normal, gradient), mass[i]));
  });
}

/// Sets the step's forces, `outwards` and `details`. Leaves the solver prepared for the step's system if the
/// surface is closed and nothing is held.
template <class Backend>
void find_forces(Backend& backend, const Diffusion& step) {
  const Array<Float4> right_side(backend, step.surface.vertex_count);
  const Array<float> diagonal(backend, step.surface.vertex_count);
  set_blurring(backend, step, diagonal.data(), right_side.data());
  prepare(backend, step.solver, diagonal.data());
  const Quaternion* blurred = solve(backend, step.solver, ScalarSystem{}, StoredRows{right_side.data()},
                                    {{diffusion_tolerance}, &step.solves->blurring});
  const Rings rings = step.surface.rings();
  const Vec3* x = step.shape.positions.data();
  const std::uint8_t* border = step.surface.border.data();
  const Vec3* normals = step.shape.normals.data();
  const double* mass = step.shape.mass.data();
  Vec3* forces = step.forces;
  Vec3* outwards = step.outwards;
  sum_over_vertices(backend, step.surface, step.details, [=] FLO_KERNEL(Index i) {
    outwards[i] = blurred[i].v;
    const double curvature = border[i] == 0 ? blurred[i].w : curvature_along_border(rings, x, blurred, i);
    forces[i] += (mass[i] * curvature) * normals[i];
    const double across = dot(normals[i], forces[i]);
    return border[i] == 0 && mass[i] > 0 ? across * across / (16 * pi * mass[i]) : 0;
  });
}

/// Adds the pressure that would give the shape the input's volume. Unlike `restore_volume` it respects held
/// vertices, but it lags a step behind.
template <class Backend>
void add_pressure(Backend& backend, const Diffusion& step) {
  SweptVolume* swept = step.swept;
  measure_swept_volume(backend, step.surface, step.shape.positions.data(), step.outwards, swept);
  const Vec3* normals = step.shape.normals.data();
  const double* mass = step.shape.mass.data();
  const double stiffness = step.stiffness.common;
  Vec3* forces = step.forces;
  backend.for_each(step.surface.vertex_count, [=] FLO_KERNEL(Index i) {
    forces[i] += (swept->remedy() * stiffness * mass[i]) * normals[i];
  });
}

/// Sets x to the shape's positions after the step.
template <class Backend>
void diffuse(Backend& backend, const Diffusion& step, const HeldVertices& held, Vec3* x) {
  const Surface& surface = step.surface;
  const Solver& solver = step.solver;
  const double* mass = step.shape.mass.data();
  find_forces(backend, step);
  // A small region is left free to change its volume: a bump in it should go, and not become a dome.
  if (held.count > 0 && held.count < surface.vertex_count / 2 && surface.is_closed())
    add_pressure(backend, step);
  if (held.count > 0 || !surface.is_closed())
    prepare_shifted(backend, solver, {step.stiffness, mass, held.marks.data()});
  const Vec3* forces = step.forces;
  const auto force = [=] FLO_KERNEL(Index i) { return narrowed(forces[i]); };
  const Quaternion* moves =
      solve(backend, solver, ScalarSystem{}, force, {{diffusion_tolerance}, &step.solves->moving});
  add_moves(backend, surface.vertex_count, step.shape.positions.data(), moves, x);
  if (held.count == 0) return restore_volume(backend, surface, step.outwards, step.swept, x);
  const HeldSystem system{surface.laplacian(), held.marks.data(), surface.border.data(), mass,
                          step.stiffness.common};
  add_moves(backend, surface.vertex_count, x,
            solve_clamping(backend, solver, system, moves, step.forces, &step.solves->moving), x);
}

}  // namespace flo::detail
