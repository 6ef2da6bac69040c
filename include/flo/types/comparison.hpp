#pragma once

#include "flo/types/view.hpp"

namespace flo {

/// Every figure is finite. A ratio of nothing to nothing is 1, and of something to nothing is 0.
struct Comparison {
  /// The integral of H^2 over interior vertices, divided by 4 pi: 1 for each round sphere.
  double energy_before = 0;
  double energy = 0;
  /// The ratio of the singular values of each triangle's map, averaged by area before: 1 is conformal.
  /// A triangle that had no area is left out, and one that lost it counts as 1e12.
  double distortion = 1;
  double distortion_max = 1;
  /// After over before. The volume of an open mesh is that of the cone from its vertices' mean.
  double area_ratio = 1;
  double volume_ratio = 1;
  /// The root mean square of the vertices' movement, in mean edge lengths before.
  double moved_in_edges = 0;
  /// How far a vertex lies off the best-fitting sphere afterwards, at most, as a share of its radius.
  double off_sphere = 0;
  /// Triangles that then face that sphere's centre: the flips, if the mesh faced outwards.
  Index facing_centre = 0;
  /// As MeshInfo counts them.
  Index self_intersections_before = 0;
  Index self_intersections = 0;
  /// The mean of |log2| of each triangle's ratio of areas, at equal total area and by area before. 0 keeps
  /// areas, and 1 is a factor of two. A triangle that lost its area counts as 40.
  double area_distortion = 0;
};

}  // namespace flo
