// The measures of curvature, shear and volume that several terms share, each with its derivatives.
#pragma once

#include "flo/detail/descent/term.hpp"

namespace flo::detail {

/// 1 / |volume gradient|^2, by which a star's area gradient becomes a curvature: H = |area gradient| / 2
/// |volume gradient| (Brakke's Surface Evolver manual, "star_normal_sq_mean_curvature").
template <class T>
struct PerSquaredVolumeGradient {
  /// Keeps it finite on a star that is folded flat.
  static constexpr double least = 0.01;
  T value;

  FLO_HD explicit PerSquaredVolumeGradient(const StarView<T>& star)
      : value((1 + least) /
              (dot(star.volume_gradient, star.volume_gradient) + least * star.mass * star.mass)) {}

  /// For an energy that has this as a factor, adds the derivatives through that factor.
  FLO_HD void differentiate(const StarView<T>& star, const T& energy, StarDerivatives<T>& d) const {
    const T rate = energy * value * (-2 / (1 + least));
    d.by_volume_gradient += rate * star.volume_gradient;
    d.by_mass += least * rate * star.mass;
  }
};

/// The signed H, or 0 on the border. Adds its derivatives times a factor.
template <class T>
FLO_HD T mean_curvature(const StarView<T>& star, const T& factor, StarDerivatives<T>& d) {
  if (!star.is_interior) return 0;
  const PerSquaredVolumeGradient<T> per_squared(star);
  const T curvature = 0.5 * per_squared.value * dot(star.area_gradient, star.volume_gradient);
  d.by_area_gradient += (0.5 * factor * per_squared.value) * star.volume_gradient;
  d.by_volume_gradient += (0.5 * factor * per_squared.value) * star.area_gradient;
  per_squared.differentiate(star, factor * curvature, d);
  return curvature;
}

/// k = (q + 1 / q) / 2 of the map from a triangle with these half cotangents, where q is its distortion.
template <class T>
struct Shear {
  const Triple<double>& cotangents;
  T per_area;
  T k;

  FLO_HD Shear(const Triple<double>& half_cotangents, const FaceView<T>& face)
      : cotangents(half_cotangents),
        per_area(1 / face.area),
        k(0.5 * per_area * dirichlet_energy(cotangents, squared_lengths(face.edges))) {}

  FLO_HD void differentiate(const FaceView<T>& face, const T& by_k, FaceDerivatives<T>& d) const {
    d.by_area -= by_k * k * per_area;
    for (int c = 0; c < 3; ++c) d.by_edges[c] += (by_k * per_area * cotangents[c]) * face.edges[c];
    d.shear_stiffness += by_k * k;
  }
};

/// A face's share of the volume. Adds its derivatives times a factor. With `rest`, that is the volume which
/// the face sweeps on a straight path from there. Without, it is the cone from the origin, and the
/// derivatives are right only in their sum over a closed surface.
template <class T>
FLO_HD T volume_share(const FaceView<T>& face, const Vec3* rest, double factor, FaceDerivatives<T>& d) {
  if (rest == nullptr) {
    const Vector3<T> vector = area_vector(face.edges);
    d.by_centre += factor * vector;
    return dot(face.centre, vector) * (1.0 / 3);
  }
  const Face at = face.corners;
  const Edges before = edges_of(rest, at);
  const Vector3<T> move = face.centre - (1.0 / 3) * (rest[at[0]] + rest[at[1]] + rest[at[2]]);
  const Vector3<T> first = (1.0 / 6) * face.edges[0] + (1.0 / 12) * before[0];
  const Vector3<T> second = (1.0 / 6) * face.edges[1] + (1.0 / 12) * before[1];
  // The mean of the area vector along the path.
  const Vector3<T> vector =
      cross(face.edges[0], second) + cross(before[0], (1.0 / 6) * before[1] + (1.0 / 12) * face.edges[1]);
  d.by_centre += factor * vector;
  d.by_edges[0] += factor * cross(second, move);
  d.by_edges[1] += factor * cross(move, first);
  return dot(move, vector);
}

}  // namespace flo::detail
