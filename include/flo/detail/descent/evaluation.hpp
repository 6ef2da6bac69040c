// The value of the built-in terms and its exact gradient, by the chain rule. Every loop gathers.
#pragma once

#include "flo/detail/core/reductions.hpp"
#include "flo/detail/descent/strains.hpp"
#include "flo/detail/descent/views.hpp"

namespace flo::detail {

template <class T>
struct FacetTotals {
  T area;
  /// Faces whose normal turned by a right angle or more.
  Index overturned;

  FLO_HD friend FacetTotals operator+(const FacetTotals& a, const FacetTotals& b) {
    return {a.area + b.area, a.overturned + b.overturned};
  }
};

/// What an evaluation leaves in the back end's memory.
template <class T>
struct BasicTotals {
  FacetTotals<T> facets;
  T of_stars;
  T of_faces;
  /// The derivative by the total area.
  T by_area;
  /// The sum of what the gradient's receiver returned.
  double received;

  [[nodiscard]] T value() const { return of_stars + of_faces; }
  [[nodiscard]] bool is_allowed() const { return facets.overturned == 0; }
  [[nodiscard]] double curvature() const { return received; }
};

using EvaluationTotals = BasicTotals<double>;

/// Sets the facets of the positions x. Overturned faces are counted against `before`, which may be null.
template <class Backend, class T>
void find_facets(Backend& backend, const Surface& surface, const FaceLinks* links, const Vector3<T>* x,
                 const Facet* before, BasicFacet<T>* facets, FacetTotals<T>* totals) {
  const Face* faces = surface.connectivity.faces.data();
  sum_into(backend, totals, surface.face_count, [=] FLO_KERNEL(Index f) {
    const BasicFacet<T> facet = softened(edges_of(x, faces[f]), links[f].softening);
    facets[f] = facet;
    const bool is_overturned =
        before != nullptr && links[f].softening == 0 && !(dot(facet.normal, before[f].normal) > 0);
    return FacetTotals<T>{facet.area, is_overturned ? 1 : 0};
  });
}

/// The derivatives that a vertex hands to its faces.
template <class T>
struct StarAdjoint {
  Vector3<T> by_area_gradient;
  Vector3<T> by_volume_gradient;
  T by_mass;
};

/// The gradient by a face's corner, through its centre and its edges alone.
template <class T>
FLO_HD Vector3<T> direct_gradient(const FaceDerivatives<T>& d, int corner) {
  return (d.by_edges[next(corner)] - d.by_edges[previous(corner)]) + (1.0 / 3) * d.by_centre;
}

/// The gradient by a face's corners, of everything that depends on them through this face.
template <class T>
FLO_HD Triple<Vector3<T>> corner_gradients(const FaceView<T>& face, double softening, FaceDerivatives<T> d,
                                           const Triple<StarAdjoint<T>>& stars) {
  Vector3<T> by_vector{};
  FLO_UNROLL
  for (int c = 0; c < 3; ++c) {
    d.by_normal += 0.5 * cross(face.edges[c], stars[c].by_area_gradient);
    d.by_edges[c] += 0.5 * cross(stars[c].by_area_gradient, face.normal);
    d.by_area += (1.0 / 3) * stars[c].by_mass;
    by_vector += (1.0 / 3) * stars[c].by_volume_gradient;
  }
  const T per_area = 1 / face.area;
  const T by_area = d.by_area - per_area * dot(d.by_normal, face.normal);
  by_vector += per_area * d.by_normal + by_area * face.normal;
  if (softening > 0) {
    const Triple<T> squared = squared_lengths(face.edges);
    const T rate = (2 * softening * softening) * by_area * per_area * (squared[0] + squared[1] + squared[2]);
    for (int c = 0; c < 3; ++c) d.by_edges[c] += rate * face.edges[c];
  }
  Triple<Vector3<T>> gradients;
  FLO_UNROLL
  for (int c = 0; c < 3; ++c) gradients[c] = 0.5 * cross(by_vector, face.edges[c]) + direct_gradient(d, c);
  return gradients;
}

/// The parts of a gradient, from which each vertex gathers its own.
template <class T>
struct GradientParts {
  Rings rings;
  Rows rest_laplacian;
  Vector3<T>* direct;
  Triple<Vector3<T>>* corners;
  /// Null unless a term sees it.
  Vector3<T>* by_rest_laplacian;

  FLO_HD Vector3<T> operator()(Index i) const {
    Vector3<T> gradient = direct[i];
    for (Index k = rings.offsets[i], end = rings.offsets[i + 1]; k < end; ++k) {
      const Index corner = rings.left[k];
      if (corner != none) gradient += corners[corner / 3][next(corner % 3)];
    }
    return by_rest_laplacian == nullptr ? gradient
                                        : gradient + laplacian_at(rest_laplacian, by_rest_laplacian, i);
  }
};

template <class T>
class GradientStorage {
 public:
  template <class Backend>
  GradientStorage(Backend& backend, const Surface& surface, bool sees_rest_laplacian)
      : direct_(backend, surface.vertex_count),
        corners_(backend, surface.face_count),
        pulls_(backend, sees_rest_laplacian ? surface.vertex_count : 0),
        parts_{surface.rings(), surface.laplacian(), direct_.data(), corners_.data(), pulls_.data()} {}

