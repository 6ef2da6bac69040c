#pragma once

// The terms of a fluid membrane.

#include <cmath>

#include "flo/detail/core/reductions.hpp"
#include "flo/detail/descent/views.hpp"

namespace flo::detail {

/// The integral of (H - H0)^2 over interior vertices divided by 4 pi, with the H of WillmoreTerm. To that it
/// adds the elasticity of the difference between the areas of a bilayer's leaves (Miao, Seifert, Wortis and
/// Doebereiner 1994): stiffness * (m - m0)^2, where m is the integral of H divided by 4 pi.
struct HelfrichTerm : Term {
  /// H0 for each vertex, or null for `uniform`. Like m0 it is signed as the normals are.
  const float* spontaneous;
  double uniform;
  double stiffness;
  double preferred;
  /// Where `prepare` leaves m, if there is stiffness.
  double* total;

  /// 1 / |volume gradient|^2, kept finite for a star that is folded flat.
  static constexpr double least = 0.01;
  FLO_HD static double per_squared_of(const StarView& star) {
    return (1 + least) / (dot(star.volume_gradient, star.volume_gradient) + least * star.mass * star.mass);
  }
  FLO_HD static double share_of_total(const StarView& star, double per_squared) {
    return star.mass * per_squared * dot(star.area_gradient, star.volume_gradient) * (1 / (8 * pi));
  }

  template <class Backend>
  void prepare(Backend& backend, const Views views, Index vertex_count) const {
    if (stiffness == 0) return;
    sum_into(backend, total, vertex_count, [=] FLO_KERNEL(Index i) {
      const StarView star = views.star(i);
      return star.is_interior ? share_of_total(star, per_squared_of(star)) : 0.0;
    });
  }

  FLO_HD double on_star(const StarView& star, StarDerivatives& d) const {
    const double strain = stiffness == 0 ? 0 : *total - preferred;
    const double elastic = star.index == 0 ? stiffness * strain * strain : 0;
    if (!star.is_interior) return elastic;
    const double h0 = spontaneous != nullptr ? spontaneous[star.index] : uniform;
    const double per_squared = per_squared_of(star);
    const double weight = star.mass * per_squared * (1 / (16 * pi));
    const Vec3 excess = star.area_gradient - (2 * h0) * star.volume_gradient;
    const double bending = weight * dot(excess, excess);
    const double by_total = 2 * stiffness * strain;
    // Both parts are the weight times something that does not depend on it.
    const double weighted = bending + by_total * share_of_total(star, per_squared);
    const double by_squared = -weighted * per_squared * (1 / (1 + least));
    d.by_area_gradient += (2 * weight) * (excess + by_total * star.volume_gradient);
    d.by_volume_gradient += (2 * weight) * (by_total * star.area_gradient - (2 * h0) * excess) +
                            (2 * by_squared) * star.volume_gradient;
    d.by_mass += weighted / star.mass + 2 * least * star.mass * by_squared;
    d.bending_stiffness += 2 * weight;
    return bending + elastic;
  }
};

/// weight * |the part of L0 x along the surface|^2 / mass, where L0 is the input's Laplacian. It is 0 for any
/// harmonic map, so it does not mind the shape, but it keeps a vertex from sliding among its neighbours. Such
/// slides let a mesh hide area and curvature in pleats.
struct SlidingTerm : Term {
  Rows rest_laplacian;
  double weight;
  /// Workspace: the derivative by L0 x, for each vertex.
  Vec3* pulls;

  FLO_HD double on_star(const StarView& star, StarDerivatives& d) const {
    pulls[star.index] = {0, 0, 0};
    if (!star.is_interior) return 0;
    const Vec3 tension = laplacian_at(rest_laplacian, star.positions, star.index);
    const Vec3 normal = star.volume_gradient;
    const double across = dot(tension, normal) / (dot(normal, normal) + 1e-300);
    const Vec3 along = tension - across * normal;
    const double stiffness = weight / star.mass;
    const double value = stiffness * dot(along, along);
    pulls[star.index] = (2 * stiffness) * along;
    d.by_volume_gradient += (-2 * stiffness * across) * along;
    d.by_mass -= value / star.mass;
    return value;
  }

  FLO_HD void gather(Index vertex, Vec3& gradient) const {
    gradient += laplacian_at(rest_laplacian, pulls, vertex);
  }
};

/// A fluid has no shear stiffness, so nothing else would hold a mesh's vertices apart. With k = (q + 1 / q) /
/// 2 and g the logarithm of a face's area over the input's, this is elasticity * (k - 1 + 2 g^2). Three
/// firmer guards begin where a face is torn, crushed or swollen.
struct SoundnessTerm : Term {
  const RestFace* rest;
  double elasticity;
  /// For tearing and crushing.
  double guard;
  /// A few swollen faces could take over most of the surface, and hide its curvature between them.
  double swelling;
  double mean_area;

  FLO_HD double on_face(const FaceView& face, FaceDerivatives& d) const {
    const RestFace own = rest[face.index];
    if (own.area == 0) return 0;
    const Triple<double>& cotangents = own.half_cotangents;
    const Triple<double> squared = squared_lengths(face.edges);
    const double per_area = 1 / face.area;
    const double k = 0.5 * per_area *
                     (cotangents[0] * squared[0] + cotangents[1] * squared[1] + cotangents[2] * squared[2]);
    const double growth = std::log(face.area / own.area);
    const double torn = greater(k - 15, 0.0);
    const double crushed = lesser(growth + 6, 0.0);
    const double largest = greater(2 * own.area, 4 * mean_area);
    const double swollen = face.area > largest ? std::log(face.area / largest) : 0;
    const double by_k = elasticity + 2 * guard * torn;
    const double by_growth = 4 * elasticity * growth + 6 * guard * crushed + 2 * swelling * swollen;
    d.by_area += (by_growth - by_k * k) * per_area;
    for (int c = 0; c < 3; ++c) d.by_edges[c] += (by_k * per_area * cotangents[c]) * face.edges[c];
    d.shear_stiffness += by_k * k + 4 * elasticity + (torn > 0 ? 2 * guard * k * k : 0) +
                         (crushed < 0 ? 6 * guard : 0) + (swollen > 0 ? 2 * swelling : 0);
    return elasticity * (k - 1 + 2 * growth * growth) + guard * (torn * torn + 3 * crushed * crushed) +
           swelling * swollen * swollen;
  }
};

}  // namespace flo::detail
