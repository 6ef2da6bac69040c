// Tighter bounds for meshes on which upright boxes would take quadratic time. The boxes of long slivers, as
// on a tilted pipe, all overlap, and the faces of a fan all touch at its hub.
#pragma once

#include <cmath>

#include "flo/detail/proximity/sheets.hpp"

namespace flo::detail {

struct Sheaf {
  /// A box along the axes of one of its faces.
  Triple<Vec3> axes;
  Box box;
  /// A crowded vertex that all its faces have, and a second one, which makes them the pages of a book. Either
  /// may be `none`.
  Index hub;
  Index spine;
  /// Around the unit vectors in which the faces leave the hub, or the edge between the two.
  Box directions;

  [[nodiscard]] FLO_HD Vec3 along_axes(Vec3 p) const {
    return {dot(axes[0], p), dot(axes[1], p), dot(axes[2], p)};
  }

  /// Whether one of its faces may come within the margin of another face, which has these corners.
  [[nodiscard]] FLO_HD bool may_meet(const Sheaf& face, const Triple<Vec3>& corners, double margin) const {
    if (hub != none && hub == face.hub && spine == face.spine && !directions.meets(face.directions))
      return false;
    return box.meets(box_around({{along_axes(corners[0]), along_axes(corners[1]), along_axes(corners[2])}})
                         .padded(margin + rounding));
  }

  FLO_HD friend Sheaf operator+(const Sheaf& a, const Sheaf& b) {
    const Vec3 middle = b.box.centre();
    const Vec3 half = b.box.half();
    const Vec3 centre = a.along_axes(middle.x * b.axes[0] + middle.y * b.axes[1] + middle.z * b.axes[2]);
    const auto extent = [&](Vec3 axis) {
      const Vec3 d = b.along_axes(axis);
      return std::fabs(d.x) * half.x + std::fabs(d.y) * half.y + std::fabs(d.z) * half.z + rounding;
    };
    const Vec3 extents{extent(a.axes[0]), extent(a.axes[1]), extent(a.axes[2])};
    return {a.axes, a.box + Box{centre - extents, centre + extents},
            a.hub == b.hub && a.spine == b.spine ? a.hub : none, a.spine, a.directions + b.directions};
  }

 private:
  static constexpr double rounding = 1e-14;
};

struct SheafFitter {
  /// Fewer faces at a vertex are simply tested each against each.
  static constexpr Index crowd = 32;

  PlacedFaces placed;
  const Index* valences;
  double slack;

  [[nodiscard]] FLO_HD Sheaf of_face(Index rank) const {
    const Triple<Vec3> at = placed.corners(rank);
    const Face face = placed.tree.faces[rank];
    const Edges edges = edges_of(at[0], at[1], at[2]);
    const Vec3 along = normalized(dot(edges[0], edges[0]) > dot(edges[1], edges[1]) ? edges[0] : edges[1]);
    const Vec3 side = normalized(cross(sure_normal(at), along));
    const bool has_area = dot(side, side) > 0;
    Sheaf own{{{unit_vector(0), unit_vector(1), unit_vector(2)}}, {}, none, none, {}};
    if (has_area) own.axes = {{along, side, cross(along, side)}};
    own.box = box_around({{own.along_axes(at[0]), own.along_axes(at[1]), own.along_axes(at[2])}});
    const auto is_busier = [&](int a, int b) {
      return valences[face[a]] != valences[face[b]] ? valences[face[a]] > valences[face[b]]
                                                    : face[a] < face[b];
    };
    const int first = is_busier(0, 1) && is_busier(0, 2) ? 0 : is_busier(1, 2) ? 1 : 2;
    const int second = is_busier(next(first), previous(first)) ? next(first) : previous(first);
    if (!has_area || valences[face[first]] < crowd) return own;
    own.hub = face[first];
    const Vec3 a = normalized(at[second] - at[first]);
    const Vec3 b = normalized(at[3 - first - second] - at[first]);
    const double margin = 1e-12 + 16 * slack;
    // An arc bulges over its chord by less than this.
    own.directions = grown({a, a}, b).padded(dot(a - b, a - b) / 4 + margin);
    if (valences[face[second]] < crowd) return own;
    own.spine = face[second];
    const Vec3 page = normalized(cross(a, b));
    own.directions = Box{page, page}.padded(margin / norm(cross(a, b)));
    return own;
  }

  FLO_HD Sheaf operator()(Span ranks) const {
    Sheaf all = of_face(ranks.begin);
    for (Index rank = ranks.begin + 1; rank < ranks.end; ++rank) all = all + of_face(rank);
    return all;
  }
};

template <class Backend>
Array<Index> count_valences(Backend& backend, const FaceTree& tree, Index vertex_count) {
  Array<Index> result = zeros<Index>(backend, vertex_count);
  Index* valences = result.data();
  const Index* vertices = reinterpret_cast<const Index*>(tree.faces.data());
  backend.for_each(static_cast<Index>(3 * tree.faces.size()),
                   [=] FLO_KERNEL(Index corner) { atomic_increment(valences + vertices[corner]); });
  return result;
}

}  // namespace flo::detail
