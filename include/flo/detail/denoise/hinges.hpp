#pragma once

// A hinge is an edge with its two faces. Its angle is nearly linear in its four vertices.

#include <cmath>

#include "flo/detail/core/float4.hpp"
#include "flo/detail/surface/surface.hpp"

namespace flo::detail::denoising {

/// The ends of the edge, and the apexes of the faces on its left and right.
struct alignas(16) Hinge {
  Index tail, head, left, right;
};

struct HingeFaces {
  Index left, right;
};

/// What kernels see of Hinges.
struct HingeMesh {
  Index count;
  const Hinge* hinges;
  const HingeFaces* faces;
  /// For each corner, the hinge opposite it, or `none`.
  const Index* of_corner;
  /// Vertex i has the members from member_offsets[i] on. Member 4h + k is vertex k of hinge h.
  const Index* member_offsets;
  const Index* members;

  /// Calls visit(corner, hinge, face beyond it) for each hinge of a face.
  template <class Visit>
  FLO_HD void for_sides_of(Index face, Visit visit) const {
    for (int c = 0; c < 3; ++c) {
      const Index h = of_corner[3 * face + c];
      if (h != none) visit(c, h, faces[h].left + faces[h].right - face);
    }
  }
};

struct Hinges {
  Array<Hinge> hinges;
  Array<HingeFaces> faces;
  Array<Index> of_corner;
  Buckets members;

  [[nodiscard]] HingeMesh mesh() const {
    return {static_cast<Index>(hinges.size()),
            hinges.data(),
            faces.data(),
            of_corner.data(),
            members.offsets.data(),
            members.items.data()};
  }
};

/// Whether entry k of row i is an edge with exactly two faces, seen from its lower end.
FLO_HD inline bool starts_hinge(const Rings& rings, Index i, Index k) {
  return rings.columns[k] > i && rings.left[k] != none && rings.right[k] != none &&
         !is_shared_edge(rings, i, k);
}

template <class Backend>
Hinges find_hinges(Backend& backend, const Surface& surface) {
  const Rings rings = surface.rings();
  const Array<Index> offsets(backend, surface.vertex_count + 1);
  Index* first = offsets.data();
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    first[i] = 0;
    for (Index k = rings.offsets[i]; k < rings.offsets[i + 1]; ++k)
      first[i] += starts_hinge(rings, i, k) ? 1 : 0;
  });
  const Index count = backend.counts_to_offsets(first, surface.vertex_count);
  Hinges found{Array<Hinge>(backend, count),
               Array<HingeFaces>(backend, count),
               Array<Index>(backend, 3 * std::size_t{1} * surface.face_count),
               {}};
  Hinge* hinges = found.hinges.data();
  HingeFaces* faces = found.faces.data();
  Index* of_corner = found.of_corner.data();
  backend.for_each(3 * surface.face_count, [=] FLO_KERNEL(Index corner) { of_corner[corner] = none; });
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    for (Index k = rings.offsets[i], h = first[i]; k < rings.offsets[i + 1]; ++k) {
      if (!starts_hinge(rings, i, k)) continue;
      hinges[h] = {i, rings.columns[k], rings.vertex_at(rings.left[k]), rings.vertex_at(rings.right[k])};
      faces[h] = {rings.left[k] / 3, rings.right[k] / 3};
      of_corner[rings.left[k]] = of_corner[rings.right[k]] = h++;
    }
  });
  const auto* vertices = reinterpret_cast<const Index*>(hinges);
  found.members = group_by(backend, 4 * count, surface.vertex_count,
                           [=] FLO_KERNEL(Index member) { return vertices[member]; });
  return found;
}

/// The vectors from a hinge's tail to its other vertices.
struct Spokes {
  Vec3 head, left, right;

  FLO_HD Spokes(const Vec3* x, const Hinge& hinge)
      : head(x[hinge.head] - x[hinge.tail]),
        left(x[hinge.left] - x[hinge.tail]),
        right(x[hinge.right] - x[hinge.tail]) {}

  [[nodiscard]] FLO_HD Vec3 combined(const Float4& stencil) const {
    return stencil[1] * head + stencil[2] * left + stencil[3] * right;
  }
};

/// The bend of a hinge is normal . sum of stencil[k] x[k] (Bergou, Wardetzky, Harmon, Zorin and Grinspun, "A
/// Quadratic Bending Model for Inextensible Surfaces", 2006). The stencil has length 1, so noise along the
/// normals gives the bend its own deviation.
struct HingeFrame {
  Float4 stencil;
  /// The unit normal between the faces, and in the last lane the angle for a bend of 1. All is 0 without
  /// area.
  Float4 normal;

  [[nodiscard]] FLO_HD float angle_per_bend() const { return normal[3]; }
  [[nodiscard]] FLO_HD double bend_of(const Spokes& spokes) const {
    return dot(widened(normal).v, spokes.combined(stencil));
  }
};

FLO_HD inline HingeFrame frame_of(const Spokes& spokes) {
  const Vec3 on_left = cross(spokes.head, spokes.left);
  const Vec3 on_right = cross(spokes.right, spokes.head);
  const double squared = dot(spokes.head, spokes.head);
  const double left_area = norm(on_left);
  const double right_area = norm(on_right);
  if (!(lesser(left_area, right_area) > 1e-9 * squared + 1e-30)) return {Float4::zero(), Float4::zero()};
  // The inverse heights of the apexes, and where their feet lie along the edge.
  const double length = std::sqrt(squared);
  const double left = length / left_area;
  const double right = length / right_area;
  const double head =
      -(left * dot(spokes.left, spokes.head) + right * dot(spokes.right, spokes.head)) / squared;
  const double tail = -(left + right + head);
  const double size = std::sqrt(tail * tail + head * head + left * left + right * right);
  const Float4 stencil = narrowed((1 / size) * Vec3{tail, head, left}, right / size);
  // The faces of a fold cancel, but then the apexes show the way.
  const Vec3 between = right_area * on_left + left_area * on_right;
  const bool is_fold = dot(on_left, on_right) < -0.9 * left_area * right_area;
  return {stencil, narrowed(normalized(is_fold ? spokes.combined(stencil) : between), size)};
}

}  // namespace flo::detail::denoising
