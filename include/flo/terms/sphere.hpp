#pragma once

#include "flo/detail/descent/term.hpp"

namespace flo::terms {

/// Draws a surface onto a sphere. It is the mean over the vertices of the squared distance from a band around
/// the sphere, in radii.
struct Sphere {
  static constexpr const char* name = "sphere";
  Vec3 centre = {};
  double radius = 1;
  /// Half of its width, in radii.
  double band = 0;
  /// Weighs the mean over the faces of the square by which the cosine of a face's tilt is under a half.
  double facing = 0.1;
};

}  // namespace flo::terms

namespace flo::detail {

struct SphereKernel {
  using Term = terms::Sphere;
  static constexpr unsigned sees = Sees::star | Sees::face | Sees::springs;
  /// A face that looks less outwards than this is about to flip.
  static constexpr double least_cosine = 0.5;
  double weight = 1;
  Vec3 centre;
  double radius;
  double band;
  double outwards;
  double per_vertex;
  double per_face;

  template <class Binding>
  SphereKernel(const terms::Sphere& term, Binding& on)
      : centre(on.point(term.centre)),
        radius(on.number(term.radius, "the radius", 1e-300) / on.length()),
        band(on.number(term.band, "the band", 0)),
        outwards(on.outwards()),
        per_vertex(1.0 / on.surface().vertex_count),
        per_face(on.number(term.facing, "the price of facing inwards", 0) / on.surface().face_count) {}

  template <class T>
  FLO_HD T on_star(const StarView<T>& star, StarDerivatives<T>& d) const {
    const double stiffness = 2 * weight * per_vertex;
    const Vector3<T> ray = star.position - centre;
    const T height = norm(ray) / radius - 1;
    const T excess = positive_part(height - band) - positive_part(-band - height);
    const Vector3<T> slope = (1 / radius) * normalized(ray);
    d.by_position += (stiffness * excess) * slope;
    // A vertex near the edge of the band will soon feel it.
    if (height * height >= 0.25 * band * band) {
      for (int axis = 0; axis < 3; ++axis)
        d.springs[axis] += (stiffness * dot(slope, unit_vector(axis))) * slope;
    }
    return 0.5 * stiffness * excess * excess;
  }

  template <class T>
  FLO_HD T on_face(const FaceView<T>& face, FaceDerivatives<T>& d) const {
    const Vector3<T> ray = face.centre - centre;
    const T per_length = outwards / sqrt(dot(ray, ray) + 1e-30);
    const Vector3<T> direction = per_length * ray;
    const T cosine = dot(face.normal, direction);
    const T shortfall = positive_part(least_cosine - cosine);
    const T by_cosine = (-2 * weight * per_face) * shortfall;
    d.by_normal += by_cosine * direction;
    d.by_centre += (by_cosine * per_length) * (face.normal - cosine * direction);
    return (weight * per_face) * shortfall * shortfall;
  }
};

}  // namespace flo::detail
