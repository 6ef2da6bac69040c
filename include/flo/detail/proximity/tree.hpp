// The one tree over faces, for crossings, contact, closest points and places on a sphere: a binary radix tree
// on the Z curve (Karras, "Maximizing Parallelism in the Construction of BVHs, Octrees, and k-d Trees",
// 2012). It is only the grouping. Each user fits bounds of its own to it, again whenever the surface has
// moved.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "flo/detail/mesh/ordering.hpp"

namespace flo::detail {

/// Even nodes are leaves, and each odd one joins the two runs of leaves beside it.
struct TreeNode {
  /// Its faces' ranks.
  Span ranks;
  Index parent;
  Index left;
  Index right;
  /// Where a walk goes on after it.
  Index next;

  [[nodiscard]] FLO_HD Index size() const { return ranks.end - ranks.begin; }
};

struct Tree {
  static constexpr Index largest_leaf = 12;

  const TreeNode* nodes;
  /// These two go by rank, which is the place on the curve.
  const Face* faces;
  const Index* sources;
  Index root;

  FLO_HD static bool is_leaf(Index node) { return node % 2 == 0; }

  [[nodiscard]] FLO_HD Tree under(Index node) const { return {nodes, faces, sources, node}; }

  /// Calls visit(rank) for the faces of the leaves that enter(node) lets it reach, until that returns false.
  /// Returns whether it came to the end.
  template <class Enter, class Visit>
  FLO_HD bool walk(const Enter& enter, const Visit& visit) const {
    for (Index node = root, end = nodes[root].next; node != end;) {
      const TreeNode& own = nodes[node];
      const bool is_entered = enter(node);
      for (Index rank = own.ranks.begin; is_entered && is_leaf(node) && rank < own.ranks.end; ++rank) {
        if (!visit(rank)) return false;
      }
      node = is_entered && !is_leaf(node) ? own.left : own.next;
    }
    return true;
  }
};

/// Faces in a back end's memory. A point counts as a face that names it three times.
struct FaceSet {
  const Face* faces;
  Index count;
  /// The mesh of a list that each vertex belongs to, or null. Each mesh gets a subtree.
  const Index* meshes = nullptr;
  Index mesh_count = 1;
};

struct FaceTree {
  Array<TreeNode> nodes;
  Array<Face> faces;
  Array<Index> sources;
  Index root = none;
  /// Around the faces, when it was built.
  Box box{};

  [[nodiscard]] Tree view() const { return {nodes.data(), faces.data(), sources.data(), root}; }
  [[nodiscard]] Index node_count() const { return static_cast<Index>(nodes.size()); }
  [[nodiscard]] Index leaf_count() const { return (node_count() + 1) / 2; }
};

/// The sorted codes of the faces.
struct Curve {
  const std::uint64_t* codes;
  Index count;

  /// It grows with the highest bit in which two faces differ. Their ranks break a tie.
  [[nodiscard]] FLO_HD std::uint64_t distance(Index a, Index b) const {
    if (lesser(a, b) < 0 || greater(a, b) >= count) return UINT64_MAX;
    return codes[a] == codes[b] ? a ^ b : (codes[a] ^ codes[b]) + (std::uint64_t{1} << 32);
  }

  /// How many steps from a rank stay nearer to it than that, up to `most`. `at` turns steps into a rank.
  template <class At>
  FLO_HD Index steps_within(std::uint64_t limit, Index most, const At& at) const {
    Index low = 0;
    Index high = 1;
    const auto is_within = [&](Index steps) { return steps <= most && distance(at(0), at(steps)) < limit; };
    for (; is_within(high); high *= 2) low = high;
    while (high - low > 1) {
      const Index middle = low + (high - low) / 2;
      (is_within(middle) ? low : high) = middle;
    }
    return low;
  }

