#pragma once

// Finds where directions lie in a triangle mesh on the sphere, however uneven it is.

#include <cmath>
#include <cstddef>

#include "flo/detail/map/grid.hpp"
#include "flo/detail/mesh/ordering.hpp"

namespace flo::detail::maps {

struct Bounds {
  Triple<float> low;
  Triple<float> high;

  FLO_HD static Bounds nothing() { return {{{2, 2, 2}}, {{-2, -2, -2}}}; }
  FLO_HD static Bounds around(Vec3 p, double margin) {
    const auto rounded = [](Vec3 q) {
      return Triple<float>{{static_cast<float>(q.x), static_cast<float>(q.y), static_cast<float>(q.z)}};
    };
    return {rounded(p - Vec3{margin, margin, margin}), rounded(p + Vec3{margin, margin, margin})};
  }
  FLO_HD void include(const Bounds& other) {
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = lesser(low[axis], other.low[axis]);
      high[axis] = greater(high[axis], other.high[axis]);
    }
  }
  /// How far outside the point is, or a negative number.
  [[nodiscard]] FLO_HD float gap(const Triple<float>& p) const {
    const auto along = [&](int axis) { return greater(low[axis] - p[axis], p[axis] - high[axis]); };
    return greater(along(0), greater(along(1), along(2)));
  }
};

/// A complete binary tree of boxes over the faces, in the order of a Z curve. Node n has children 2n and 2n
/// + 1.
struct Locator {
  static constexpr Index leaf_faces = 4;

  const Vec3* x;
  const Face* faces;
  Index face_count;
  const Bounds* bounds;
  Index first_leaf;

  /// The corners are `none` where no face covers the unit vector p. The weights add up to 1.
  FLO_HD Place operator()(Vec3 p) const {
    const Triple<float> rounded = Bounds::around(p, 0).low;
    Place best{{{none, none, none}}, {}};
    // Rounding can leave a point on an edge just outside both its faces.
    double deepest = -1e-4;
    for (Index node = 1; node > 0 && deepest < 0;) {
      const bool holds_it = bounds[node].gap(rounded) <= 0;
      if (holds_it && node < first_leaf) {
        node *= 2;
        continue;
      }
      const Index first = (node - first_leaf) * leaf_faces;
      for (Index f = first; holds_it && f < lesser(first + leaf_faces, face_count); ++f)
        try_face(f, p, deepest, best);
      while (node % 2 == 1) node /= 2;
      if (node > 0) ++node;
    }
    return best;
  }

 private:
  FLO_HD void try_face(Index f, Vec3 p, double& deepest, Place& best) const {
    const Face face = faces[f];
    const Triple<Vec3> spokes{{x[face[0]] - p, x[face[1]] - p, x[face[2]] - p}};
    Triple<double> areas{};
    for (int c = 0; c < 3; ++c) areas[c] = dot(p, cross(spokes[next(c)], spokes[previous(c)]));
    const double scale = 1 / (areas[0] + areas[1] + areas[2]);
    const double depth = lesser(scale * areas[0], lesser(scale * areas[1], scale * areas[2]));
    if (!(depth > deepest) || !std::isfinite(scale)) return;
    // The line through p meets a large face on the far side too.
    if (!(scale * dot(x[face[0]], cross(spokes[1] - spokes[0], spokes[2] - spokes[0])) > 0)) return;
    deepest = depth;
    best.corners = face;
    for (int c = 0; c < 3; ++c) areas[c] = greater(scale * areas[c], 0.0);
    for (int c = 0; c < 3; ++c)
      best.weights[c] = static_cast<float>(areas[c] / (areas[0] + areas[1] + areas[2]));
  }
};

struct LocatorTree {
  Array<Face> faces;
  Array<Bounds> bounds;
  Locator locator;
};

/// `x` holds unit vectors, and must outlive the tree.
template <class Backend>
LocatorTree build_locator(Backend& backend, const Vec3* x, const Face* faces, Index face_count) {
  Index leaves = 1;
  while (leaves * Locator::leaf_faces < face_count) leaves *= 2;
  LocatorTree tree{Array<Face>(backend, face_count), Array<Bounds>(backend, std::size_t{2} * leaves), {}};
  Face* sorted = tree.faces.data();
  Bounds* bounds = tree.bounds.data();
  const Array<Index> firsts(backend, face_count);
  Index* first = firsts.data();
  backend.for_each(face_count, [=] FLO_KERNEL(Index f) { first[f] = faces[f][0]; });
  const Array<Index> along_curve = spatial_order(backend, x, first, face_count, {{-1, -1, -1}, {1, 1, 1}});
  const Index* order = along_curve.data();
  backend.for_each(leaves, [=] FLO_KERNEL(Index leaf) {
    Bounds all = Bounds::nothing();
    for (Index f = leaf * Locator::leaf_faces; f < lesser((leaf + 1) * Locator::leaf_faces, face_count);
         ++f) {
      const Face face = sorted[f] = faces[order[f]];
      const Triple<double> squared = squared_lengths(edges_of(x, face));
      // The sphere bulges over a face by less than this.
      const double margin = greater(squared[0], greater(squared[1], squared[2])) / 3 + 1e-6;
      for (int c = 0; c < 3; ++c) all.include(Bounds::around(x[face[c]], margin));
    }
    bounds[leaves + leaf] = all;
  });
  for (Index width = leaves / 2; width > 0; width /= 2) {
    backend.for_each(width, [=] FLO_KERNEL(Index k) {
      const std::size_t node = width + k;
      bounds[node] = bounds[2 * node];
      bounds[node].include(bounds[2 * node + 1]);
    });
  }
  tree.locator = {x, sorted, face_count, bounds, leaves};
  return tree;
}

}  // namespace flo::detail::maps
