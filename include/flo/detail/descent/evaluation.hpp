#pragma once

// The value of a sum of terms and its exact gradient, by the chain rule. Every loop gathers.

#include "flo/detail/core/reductions.hpp"
#include "flo/detail/descent/views.hpp"

namespace flo::detail {

struct FacetTotals {
  double area;
  /// Faces whose normal turned by a right angle or more.
  Index overturned;

  FLO_HD friend FacetTotals operator+(const FacetTotals& a, const FacetTotals& b) {
    return {a.area + b.area, a.overturned + b.overturned};
  }
};

/// What an evaluation leaves in the back end's memory.
struct EvaluationTotals {
  FacetTotals facets;
  double of_stars;
  double of_faces;
  /// The derivative by the total area.
  double by_area;
  /// The sum of what the gradient's receiver returned.
  double received;

  [[nodiscard]] double value() const { return of_stars + of_faces; }
  [[nodiscard]] bool is_allowed() const { return facets.overturned == 0; }
  [[nodiscard]] double curvature() const { return received; }
};

/// Sets the facets of the positions x. Overturned faces are counted against `before`, which may be null.
template <class Backend>
void find_facets(Backend& backend, const Surface& surface, const FaceLinks* links, const Vec3* x,
                 const Facet* before, Facet* facets, FacetTotals* totals) {
  const Face* faces = surface.connectivity.faces.data();
  sum_into(backend, totals, surface.face_count, [=] FLO_KERNEL(Index f) {
    const Facet facet = softened(edges_of(x, faces[f]), links[f].softening);
    facets[f] = facet;
    const bool is_overturned =
        before != nullptr && links[f].softening == 0 && !(dot(facet.normal, before[f].normal) > 0);
    return FacetTotals{facet.area, is_overturned ? 1 : 0};
  });
}

/// The derivatives that a vertex hands to its faces.
struct StarAdjoint {
  Vec3 by_area_gradient;
  Vec3 by_volume_gradient;
  double by_mass;
};

/// The gradient by a face's corners, of everything that depends on them through this face.
FLO_HD inline Triple<Vec3> corner_gradients(const FaceView& face, double softening, FaceDerivatives d,
                                            const Triple<StarAdjoint>& stars) {
  Vec3 by_vector{0, 0, 0};
  for (int c = 0; c < 3; ++c) {
    d.by_normal += 0.5 * cross(face.edges[c], stars[c].by_area_gradient);
    d.by_edges[c] += 0.5 * cross(stars[c].by_area_gradient, face.normal);
    d.by_area += (1.0 / 3) * stars[c].by_mass;
    by_vector += (1.0 / 3) * stars[c].by_volume_gradient;
  }
  const double per_area = 1 / face.area;
  const double by_area = d.by_area - per_area * dot(d.by_normal, face.normal);
  by_vector += per_area * d.by_normal + by_area * face.normal;
  if (softening > 0) {
    const Triple<double> squared = squared_lengths(face.edges);
    const double rate =
        2 * by_area * per_area * softening * softening * (squared[0] + squared[1] + squared[2]);
    for (int c = 0; c < 3; ++c) d.by_edges[c] += rate * face.edges[c];
  }
  Triple<Vec3> gradients;
  for (int c = 0; c < 3; ++c) {
    gradients[c] = 0.5 * cross(by_vector, face.edges[c]) + (d.by_edges[next(c)] - d.by_edges[previous(c)]) +
                   (1.0 / 3) * d.by_centre;
  }
  return gradients;
}

/// Evaluates the terms, without waiting for the back end. `totals->facets` must be those of the views. Hands
/// each vertex's gradient to receive(i, gradient), which returns a number to be summed.
template <class Backend, class Terms, class Receive>
void evaluate(Backend& backend, const Surface& surface, const Views views, const Terms terms,
              EvaluationTotals* totals, Receive receive) {
  const Array<StarAdjoint> adjoints(backend, surface.vertex_count);
  const Array<Vec3> of_positions(backend, surface.vertex_count);
  const Array<Triple<Vec3>> of_corners(backend, surface.face_count);
  StarAdjoint* stars = adjoints.data();
  Vec3* direct = of_positions.data();
  Triple<Vec3>* corners = of_corners.data();

  terms.prepare(backend, views, surface.vertex_count);
  sum_into(backend, &totals->of_stars, surface.vertex_count, [=] FLO_KERNEL(Index i) {
    StarDerivatives d{};
    double value = terms.on_star(views.star(i), d);
    if (i == 0) {
      totals->by_area = 0;
      value += terms.on_total_area(totals->facets.area, totals->by_area);
    }
    stars[i] = {d.by_area_gradient, d.by_volume_gradient, d.by_mass};
    direct[i] = d.by_position;
    return value;
  });
  sum_into(backend, &totals->of_faces, surface.face_count, [=] FLO_KERNEL(Index f) {
    const FaceView face = views.face(f);
    const FaceLinks links = views.links[f];
    FaceDerivatives d{};
    d.by_area = totals->by_area;
    double value = terms.on_face(face, d);
    for (int c = 0; c < 3; ++c) {
      if (links.neighbours[c] == none) continue;
      HingeDerivatives hinge{};
      value += 0.5 * terms.on_hinge(views.hinge(f, links.neighbours[c]), hinge);
      d.by_normal += hinge.by_cosine * views.facets[links.neighbours[c]].normal;
    }
    const Face at = views.rings.faces[f];
    corners[f] = corner_gradients(face, links.softening, d, {{stars[at[0]], stars[at[1]], stars[at[2]]}});
    return value;
  });
  sum_into(backend, &totals->received, surface.vertex_count, [=] FLO_KERNEL(Index i) {
    Vec3 gradient = direct[i];
    for (Index k = views.rings.offsets[i], end = views.rings.offsets[i + 1]; k < end; ++k) {
      const Index corner = views.rings.left[k];
      if (corner != none) gradient += corners[corner / 3][next(corner % 3)];
    }
    terms.gather(i, gradient);
    return receive(i, gradient);
  });
}

}  // namespace flo::detail
