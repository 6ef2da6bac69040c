// Proves whole nodes of the tree free of crossings, so that most meshes need no test of any pair of faces.
//
// Suppose that all faces around a node look along one direction, and that none has an open edge. Then every
// sheet that passes through the node is a graph of bounded slope, and goes on until it meets the line through
// the node's centre. If only one face meets that line, there is only one sheet, and it cannot cross itself.
#pragma once

#include <cmath>
#include <cstdint>

#include "flo/detail/geometry/separation.hpp"
#include "flo/detail/proximity/cone.hpp"
#include "flo/detail/proximity/tree.hpp"

namespace flo::detail {

struct Patch {
  Box box;
  /// It is whole if a face has an open edge.
  Cone normals;

  FLO_HD friend Patch operator+(const Patch& a, const Patch& b) {
    return {a.box + b.box, a.normals + b.normals};
  }
};

/// The faces of a tree at some positions.
struct PlacedFaces {
  Tree tree;
  const Vec3* x;
  /// A power of two, which brings the coordinates near 1 without rounding them.
  double shrink;
  /// Not 0 for the vertices of open edges.
  const Index* is_open;
  /// See FaceSet.
  const Index* meshes;

  [[nodiscard]] FLO_HD Triple<Vec3> corners(Index rank) const {
    const Face face = tree.faces[rank];
    return {{shrink * x[face[0]], shrink * x[face[1]], shrink * x[face[2]]}};
  }

  /// The zero vector for a face that is no sound part of a sheet.
  [[nodiscard]] FLO_HD Vec3 normal(Index rank, const Triple<Vec3>& at) const {
    const Face face = tree.faces[rank];
    return (is_open[face[0]] | is_open[face[1]] | is_open[face[2]]) != 0 ? Vec3{} : sure_normal(at);
  }

  [[nodiscard]] FLO_HD Index mesh_of(Index rank) const {
    return meshes == nullptr ? 0 : meshes[tree.faces[rank][0]];
  }

  [[nodiscard]] FLO_HD bool has_mesh(Index node, Index mesh) const {
    return meshes == nullptr ||
           (mesh_of(tree.nodes[node].ranks.begin) <= mesh && mesh <= mesh_of(tree.nodes[node].ranks.end - 1));
  }

