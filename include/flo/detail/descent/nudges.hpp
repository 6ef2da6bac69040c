#pragma once

// The moves that descent would not make by itself: off a symmetric shape, and towards the targets.

#include <cstdint>
#include <vector>

#include "flo/detail/descent/anchors.hpp"
#include "flo/detail/descent/extension.hpp"

namespace flo::detail {

/// A smooth field over space that draws a shape out along an axis, and adds a part without any symmetry.
struct Nudge {
  Vec3 centre;
  double radius;
  Vec3 axis;
  double stretch;
  double skew;

  [[nodiscard]] FLO_HD Vec3 at(Vec3 point) const {
    const Vec3 p = (point - centre) / radius;
    const Vec3 linear{0.7 * p.x + 0.4 * p.y - 0.3 * p.z, 0.4 * p.x - 0.6 * p.y + 0.5 * p.z,
                      -0.3 * p.x + 0.5 * p.y - 0.1 * p.z};
    const Vec3 quadratic{p.y * (0.8 * p.y + 0.5 * p.z), p.z * (0.6 * p.z - 0.7 * p.x),
                         p.x * (0.4 * p.y - 0.9 * p.x) - 0.3 * p.y * p.y};
    return (radius * stretch) * (dot(axis, p) * axis - (1.0 / 3) * p) +
           (radius * skew) * (linear + (1 / (1 + 0.2 * dot(p, p))) * quadratic);
  }
};

/// Each component's nudge at x, faded out towards the held vertices, which may be null.
template <class Backend>
Array<Float4> moves_of(Backend& backend, const ShellMetric<Backend>& metric, const Surface& surface,
                       const std::uint8_t* held, const Vec3* x, const std::vector<Nudge>& of_parts) {
  const Index count = surface.vertex_count;
  const Partition parts = surface.parts();
  const Array<Nudge> all_nudges = uploaded(backend, of_parts);
  const Nudge* nudges = all_nudges.data();
  Array<Float4> result = zeros<Float4>(backend, count);
  Float4* moves = result.data();
  if (held != nullptr) {
    backend.for_each(count, [=] FLO_KERNEL(Index i) {
      if (held[i] != 0) moves[i] = narrowed(-1 * nudges[parts.of(i)].at(x[i]));
    });
    extend(backend, metric, held, result);
  }
  backend.for_each(count, [=] FLO_KERNEL(Index i) {
    moves[i] = is_held(held, i) ? Float4::zero() : moves[i] + narrowed(nudges[parts.of(i)].at(x[i]));
  });
  return result;
}

/// Sliding changes no shape, and is slow to undo.
template <class Backend>
void keep_part_across(Backend& backend, const Views views, const Array<Float4>& all_moves) {
  Float4* moves = all_moves.data();
  backend.for_each(static_cast<Index>(all_moves.size()), [=] FLO_KERNEL(Index i) {
    const Vec3 normal = normalized(views.star(i).volume_gradient);
    moves[i] = narrowed(dot(normal, widened(moves[i]).v) * normal);
  });
}

/// How the shell gives to a pressure, scaled so that the largest move is 1.
template <class Backend>
Array<Float4> response_to_pressure(Backend& backend, const ShellMetric<Backend>& metric, const Views views,
                                   const std::uint8_t* held, Index count) {
  const Array<Float4> all_forces(backend, count);
  Array<Float4> result(backend, count);
  Float4* forces = all_forces.data();
  Float4* moves = result.data();
  backend.for_each(count, [=] FLO_KERNEL(Index i) {
    forces[i] = is_held(held, i) ? Float4::zero() : narrowed(views.star(i).volume_gradient);
  });
  metric.respond(forces, moves);
  const double largest = reduce(
      backend, count, 1e-300, [=] FLO_KERNEL(Index i) { return norm(widened(moves[i]).v); }, Greatest{});
  backend.for_each(count, [=] FLO_KERNEL(Index i) {
    moves[i] = narrowed(widened(moves[i]).v / greater(largest, 1e-300));
  });
  return result;
}

/// What is left of each held vertex's way from the input. It is empty once they are all there.
template <class Backend>
Array<Vec3> ways_left(Backend& backend, const Surface& surface, const Anchors& anchors, const Vec3* x) {
  if (anchors.shifts.empty()) return {};
  Array<Vec3> result(backend, surface.vertex_count);
  Vec3* left = result.data();
  const Vec3* shifts = anchors.shifts.data();
  const Vec3* rest = surface.rest.data();
  const std::uint8_t* held = anchors.held.marks.data();
  const auto under_way = sum<Index>(backend, surface.vertex_count, [=] FLO_KERNEL(Index i) {
    left[i] = held[i] != 0 ? (rest[i] - x[i]) + shifts[i] : Vec3{};
    // Moves are floats.
    return norm(left[i]) > 1e-6 * norm(shifts[i]) ? 1 : 0;
  });
  if (under_way == 0) return {};
  return result;
}

/// The moves that take the held vertices the whole of their way, with the others following. `shifts` may be
/// null.
template <class Backend>
Array<Float4> moves_to_targets(Backend& backend, const ShellMetric<Backend>& metric, const Surface& surface,
                               const std::uint8_t* held, const Vec3* shifts) {
  const Index count = surface.vertex_count;
  Array<Float4> result = zeros<Float4>(backend, count);
  if (shifts == nullptr) return result;
  // The shell resists even a translation, so the common part is kept from it.
  const Partition parts = surface.parts();
  const Array<Sums<4>> all_totals(backend, parts.count);
  const Sums<4>* totals = all_totals.data();
  sum_over_vertices(backend, surface, all_totals.data(), [=] FLO_KERNEL(Index i) {
    return held[i] == 0 ? Sums<4>{} : Sums<4>{{shifts[i].x, shifts[i].y, shifts[i].z, 1}};
  });
  const auto common = [=] FLO_KERNEL(Index i) {
    const Sums<4>& own = totals[parts.of(i)];
    return Vec3{own[0], own[1], own[2]} / greater(own[3], 1.0);
  };
  Float4* moves = result.data();
  backend.for_each(count, [=] FLO_KERNEL(Index i) {
    if (held[i] != 0) moves[i] = narrowed(shifts[i] - common(i));
  });
  extend(backend, metric, held, result);
  backend.for_each(count, [=] FLO_KERNEL(Index i) {
    moves[i] = held[i] != 0 ? narrowed(shifts[i]) : moves[i] + narrowed(common(i));
  });
  return result;
}

}  // namespace flo::detail
