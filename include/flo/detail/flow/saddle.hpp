// Finds the way down from a saddle of the flow's cost.
#pragma once

#include <cstdint>

#include "flo/detail/descent/inertia.hpp"
#include "flo/detail/descent/modes.hpp"

namespace flo::detail {

/// Looking for a mode costs as much as a short descent. So it is kept for shapes with an axis of symmetry,
/// which have two equal moments, and which are well above the least energy of their genus.
template <class Backend>
bool may_be_saddle(Backend& backend, const Surface& surface, const Views& views, double cost) {
  constexpr double likeness = 1.05;
  // Round tori are stable up to an energy of 1.81 (Kuwert and Lorenz 2013).
  const double stable = !surface.is_closed() ? 0.05 : surface.euler_characteristic() > 0 ? 1.05 : 1.75;
  if (cost < stable) return false;
  const Triple<double> spreads = inertia_of_parts(backend, surface, views).front().spreads;
  return spreads[1] < likeness * spreads[0] || spreads[2] < likeness * spreads[1];
}

/// The inertia of the ten motions of space that keep angles. They cost nothing, and would hide a mode below
/// them.
template <class Backend>
std::vector<Array<Vec3>> moebius_forces(Backend& backend, Index count, const Views views) {
  std::vector<Array<Vec3>> result;
  for (int k = 0; k < 10; ++k) {
    Vec3* forces = result.emplace_back(backend, count).data();
    backend.for_each(count, [=] FLO_KERNEL(Index i) {
      const Vec3 p = views.x[i];
      const Vec3 axis = unit_vector(k % 3);
      const Vec3 move = k < 3   ? axis
                        : k < 6 ? cross(axis, p)
                        : k < 9 ? 2 * dot(axis, p) * p - dot(p, p) * axis
                                : p;
      forces[i] = views.star(i).mass * move;
    });
  }
  return result;
}

/// Moves along the softest mode if its value is clearly negative, and returns whether it did.
template <class Backend, class Descent>
bool move_down_softest_mode(Backend& backend, Descent& optimizer, const std::uint8_t* held) {
  // A sphere's softest bending has 0.95.
  constexpr double clearly_negative = -0.01;
  constexpr int most_iterations = 25;
  // The root mean square of the move, in radii. Descent would take a shorter one for a minimum.
  constexpr double amplitude = 0.1;
  const Index count = optimizer.terms().mesh->surface.vertex_count;
  optimizer.refresh_metric();
  const auto hessian = [&](const Vec3* move, Vec3* product) {
    optimizer.terms().multiply_fused(optimizer.positions(), move, product);
  };
  ModeRequest request{1, 0, most_iterations, /*is_along_normals=*/false, hessian};
  if (held == nullptr) request.workless_forces = moebius_forces(backend, count, optimizer.views());
  const Vibrations softest =
      lowest_modes(backend, count, optimizer.views(), held, optimizer.metric(), request);
  if (softest.values.empty() || !(softest.values[0] < clearly_negative)) return false;
  const Array<Float4> all_moves(backend, count);
  Float4* moves = all_moves.data();
  const Vec3* mode = softest.moves[0].data();
  backend.for_each(count, [=] FLO_KERNEL(Index i) { moves[i] = narrowed(mode[i]); });
  for (const double share : {1.0, 0.5, 0.25}) {
    if (optimizer.leap(moves, share * amplitude * std::sqrt(4 * pi), 2 * optimizer.value())) return true;
  }
  return false;
}

}  // namespace flo::detail
