#pragma once

// From a surface's positions to what its terms see.

#include <cmath>
#include <cstdint>

#include "flo/detail/descent/term.hpp"
#include "flo/detail/surface/shape.hpp"

namespace flo::detail {

struct alignas(16) FaceLinks {
  /// The face across each edge, or `none` where the edge does not have exactly one face in each direction.
  Face neighbours;
  /// See `softened`.
  float softening;
};

template <class T>
struct alignas(16) BasicFacet {
  Vector3<T> normal;
  T area;
};

using Facet = BasicFacet<double>;

/// A face that has no shape in the input has no normal either. Its area is taken as the hypotenuse of the
/// true area and `softening` times its squared lengths, so that its normal is short while it is thin, and
/// passes smoothly through 0 when it turns over.
template <class T>
FLO_HD BasicFacet<T> softened(const Triple<Vector3<T>>& e, double softening) {
  const Vector3<T> vector = area_vector(e);
  const T padding = softening * (dot(e[0], e[0]) + dot(e[1], e[1]) + dot(e[2], e[2]));
  const T area = sqrt(dot(vector, vector) + padding * padding + 1e-120);
  return {(1 / area) * vector, area};
}

template <class Backend>
Array<FaceLinks> link_faces(Backend& backend, const Surface& surface) {
  Array<FaceLinks> result(backend, surface.face_count);
  FaceLinks* links = result.data();
  const Rings rings = surface.rings();
  const Vec3* rest = surface.rest.data();
  backend.for_each(surface.face_count, [=] FLO_KERNEL(Index f) {
    const Face face = rings.faces[f];
    FaceLinks own{{{none, none, none}}, 0};
    for (int c = 0; c < 3; ++c) {
      const Index tail = face[next(c)];
      const Index k = find_entry(rings, tail, face[previous(c)]);
      const bool is_shared = k + 1 < rings.offsets[tail + 1] && rings.columns[k + 1] == rings.columns[k];
      if (!is_shared && rings.right[k] != none) own.neighbours[c] = rings.right[k] / 3;
    }
    const Edges edges = edges_of(rest, face);
    const Triple<double> squared = squared_lengths(edges);
    if (is_shapeless(norm(area_vector(edges)), squared[0] + squared[1] + squared[2]))
      own.softening = static_cast<float>(shapeless_thickness);
    links[f] = own;
  });
  return result;
}

/// A surface at some positions, with the facets that follow from them.
template <class T>
struct BasicViews {
  Rings rings;
  const std::uint8_t* border;
  const FaceLinks* links;
  const Vector3<T>* x;
  const BasicFacet<T>* facets;

  [[nodiscard]] FLO_HD FaceView<T> face(Index f) const {
    const Face corners = rings.faces[f];
    const Vector3<T> a = x[corners[0]];
    const Vector3<T> b = x[corners[1]];
    const Vector3<T> c = x[corners[2]];
    return {f, corners, (1.0 / 3) * (a + b + c), edges_of(a, b, c), facets[f].normal, facets[f].area};
  }

  /// The edge opposite that corner must have a neighbour.
  [[nodiscard]] FLO_HD HingeView<T> hinge(const FaceView<T>& own, int corner) const {
    return {3 * own.index + corner, own.edges[corner], own.normal,
            facets[links[own.index].neighbours[corner]].normal};
  }

  [[nodiscard]] FLO_HD StarView<T> star(Index i) const {
    Vector3<T> gradient{};
    Vector3<T> vector{};
    T area = 0;
    for (Index k = rings.offsets[i], end = rings.offsets[i + 1]; k < end; ++k) {
      const Index corner = rings.left[k];
      if (corner == none) continue;
      const BasicFacet<T> facet = facets[corner / 3];
      gradient += cross(facet.normal, x[rings.vertex_at(corner)] - x[rings.columns[k]]);
      vector += facet.area * facet.normal;
      area += facet.area;
    }
    return {i, border[i] == 0, x[i], 0.5 * gradient, (1.0 / 3) * vector, (1.0 / 3) * area, x};
  }
};

using Views = BasicViews<double>;

}  // namespace flo::detail
