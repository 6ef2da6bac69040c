#pragma once

// The terms that resist a change of the triangles' shapes and sizes.

#include <cmath>

#include "flo/detail/descent/term.hpp"
#include "flo/detail/surface/surface.hpp"

namespace flo::detail {

/// price * (q - 1), averaged by input area.
struct DistortionTerm : Term {
  const RestFace* rest;
  double price;
  /// q - 1 has a kink at 0, which is rounded over this width.
  double rounding;
  /// Weighs the square by which (q + 1 / q) / 2 exceeds 2. Unlike the price it does not go by area, so that a
  /// neck of a few small faces cannot be torn for nothing.
  double tear;

  FLO_HD double on_face(const FaceView& face, FaceDerivatives& d) const {
    const RestFace own = rest[face.index];
    if (own.area == 0) return 0;
    const Triple<double> squared = squared_lengths(face.edges);
    const Triple<double>& cotangents = own.half_cotangents;
    const double per_area = 1 / face.area;
    // (q + 1 / q) / 2
    const double k = 0.5 * per_area *
                     (cotangents[0] * squared[0] + cotangents[1] * squared[1] + cotangents[2] * squared[2]);
    const bool is_sheared = k > 1;
    const double root = std::sqrt((is_sheared ? k * k - 1 : 0) + rounding * rounding);
    const double weight = price * own.area * (1 / (4 * pi));
    const double over = greater(k - 2, 0.0);
    const double by_k = weight * (1 + (is_sheared ? k / root : 0)) + 2 * tear * over;
    d.by_area -= by_k * k * per_area;
    for (int c = 0; c < 3; ++c) d.by_edges[c] += (by_k * per_area * cotangents[c]) * face.edges[c];
    d.shear_stiffness += by_k * k + (over > 0 ? 2 * tear * k * k : 0);
    return weight * (k + root - 1 - rounding) + tear * over * over;
  }
};

/// weight * ln^2 of the factor by which a face's area is under its floor.
struct AreaFloorTerm : Term {
  const float* floors;
  double weight;

  FLO_HD double on_face(const FaceView& face, FaceDerivatives& d) const {
    const double floor = floors[face.index];
    if (face.area >= floor) return 0;
    const double depth = std::log(floor / face.area);
    d.by_area -= 2 * weight * depth / face.area;
    d.shear_stiffness += 2 * weight;
    return weight * depth * depth;
  }
};

/// Draws the total area towards 4 pi, with one weight while it is larger and another while it is smaller.
struct TotalAreaTerm : Term {
  double weight_above;
  double weight_below;

  FLO_HD double on_total_area(double area, double& derivative) const {
    const double excess = std::log(area * (1 / (4 * pi)));
    const double weight = excess > 0 ? weight_above : weight_below;
    derivative += 2 * weight * excess / area;
    return weight * excess * excess;
  }
};

}  // namespace flo::detail
