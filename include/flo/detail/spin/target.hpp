#pragma once

// The half-density that `spin` aims at, and how far a shape is from it.

#include <cmath>
#include <cstdint>

#include "flo/detail/surface/shape.hpp"

namespace flo::detail {

/// Each vertex gets the mean of the values of its faces, by area.
template <class Backend>
Array<double> averaged_to_vertices(Backend& backend, const Surface& surface, const Array<double>& of_faces) {
  Array<double> of_vertices(backend, surface.vertex_count);
  double* means = of_vertices.data();
  const double* values = of_faces.data();
  const RestFace* faces = surface.rest_faces.data();
  const double* mass = surface.rest_mass.data();
  const Rings rings = surface.rings();
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    double total = 0;
    for (Index k = rings.offsets[i]; k < rings.offsets[i + 1]; ++k) {
      if (rings.left[k] != none) total += faces[rings.left[k] / 3].area * values[rings.left[k] / 3];
    }
    means[i] = mass[i] > 0 ? total / (3 * mass[i]) : 0;
  });
  return of_vertices;
}

/// Over the vertices that are free to move.
struct RhoSize {
  /// The integral of the square.
  double squared;
  double largest;

  FLO_HD friend RhoSize operator+(const RhoSize& a, const RhoSize& b) {
    return {a.squared + b.squared, greater(a.largest, b.largest)};
  }
};

/// Turns `change` from rho into rho sqrt(M), and sets `goal` to (H + rho) sqrt(M).
template <class Backend>
RhoSize make_target(Backend& backend, const std::uint8_t* held, const Shape& shape, double* change,
                    double* goal) {
  const double* mass = shape.mass.data();
  const double* curvature = shape.curvature.data();
  return sum<RhoSize>(backend, static_cast<Index>(shape.mass.size()), [=] FLO_KERNEL(Index i) {
    const double rho = held != nullptr && held[i] != 0 ? 0 : change[i];
    change[i] = rho * std::sqrt(mass[i]);
    goal[i] = (curvature[i] + rho) * std::sqrt(mass[i]);
    return RhoSize{rho * rho * mass[i], std::fabs(rho)};
  });
}

struct SpinTarget {
  const double* change;
  const double* goal;
  /// The share of the change not yet applied.
  double remaining;
  /// Whether to go by that share alone, without feedback from the curvature. The border has none to measure,
  /// and always does.
  bool is_open_loop;
  /// Bounds the residual at a vertex. At slivers and folds the curvature jumps with the least move, and those
  /// few vertices would outweigh all others.
  double limit;
};

/// Sets rho to the residual, which is the change that a measured shape still needs, and `squared` to the
/// integral of its square.
template <class Backend>
void set_residual(Backend& backend, const Surface& surface, const std::uint8_t* held, const Shape& shape,
                  SpinTarget target, double* rho, double* squared) {
  const std::uint8_t* border = surface.border.data();
  const double* mass = shape.mass.data();
  const double* curvature = shape.curvature.data();
  sum_into(backend, squared, surface.vertex_count, [=] FLO_KERNEL(Index i) {
    const bool is_free = mass[i] > 0 && (held == nullptr || held[i] == 0);
    const double per_root = is_free ? 1 / std::sqrt(mass[i]) : 0;
    const double residual = target.is_open_loop || border[i] != 0 || !is_free
                                ? target.remaining * target.change[i] * per_root
                                : target.goal[i] * per_root - curvature[i];
    rho[i] = greater(-target.limit, lesser(residual, target.limit));
    return rho[i] * rho[i] * mass[i];
  });
}

}  // namespace flo::detail
