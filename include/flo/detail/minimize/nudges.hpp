#pragma once

// The moves that descent would not make by itself: off a symmetric shape, and towards the targets.

#include <cstdint>
#include <optional>

#include "flo/detail/descent/extension.hpp"
#include "flo/detail/surface/extents.hpp"

namespace flo::detail::membrane {

/// A smooth field over space that draws a shape out along an axis, and adds a part without any symmetry.
struct Nudge {
  Vec3 axis;
  double stretch;
  double skew;

  [[nodiscard]] FLO_HD Vec3 at(Vec3 p) const {
    const Vec3 linear{0.7 * p.x + 0.4 * p.y - 0.3 * p.z, 0.4 * p.x - 0.6 * p.y + 0.5 * p.z,
                      -0.3 * p.x + 0.5 * p.y - 0.1 * p.z};
    const Vec3 quadratic{p.y * (0.8 * p.y + 0.5 * p.z), p.z * (0.6 * p.z - 0.7 * p.x),
                         p.x * (0.4 * p.y - 0.9 * p.x) - 0.3 * p.y * p.y};
    return stretch * (dot(axis, p) * axis - (1.0 / 3) * p) +
           skew * (linear + (1 / (1 + 0.2 * dot(p, p))) * quadratic);
  }
};

/// The longest axis of a closed input that is about as wide as it is long in every direction.
template <class Backend>
std::optional<Vec3> axis_if_round(Backend& backend, const Surface& surface) {
  if (!surface.is_sphere()) return std::nullopt;
  const Triple<Vec3> axes = principal_axes(backend, surface).front();
  const Vec3 extents = extents_along(backend, surface, {axes}, surface.rest.data()).front();
  const bool is_round = greater(extents.x, greater(extents.y, extents.z)) <
                        1.1 * lesser(extents.x, lesser(extents.y, extents.z));
  return is_round ? std::optional(axes[2]) : std::nullopt;
}

/// The nudge at x, faded out towards the held vertices, which may be null.
template <class Backend>
Array<Float4> moves_of(Backend& backend, const ShellMetric<Backend>& metric, Index count,
                       const std::uint8_t* held, const Vec3* x, const Nudge nudge) {
  Array<Float4> result = zeros<Float4>(backend, count);
  Float4* moves = result.data();
  if (held != nullptr) {
    backend.for_each(count, [=] FLO_KERNEL(Index i) {
      if (held[i] != 0) moves[i] = narrowed(-1 * nudge.at(x[i]));
    });
    extend(backend, metric, held, result);
  }
  backend.for_each(count, [=] FLO_KERNEL(Index i) {
    moves[i] = is_held(held, i) ? Float4::zero() : moves[i] + narrowed(nudge.at(x[i]));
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

/// The moves that take the held vertices the whole of their way, with the others following. `shifts` may be
/// null.
template <class Backend>
Array<Float4> moves_to_targets(Backend& backend, const ShellMetric<Backend>& metric, Index count,
                               const std::uint8_t* held, const Vec3* shifts) {
  Array<Float4> result = zeros<Float4>(backend, count);
  if (shifts == nullptr) return result;
  // The shell resists even a translation, so the common part is kept from it.
  const auto totals = sum<Sums<4>>(backend, count, [=] FLO_KERNEL(Index i) {
    return held[i] == 0 ? Sums<4>{} : Sums<4>{{shifts[i].x, shifts[i].y, shifts[i].z, 1}};
  });
  const Vec3 common = (1 / totals[3]) * Vec3{totals[0], totals[1], totals[2]};
  Float4* moves = result.data();
  backend.for_each(count, [=] FLO_KERNEL(Index i) {
    if (held[i] != 0) moves[i] = narrowed(shifts[i] - common);
  });
  extend(backend, metric, held, result);
  backend.for_each(count, [=] FLO_KERNEL(Index i) {
    moves[i] = held[i] != 0 ? narrowed(shifts[i]) : moves[i] + narrowed(common);
  });
  return result;
}

}  // namespace flo::detail::membrane
