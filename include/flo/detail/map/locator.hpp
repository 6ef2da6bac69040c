#pragma once

// Finds where directions lie in a triangle mesh on the sphere, however uneven it is.

#include <cmath>

#include "flo/detail/map/grid.hpp"
#include "flo/detail/proximity/tree.hpp"

namespace flo::detail::maps {

/// A box around the part of the sphere that a leaf's faces cover.
struct LeafCap {
  const Vec3* x;
  const Face* faces;

  FLO_HD Box operator()(Span ranks) const {
    Box box = empty_box();
    for (Index rank = ranks.begin; rank < ranks.end; ++rank) {
      const Triple<double> squared = squared_lengths(edges_of(x, faces[rank]));
      // The sphere bulges over a face by less than this.
      const double margin = greater(squared[0], greater(squared[1], squared[2])) / 3 + 1e-6;
      box = box + box_around(corners_of(x, faces[rank])).padded(margin);
    }
    return box;
  }
};

struct Locator {
  Tree tree;
  const Box* boxes;
  const Vec3* x;

  /// The corners are `none` where no face covers the unit vector p. The weights add up to 1.
  FLO_HD Place operator()(Vec3 p) const {
    Place best{{{none, none, none}}, {}};
    // Rounding can leave a point on an edge just outside both its faces.
    double deepest = -1e-4;
    tree.walk(
        [&](Index node) {
          return boxes[node].meets({p, p});
        },
        [&](Index rank) {
          try_face(tree.faces[rank], p, deepest, best);
          return deepest < 0;
        });
    return best;
  }

 private:
  FLO_HD void try_face(Face face, Vec3 p, double& deepest, Place& best) const {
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
  FaceTree tree;
  Array<Box> boxes;
  Locator locator;
};

/// `x` holds unit vectors, and must outlive the tree.
template <class Backend>
LocatorTree build_locator(Backend& backend, const Vec3* x, const Face* faces, Index face_count) {
  constexpr Index largest_leaf = 6;
  LocatorTree own{build_tree(backend, x, {faces, face_count}, largest_leaf), {}, {}};
  own.boxes = fit_bounds<Box>(backend, own.tree, LeafCap{x, own.tree.faces.data()});
  own.locator = {own.tree.view(), own.boxes.data(), x};
  return own;
}

}  // namespace flo::detail::maps
