#pragma once

// A bounding volume hierarchy over faces, on the host.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "flo/detail/geometry/box.hpp"
#include "flo/detail/geometry/triangle.hpp"
#include "flo/host/threads.hpp"

namespace flo::detail {

class FaceTree {
 public:
  /// The bounds hold each face wherever its vertices are on their way between the `shapes`. `groups` has, for
  /// each face, a number or `none`: faces with the same group are never offered to each other.
  FaceTree(const std::vector<Face>& faces, std::vector<const Vec3*> shapes, const std::vector<Index>& groups,
           int threads)
      : faces_(faces), shapes_(std::move(shapes)), groups_(groups), items_(faces.size()) {
    const auto count = static_cast<Index>(faces.size());
    for (Index f = 0; f < count; ++f) items_[f] = {box_of(f), f};
    std::size_t leaves = 1;
    while (leaves * leaf_size < items_.size()) leaves *= 2;
    nodes_.resize(2 * leaves);
    // Level by level, so that the threads share the nodes of each.
    nodes_[1].end = count;
    for (std::size_t first = 1; first <= leaves; first *= 2) {
      in_parallel(count < 4096 ? 1 : threads, [&](Seat seat) {
        const auto width = static_cast<Index>(first);
        for (Index k = seat.first(width); k < seat.last(width); ++k) build(first + k);
      });
    }
  }

  /// The faces in an order that keeps neighbours together.
  [[nodiscard]] Index face_at(Index rank) const { return items_[rank].face; }

  /// Calls test(other) for the faces that may meet this one, until it returns true. Returns whether it did.
  template <class Test>
  bool any_near(Index face, const Triple<Vec3>& corners, const Test& test) const {
    const Box box = grown(grown({corners[0], corners[0]}, corners[1]), corners[2]);
    const Index group = groups_[face];
    std::array<std::size_t, 64> waiting{};
    std::size_t count = 0;
    for (waiting[count++] = 1; count > 0;) {
      const std::size_t number = waiting[--count];
      const Node& node = nodes_[number];
      if (!node.box.meets(box) || (group != none && node.group == group)) continue;
      if (node.slanted && !node.slanted->box.meets(node.slanted->around(corners))) continue;
      if (!is_leaf(number)) {
        waiting[count++] = 2 * number + 1;
        waiting[count++] = 2 * number;
        continue;
      }
      for (Index k = node.begin; k < node.end; ++k) {
        const Index other = items_[k].face;
        const bool is_offered =
            items_[k].box.meets(box) && other != face && (group == none || groups_[other] != group);
        if (is_offered && test(other)) return true;
      }
    }
    return false;
  }

 private:
  static constexpr std::size_t leaf_size = 8;

  struct Item {
    Box box;
    Index face;
  };

  /// A box along the axes of a face. Upright boxes around long slivers, as on a tilted pipe, all overlap.
  struct Slanted {
    Triple<Vec3> axes;
    Box box;

    [[nodiscard]] Box around(const Triple<Vec3>& corners) const {
      constexpr Vec3 rounding{1e-14, 1e-14, 1e-14};
      Box bounds = empty_box;
      for (const Vec3& p : corners.item)
        bounds = grown(bounds, {dot(axes[0], p), dot(axes[1], p), dot(axes[2], p)});
      return {bounds.low - rounding, bounds.high + rounding};
    }
  };

  /// Node k has the children 2k and 2k + 1.
  struct Node {
    Box box = empty_box;
    Index begin = 0;
    Index end = 0;
    /// That of all its faces, or `none`.
    Index group = none;
    std::unique_ptr<Slanted> slanted;
  };

  [[nodiscard]] bool is_leaf(std::size_t number) const { return 2 * number >= nodes_.size(); }

  [[nodiscard]] Triple<Vec3> corners_of(const Vec3* x, Index f) const {
    return {{x[faces_[f][0]], x[faces_[f][1]], x[faces_[f][2]]}};
  }

  [[nodiscard]] Box box_of(Index f) const {
    Box box = empty_box;
    for (const Vec3* x : shapes_) {
      for (const Index vertex : faces_[f].item) box = grown(box, x[vertex]);
    }
    return box;
  }

  void build(std::size_t number) {
    Node& node = nodes_[number];
    if (node.begin == node.end) return;
    const auto begin = items_.begin() + node.begin;
    const auto end = items_.begin() + node.end;
    Box centres = empty_box;
    double widths = 0;
    for (auto item = begin; item != end; ++item) {
      node.box = JoinBoxes{}(node.box, item->box);
      centres = grown(centres, item->box.centre());
      widths += item->box.radius();
    }
    const Index group = groups_[begin->face];
    if (group != none &&
        std::all_of(begin, end, [&](const Item& item) { return groups_[item.face] == group; }))
      node.group = group;
    // Faces of this width would not fit side by side in the box unless they were slivers.
    const auto count = static_cast<double>(node.end - node.begin);
    if (widths > 2 * std::sqrt(count) * node.box.radius()) node.slanted = slanted_box(node);
    if (is_leaf(number)) return;

    const Vec3 spread = centres.high - centres.low;
    const auto axis = spread.x >= greater(spread.y, spread.z) ? &Vec3::x
                      : spread.y >= spread.z                  ? &Vec3::y
                                                              : &Vec3::z;
    const Index middle = node.begin + (node.end - node.begin) / 2;
    std::nth_element(begin, items_.begin() + middle, end, [axis](const Item& a, const Item& b) {
      return a.box.low.*axis + a.box.high.*axis < b.box.low.*axis + b.box.high.*axis;
    });
    nodes_[2 * number].begin = node.begin;
    nodes_[2 * number].end = nodes_[2 * number + 1].begin = middle;
    nodes_[2 * number + 1].end = node.end;
  }

  [[nodiscard]] std::unique_ptr<Slanted> slanted_box(const Node& node) const {
    const Edges edges = edges_of(shapes_.front(), faces_[items_[node.begin].face]);
    const Vec3 along = normalized(
        *std::max_element(edges.item, edges.item + 3, [](Vec3 a, Vec3 b) { return dot(a, a) < dot(b, b); }));
    const Vec3 normal = normalized(area_vector(edges));
    auto slanted = std::make_unique<Slanted>(Slanted{{{along, cross(normal, along), normal}}, empty_box});
    for (Index k = node.begin; k < node.end; ++k) {
      for (const Vec3* x : shapes_)
        slanted->box = JoinBoxes{}(slanted->box, slanted->around(corners_of(x, items_[k].face)));
    }
    return slanted;
  }

  const std::vector<Face>& faces_;
  std::vector<const Vec3*> shapes_;
  const std::vector<Index>& groups_;
  std::vector<Item> items_;
  std::vector<Node> nodes_;
};

}  // namespace flo::detail
