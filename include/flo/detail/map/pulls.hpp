#pragma once

// What draws the vertices of a map to the sphere towards their places on a template.

#include "flo/detail/map/field.hpp"

namespace flo::detail::maps {

/// Costs stiffness |x - target|^2.
struct Spring {
  Vec3 target;
  double stiffness;
};

/// A vertex's share of a cost that has been worked out elsewhere.
struct Push {
  double value = 0;
  Vec3 gradient{0, 0, 0};
  double stiffness = 0;
};

/// A vertex costs its mass times the squared difference between its features and the template's where it
/// lies. Without layers and springs, nothing pulls.
struct Pulls {
  Features own{nullptr, 0};
  const float* masses = nullptr;
  Grid grid{1};
  Features wanted{nullptr, 0};
  /// The mean square of the wanted features' gradient.
  float steepness = 0;
  /// For each vertex, or null.
  const Spring* springs = nullptr;
  /// Multiplies the masses.
  float strength = 1;
  /// For each vertex, or null.
  const Push* pushes = nullptr;
  /// For each vertex, its mass over its share of the surface. Null where that is 1.
  const float* trust = nullptr;

  /// Adds the derivative to the gradient.
  FLO_HD double cost(Index i, Vec3 p, Vec3& gradient) const {
    double value = 0;
    if (springs != nullptr) {
      const Vec3 offset = p - springs[i].target;
      value = springs[i].stiffness * dot(offset, offset);
      gradient += (2 * springs[i].stiffness) * offset;
    }
    if (pushes != nullptr) {
      value += pushes[i].value;
      gradient += pushes[i].gradient;
    }
    if (own.layers == 0) return value;
    const Grid::Spot spot = grid.spot(p);
    const Face at = grid.corners(spot.cell);
    float square = 0;
    float by_u = 0;
    float by_v = 0;
    for (Index layer = 0; layer < own.layers; ++layer) {
      const Float4 first = wanted(at[0], layer);
      const Float4 along_u = wanted(at[1], layer) - first;
      const Float4 along_v = wanted(at[2], layer) - first;
      const Float4 excess = first + spot.u * along_u + spot.v * along_v - own(i, layer);
      square += dot(excess, excess);
      by_u += dot(excess, along_u);
      by_v += dot(excess, along_v);
    }
    const double mass = strength * masses[i];
    gradient += grid.gradient(p, spot.cell, 2 * mass * by_u, 2 * mass * by_v);
    return value + mass * square;
  }

  /// The second derivative, averaged over directions and places.
  [[nodiscard]] FLO_HD double stiffness(Index i) const {
    return (own.layers > 0 ? strength * masses[i] * steepness : 0) +
           (springs != nullptr ? 2 * springs[i].stiffness : 0) +
           (pushes != nullptr ? pushes[i].stiffness : 0);
  }
};

}  // namespace flo::detail::maps
