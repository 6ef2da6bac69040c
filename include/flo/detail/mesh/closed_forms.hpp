#pragma once

// The tree-cotree split of Eppstein, "Dynamic Generators of Topologically Embedded Graphs" (2003).

#include <algorithm>
#include <string>
#include <vector>

#include "flo/detail/mesh/cut_surface.hpp"
#include "flo/types/errors.hpp"

namespace flo::detail {

inline constexpr int max_genus = 256;

/// Only this many of a part's holes, the longest, stay open; the rest count as filled in.
inline constexpr int max_open_holes = 16;

/// Sparse 1-forms: form i has `values[k]` on `corners[k]`, for k from `offsets[i]` to `offsets[i + 1]`.
/// Corner 3f+j stands for face f's edge from corner j+1 to corner j+2. Both sides of an edge are listed.
struct ClosedForms {
  Index count = 0;
  std::vector<Index> offsets{0};
  std::vector<Index> corners;
  std::vector<float> values;
};

/// A breadth-first forest, so that its cycles are short, of the graph whose nodes are the faces, each filled
/// hole, and one outside beyond all the open holes. Its links are the regular and the boundary edges.
class Cotree {
 public:
  Cotree(const EdgeRings& rings, const CutSurface& surface)
      : surface_(surface), beyond_(surface.corner_count(), none) {
    for (Index corner = 0; corner < surface.corner_count(); ++corner) {
      if (surface.twin(corner) != none) beyond_[corner] = surface.twin(corner) / 3;
    }
    add_holes(rings);
    const std::size_t nodes = surface.face_count() + hole_edges_.size();
    link_to_parent_.assign(nodes, none);
    depth_.assign(nodes, none);
    grow_from(surface.face_count());
    for (Index face = 0; face < surface.face_count(); ++face) {
      if (depth_[face] == none) grow_from(face);
    }
  }

  /// Non-manifold and clashing edges lead nowhere, so no cycle crosses them.
  [[nodiscard]] bool is_wall(Index corner) const { return beyond_[corner] == none; }

  [[nodiscard]] bool crosses(Index corner) const {
    const auto is_this_edge = [&](Index link) {
      return link != none && (link == corner || link == surface_.twin(corner));
    };
    return is_this_edge(link_to_parent_[corner / 3]) || is_this_edge(link_to_parent_[beyond_[corner]]);
  }

  /// Adds the form that counts crossings of the cycle that this edge closes. It enters each face as often as
  /// it leaves, so the form is closed.
  void add_cycle(Index corner, ClosedForms& forms) const {
    add_crossing(corner, 1, forms);
    Index behind = corner / 3;
    Index ahead = beyond_[corner];
    while (behind != ahead) {
      const bool forwards = depth_[ahead] >= depth_[behind];
      Index& node = forwards ? ahead : behind;
      const Index link = link_to_parent_[node];
      add_crossing(link, (link / 3 == node) == forwards ? 1 : -1, forms);
      node = other_end(link, node);
    }
    forms.offsets.push_back(static_cast<Index>(forms.corners.size()));
    ++forms.count;
  }

 private:
  void add_holes(const EdgeRings& rings) {
    std::vector<std::vector<Index>> holes = surface_.rims();
    const auto is_seam = [&](Index corner) { return !rings.is_boundary(corner); };
    for (auto& hole : holes) hole.erase(std::remove_if(hole.begin(), hole.end(), is_seam), hole.end());
    std::stable_sort(holes.begin(), holes.end(),
                     [](const auto& a, const auto& b) { return a.size() > b.size(); });
    hole_edges_.emplace_back();
    for (std::size_t rank = 0; rank < holes.size(); ++rank) {
      if (rank >= max_open_holes) hole_edges_.emplace_back();
      for (const Index corner : holes[rank]) {
        hole_edges_.back().push_back(corner);
        beyond_[corner] = surface_.face_count() + static_cast<Index>(hole_edges_.size()) - 1;
      }
    }
  }

  [[nodiscard]] Index other_end(Index link, Index node) const {
    return link / 3 == node ? beyond_[link] : link / 3;
  }

  void grow_from(Index root) {
    std::vector<Index> queue{root};
    depth_[root] = 0;
    for (std::size_t visited = 0; visited < queue.size(); ++visited) {
      const Index node = queue[visited];
      const auto follow = [&](Index link) {
        const Index child = other_end(link, node);
        if (child == none || depth_[child] != none) return;
        depth_[child] = depth_[node] + 1;
        link_to_parent_[child] = link;
        queue.push_back(child);
      };
      if (node < surface_.face_count()) {
        for (Index corner = 3 * node; corner < 3 * node + 3; ++corner) follow(corner);
      } else {
        for (const Index corner : hole_edges_[node - surface_.face_count()]) follow(corner);
      }
    }
  }

  void add_crossing(Index corner, int direction, ClosedForms& forms) const {
    forms.corners.push_back(corner);
    forms.values.push_back(static_cast<float>(direction));
    if (surface_.twin(corner) == none) return;
    forms.corners.push_back(surface_.twin(corner));
    forms.values.push_back(static_cast<float>(-direction));
  }

  const CutSurface& surface_;
  std::vector<Index> beyond_;
  std::vector<std::vector<Index>> hole_edges_;
  std::vector<Index> link_to_parent_;
  std::vector<Index> depth_;
};

/// Closed 1-forms on a Part of which no combination is exact: two for each handle, and one for each open
/// hole after the first. They vanish on non-manifold and clashing edges. Throws InputError above max_genus.
inline ClosedForms closed_forms(const Face* faces, Index face_count, Index vertex_count) {
  const EdgeRings rings(faces, face_count, vertex_count);
  const CutSurface surface(rings);
  const Index genus = surface.genus();
  if (genus > max_genus) {
    throw InputError("a component has genus " + std::to_string(genus) +
                     ", but a spin transformation takes at most " + std::to_string(max_genus) +
                     "; remesh it to remove its small handles");
  }
  ClosedForms forms;
  if (genus == 0 && surface.rims().size() < 2) return forms;

  // Every form vanishes on the tree, which is why none is exact. The walls go in first.
  const Cotree cotree(rings, surface);
  DisjointSets tree(surface.fan_count());
  for (Index corner = 0; corner < surface.corner_count(); ++corner) {
    if (cotree.is_wall(corner)) tree.join(surface.tail_fan(corner), surface.head_fan(corner));
  }
  for (Index corner = 0; corner < surface.corner_count(); ++corner) {
    if (surface.twin(corner) > corner || cotree.is_wall(corner) || cotree.crosses(corner)) continue;
    if (!tree.join(surface.tail_fan(corner), surface.head_fan(corner))) cotree.add_cycle(corner, forms);
  }
  return forms;
}

}  // namespace flo::detail