  /// The bounds of a leaf.
  FLO_HD Patch operator()(Span ranks) const {
    Vec3 normals[Tree::largest_leaf];  // NOLINT(modernize-avoid-c-arrays): std::array is not usable in device
                                       // code
    Box box = empty_box();
    Vec3 total{};
    for (Index rank = ranks.begin; rank < ranks.end; ++rank) {
      const Triple<Vec3> at = corners(rank);
      box = box + box_around(at);
      total += normals[rank - ranks.begin] = normal(rank, at);
    }
    const Vec3 axis = normalized(total);
    double cosine = 1;
    for (Index k = 0; k < ranks.end - ranks.begin; ++k) cosine = lesser(cosine, dot(axis, normals[k]));
    return {box, Cone::around(axis, cosine)};
  }
};

/// Whether the line through p along a unit vector passes through a face that looks that way. It errs towards
/// yes.
FLO_HD inline bool may_hit(const Triple<Vec3>& corners, Vec3 p, Vec3 direction) {
  const Triple<Vec3> spokes{{corners[0] - p, corners[1] - p, corners[2] - p}};
  for (int c = 0; c < 3; ++c) {
    if (dot(direction, cross(spokes[c], spokes[next(c)])) <
        -1e-14 * largest_coordinate(spokes[c]) * largest_coordinate(spokes[next(c)]))
      return false;
  }
  return true;
}

FLO_HD inline bool is_single_sheet(const PlacedFaces& placed, const Patch* patches, Index node) {
  // A steeper sheet would need a longer line, and a search that takes longer than this is not worth it.
  constexpr double steepest = 0.4;
  constexpr double room_for_neighbours = 0.25;
  int steps_left = 2000;
  const Patch own = patches[node];
  const Span ranks = placed.tree.nodes[node].ranks;
  const Index mesh = placed.mesh_of(ranks.begin);
  if (own.normals.cosine < steepest + 0.1 || placed.mesh_of(ranks.end - 1) != mesh) return false;
  const double limit = greater(steepest, own.normals.cosine - room_for_neighbours);
  const Vec3 direction = own.normals.axis;
  const Vec3 half = own.box.half();
  // Off centre, so that the line meets no edge of a symmetric mesh.
  const Vec3 centre = own.box.centre() + Vec3{0.0123 * half.x, 0.0271 * half.y, 0.0357 * half.z};
  const Vec3 reach = (1.05 * norm(half) / limit + 1e-14) * direction;
  const Box region = grown(grown(own.box, centre - reach), centre + reach);
  int hits = 0;
  const auto enter = [&](Index other) {
    const Patch& near = patches[other];
    return near.box.meets(region) && placed.has_mesh(other, mesh) &&
           (near.box.meets_line(centre, direction) || near.normals.least_cosine(direction) < limit);
  };
  return placed.tree.walk(enter, [&](Index rank) {
    const Triple<Vec3> at = placed.corners(rank);
    if (!box_around(at).meets(region)) return --steps_left > 0;
    return dot(placed.normal(rank, at), direction) >= limit &&
           (!may_hit(at, centre, direction) || ++hits == 1) && --steps_left > 0;
  });
}

/// The ranks of the faces that are not proved free of crossings. Large nodes are tried first. See Offence for
/// the region.
template <class Backend>
Array<Index> find_suspects(Backend& backend, const FaceTree& tree, const PlacedFaces placed,
                           const Patch* patches, const std::uint8_t* region) {
  const auto face_count = static_cast<Index>(tree.faces.size());
  const Array<std::uint8_t> marks = zeros<std::uint8_t>(backend, face_count);
  std::uint8_t* is_clear = marks.data();
  const TreeNode* nodes = tree.nodes.data();
  backend.for_each(region == nullptr ? 0 : face_count, [=] FLO_KERNEL(Index rank) {
    const Face face = placed.tree.faces[rank];
    is_clear[rank] = region[face[0]] + region[face[1]] + region[face[2]] == 0 ? 1 : 0;
  });
  for (const Index size : {2048, 256, 48, Tree::largest_leaf}) {
    backend.for_each_search(tree.node_count(), [=] FLO_KERNEL(Index node) {
      const TreeNode own = nodes[node];
      if (own.size() > size || (own.parent != none && nodes[own.parent].size() <= size)) return;
      if (is_clear[own.ranks.begin] != 0 || !is_single_sheet(placed, patches, node)) return;
      for (Index rank = own.ranks.begin; rank < own.ranks.end; ++rank) is_clear[rank] = 1;
    });
  }
  return those_where(backend, face_count, [=] FLO_KERNEL(Index rank) { return is_clear[rank] == 0; });
}

/// For each vertex, a sum that is 0 if as many edges run into it from each neighbour as out of it, and
/// otherwise is 0 with a chance of 2^-32. An open edge is missed only if that happens at both its ends.
template <class Backend>
Array<Index> find_open_vertices(Backend& backend, const FaceSet set, Index vertex_count) {
  Array<Index> result = zeros<Index>(backend, vertex_count);
  Index* sums = result.data();
  backend.for_each(set.count, [=] FLO_KERNEL(Index f) {
    const Face face = set.faces[f];
    const Triple<std::uint32_t> hashes{{scrambled(face[0]), scrambled(face[1]), scrambled(face[2])}};
    for (int c = 0; c < 3; ++c)
      atomic_add(sums + face[c], static_cast<Index>(hashes[next(c)] - hashes[previous(c)]));
  });
  return result;
}

}  // namespace flo::detail