  /// Whether the node that splits before this rank is too large for a leaf.
  [[nodiscard]] FLO_HD bool starts_leaf(Index rank, Index largest_leaf) const {
    const std::uint64_t split = distance(rank - 1, rank);
    if (split == UINT64_MAX) return true;
    Index before = 1;
    while (before < largest_leaf && distance(rank - 1 - before, rank - 1) < split) ++before;
    return distance(rank, rank + largest_leaf - before) < split;
  }
};

/// Sets the tree's order, and returns the codes.
template <class Backend>
Array<std::uint64_t> sort_along_curve(Backend& backend, const Vec3* x, const FaceSet set, int bits,
                                      FaceTree& tree) {
  Array<std::uint64_t> codes(backend, set.count);
  std::uint64_t* code = codes.data();
  Index* source = tree.sources.data();
  const Vec3 centre = tree.box.centre();
  const double scale = 1 / (3 * greater(tree.box.radius(), 1e-300));
  backend.for_each(set.count, [=] FLO_KERNEL(Index f) {
    const Triple<Vec3> p = corners_of(x, set.faces[f]);
    const std::uint64_t mesh = set.meshes == nullptr ? 0 : set.meshes[set.faces[f][0]];
    code[f] = morton_code(scale * (p[0] - centre) + scale * (p[1] - centre) + scale * (p[2] - centre), bits) |
              mesh << 3 * bits;
    source[f] = f;
  });
  backend.sort_by_key(codes, tree.sources, 3 * bits + std::ilogb(2 * set.mesh_count - 1));
  return codes;
}

template <class Backend>
void link_nodes(Backend& backend, const Curve curve, const Array<Index>& leaf_starts, FaceTree& tree) {
  const auto leaves = static_cast<Index>(leaf_starts.size());
  tree.nodes = Array<TreeNode>(backend, 2 * leaf_starts.size() - 1);
  const Array<Index> all_last_leaves(backend, tree.nodes.size() + 1);
  Index* last_leaves = all_last_leaves.data();
  Index* root = last_leaves + tree.nodes.size();
  TreeNode* nodes = tree.nodes.data();
  const Index* starts = leaf_starts.data();
  backend.for_each(tree.node_count(), [=] FLO_KERNEL(Index node) {
    Index first = node / 2;
    Index last = (node + 1) / 2;
    if (!Tree::is_leaf(node)) {
      const std::uint64_t split = curve.distance(starts[last] - 1, starts[last]);
      first -= curve.steps_within(split, first, [&](Index k) { return starts[node / 2 + 1 - k] - 1; });
      last += curve.steps_within(split, leaves - 1 - last, [&](Index k) { return starts[node / 2 + 1 + k]; });
    }
    const Span ranks{starts[first], last + 1 < leaves ? starts[last + 1] : curve.count};
    const bool is_left =
        curve.distance(ranks.end - 1, ranks.end) < curve.distance(ranks.begin - 1, ranks.begin);
    const Index parent = is_left ? 2 * last + 1 : 2 * first - 1;
    nodes[node].ranks = ranks;
    nodes[node].parent = parent;
    last_leaves[node] = last;
    (parent == none ? *root : is_left ? nodes[parent].left : nodes[parent].right) = node;
  });
  backend.for_each(tree.node_count(), [=] FLO_KERNEL(Index node) {
    nodes[node].next = last_leaves[node] + 1 < leaves ? nodes[2 * last_leaves[node] + 1].right : none;
  });
  tree.root = fetch(backend, root);
}

/// There must be a face.
template <class Backend>
FaceTree build_tree(Backend& backend, const Vec3* x, const FaceSet set,
                    Index largest_leaf = Tree::largest_leaf) {
  FaceTree tree{{}, Array<Face>(backend, set.count), Array<Index>(backend, set.count)};
  tree.box = reduce(
      backend, set.count, empty_box(),
      [=] FLO_KERNEL(Index f) { return box_around(corners_of(x, set.faces[f])); }, Plus{});
  // A coarse curve is sorted sooner, and serves unless the faces differ greatly in size.
  int bits = 11;
  Array<std::uint64_t> codes = sort_along_curve(backend, x, set, bits, tree);
  const std::uint64_t* coarse = codes.data();
  if (sum<Index>(backend, set.count,
                 [=] FLO_KERNEL(Index k) { return k >= 16 && coarse[k - 16] == coarse[k] ? 1 : 0; }) > 256) {
    bits = (62 - std::ilogb(2 * set.mesh_count - 1)) / 3;
    codes = sort_along_curve(backend, x, set, bits, tree);
  }
  const Curve curve{codes.data(), set.count};
  Face* faces = tree.faces.data();
  const Index* source = tree.sources.data();
  const auto starts_leaf = [=] FLO_KERNEL(Index rank) {
    faces[rank] = set.faces[source[rank]];
    return curve.starts_leaf(rank, largest_leaf) ||
           (curve.codes[rank - 1] ^ curve.codes[rank]) >> 3 * bits != 0;
  };
  link_nodes(backend, curve, those_where(backend, set.count, starts_leaf), tree);
  return tree;
}

/// The bounds of each node: of_leaf(ranks) for a leaf, and the sum of its children's for any other.
template <class Bounds, class Backend, class OfLeaf>
Array<Bounds> fit_bounds(Backend& backend, const FaceTree& tree, OfLeaf of_leaf, bool only_leaves = false) {
  Array<Bounds> result(backend, tree.nodes.size());
  const Array<Index> all_arrivals = zeros<Index>(backend, only_leaves ? 0 : tree.leaf_count());
  Bounds* bounds = result.data();
  Index* arrivals = all_arrivals.data();
  const TreeNode* nodes = tree.nodes.data();
  backend.for_each_search(tree.leaf_count(), [=] FLO_KERNEL(Index leaf) {
    Index node = 2 * leaf;
    bounds[node] = of_leaf(nodes[node].ranks);
    while (!only_leaves && (node = nodes[node].parent) != none && arrives_second(arrivals + node / 2))
      bounds[node] = bounds[nodes[node].left] + bounds[nodes[node].right];
  });
  return result;
}

struct LeafBox {
  const Vec3* x;
  const Face* faces;

  FLO_HD Box operator()(Span ranks) const {
    Box box = empty_box();
    for (Index rank = ranks.begin; rank < ranks.end; ++rank)
      box = box + box_around(corners_of(x, faces[rank]));
    return box;
  }
};

template <class Backend>
Array<Box> fit_boxes(Backend& backend, const FaceTree& tree, const Vec3* x) {
  return fit_bounds<Box>(backend, tree, LeafBox{x, tree.faces.data()});
}

}  // namespace flo::detail