  [[nodiscard]] const GradientParts<T>& parts() const { return parts_; }

 private:
  Array<Vector3<T>> direct_;
  Array<Triple<Vector3<T>>> corners_;
  Array<Vector3<T>> pulls_;
  GradientParts<T> parts_;
};

template <class T, class Terms>
struct StarPass {
  static constexpr bool is_costly = std::is_same_v<T, double>;
  BasicViews<T> views;
  Terms terms;
  Partition parts;
  /// The integral of H over each part, if a term sees it.
  const T* curvatures;
  BasicTotals<T>* totals;
  StarAdjoint<T>* adjoints;
  GradientParts<T> gradient;

  FLO_FLATTEN FLO_HD T operator()(Index i) const {
    const StarView<T> star = views.star(i);
    StarDerivatives<T> d{};
    T value = terms.on_star(star, d);
    if (terms.template has<Sees::component>()) {
      const Index part = parts.of(i);
      T by_curvature = 0;
      const T of_part = terms.on_component(part, curvatures[part], by_curvature);
      if (i == 0 || parts.of(i - 1) != part) value += of_part;
      const T curvature = mean_curvature(star, by_curvature * star.mass, d);
      d.by_mass += by_curvature * curvature;
    }
    if (i == 0) {
      totals->by_area = 0;
      value += terms.on_surface(totals->facets.area, totals->by_area);
    }
    adjoints[i] = {d.by_area_gradient, d.by_volume_gradient, d.by_mass};
    gradient.direct[i] = d.by_position;
    if (gradient.by_rest_laplacian != nullptr) gradient.by_rest_laplacian[i] = d.by_rest_laplacian;
    return value;
  }
};

/// The value of a face and its hinges. Adds the mean of the hinges' moduli to `modulus`.
template <class T, class Terms>
FLO_HD T on_face_and_hinges(const BasicViews<T>& views, const Terms& terms, const FaceView<T>& face,
                            FaceDerivatives<T>& d, T& modulus) {
  T value = terms.on_face(face, d);
  if (!terms.template has<Sees::hinge>()) return value;
  HingeDerivatives<T> of_hinges{};
  FLO_UNROLL
  for (int c = 0; c < 3; ++c) {
    if (views.links[face.index].neighbours[c] != none)
      value += 0.5 * terms.on_hinge(views.hinge(face, c), of_hinges);
  }
  d.by_normal += of_hinges.by_normal;
  modulus += (1.0 / 3) * of_hinges.bending_modulus;
  return value;
}

template <class T, class Terms>
struct FacePass {
  static constexpr bool is_costly = std::is_same_v<T, double>;
  BasicViews<T> views;
  Terms terms;
  const BasicTotals<T>* totals;
  const StarAdjoint<T>* adjoints;
  Triple<Vector3<T>>* corners;

  FLO_FLATTEN FLO_HD T operator()(Index f) const {
    const FaceView<T> face = views.face(f);
    FaceDerivatives<T> d{};
    d.by_area = totals->by_area;
    T modulus = 0;
    const T value = on_face_and_hinges(views, terms, face, d, modulus);
    const Face at = face.corners;
    corners[f] = corner_gradients(face, views.links[f].softening, d,
                                  {{adjoints[at[0]], adjoints[at[1]], adjoints[at[2]]}});
    return value;
  }
};

/// Evaluates the terms, without waiting for the back end. `totals->facets` must be those of the views.
template <class Backend, class T, class Terms>
GradientStorage<T> differentiate(Backend& backend, const Surface& surface, const BasicViews<T> views,
                                 const Terms& terms, BasicTotals<T>* totals) {
  GradientStorage<T> gradient(backend, surface, terms.template has<Sees::rest_laplacian>());
  const Array<StarAdjoint<T>> adjoints(backend, surface.vertex_count);
  const Array<T> curvatures(backend, terms.template has<Sees::component>() ? surface.parts().count : 0);
  if (!curvatures.empty()) {
    sum_over_vertices(backend, surface, curvatures.data(), [=] FLO_KERNEL(Index i) {
      const StarView<T> star = views.star(i);
      StarDerivatives<T> unused{};
      return star.mass * mean_curvature(star, T(0), unused);
    });
  }
  sum_into(backend, &totals->of_stars, surface.vertex_count,
           StarPass<T, Terms>{views, terms, surface.parts(), curvatures.data(), totals, adjoints.data(),
                              gradient.parts()});
  sum_into(backend, &totals->of_faces, surface.face_count,
           FacePass<T, Terms>{views, terms, totals, adjoints.data(), gradient.parts().corners});
  return gradient;
}

}  // namespace flo::detail
