#pragma once

// The term that draws a surface onto a sphere.

#include <cmath>

#include "flo/detail/descent/term.hpp"

namespace flo::detail {

/// Grows with the square of the share by which each vertex is outside a band around the sphere, and with the
/// square of the cosine by which each face looks too little outwards.
struct SphereTerm : Term {
  Vec3 centre;
  double radius;
  /// The half width, as a share of the radius.
  double band;
  /// -1 if the faces look inwards, and otherwise 1.
  double orientation;
  /// For each vertex and each face. At 0 the term is absent.
  double vertex_weight;
  double face_weight;

  FLO_HD double on_star(const StarView& star, StarDerivatives& d) const {
    if (vertex_weight == 0) return 0;
    const Vec3 ray = star.position - centre;
    const double height = norm(ray) / radius - 1;
    const double excess = height - greater(-band, lesser(height, band));
    const Vec3 slope = (1 / radius) * normalized(ray);
    d.by_position += (2 * vertex_weight * excess) * slope;
    // A vertex near the edge of the band will soon feel it.
    if (std::fabs(height) > 0.5 * band) d.spring += std::sqrt(2 * vertex_weight) * slope;
    return vertex_weight * excess * excess;
  }

  FLO_HD double on_face(const FaceView& face, FaceDerivatives& d) const {
    constexpr double least_cosine = 0.5;
    if (face_weight == 0) return 0;
    const Vec3 ray = face.centre - centre;
    const double per_length = 1 / std::sqrt(dot(ray, ray) + 1e-30);
    const Vec3 outwards = (orientation * per_length) * ray;
    const double cosine = dot(face.normal, outwards);
    const double shortfall = greater(least_cosine - cosine, 0.0);
    const double by_cosine = -2 * face_weight * shortfall;
    d.by_normal += by_cosine * outwards;
    d.by_centre += (by_cosine * orientation * per_length) * (face.normal - cosine * outwards);
    return face_weight * shortfall * shortfall;
  }
};

}  // namespace flo::detail
