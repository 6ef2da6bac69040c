#pragma once

// What a back end can tell of a mesh's topology in a few passes: enough to know that it needs no repair.

#include <cstdint>

#include "flo/detail/core/forest.hpp"
#include "flo/detail/core/reductions.hpp"
#include "flo/detail/mesh/connectivity.hpp"

namespace flo::detail {

struct Survey {
  /// Vertices that are unreferenced or non-manifold, or that touch a repeated face or a clashing edge.
  Index defective_vertices;
  /// Vertices on an edge that lacks exactly one face in each direction.
  Index border_vertices;
  Index components;

  FLO_HD friend Survey operator+(const Survey& a, const Survey& b) {
    return {a.defective_vertices + b.defective_vertices, a.border_vertices + b.border_vertices,
            a.components + b.components};
  }
};

/// The first entry of row i whose column is not below j.
FLO_HD inline Index find_entry(const Rings& rings, Index i, Index j) {
  Index low = rings.offsets[i];
  for (Index high = rings.offsets[i + 1]; low < high;) {
    const Index middle = low + (high - low) / 2;
    if (rings.columns[middle] < j) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/// Whether the faces at vertex i form one fan, closed or open.
FLO_HD inline bool is_one_fan(const Rings& rings, Index i) {
  const Index begin = rings.offsets[i];
  const Index end = rings.offsets[i + 1];
  if (begin == end) return false;
  Index start = begin;
  for (Index k = begin; k < end; ++k) {
    if (k > begin && rings.columns[k] == rings.columns[k - 1]) return false;
    if (rings.right[k] == none) {
      start = k;
    } else if (rings.left[k] != none && rings.vertex_at(rings.left[k]) == rings.vertex_at(rings.right[k])) {
      return false;
    }
  }
  Index visited = 1;
  for (Index k = start; rings.left[k] != none; ++visited) {
    k = find_entry(rings, i, rings.vertex_at(rings.left[k]));
    if (k == start) break;
  }
  return visited == end - begin;
}

FLO_HD inline bool is_on_border(const Rings& rings, Index i) {
  for (Index k = rings.offsets[i]; k < rings.offsets[i + 1]; ++k) {
    if (rings.left[k] == none || rings.right[k] == none) return true;
    if (k > rings.offsets[i] && rings.columns[k] == rings.columns[k - 1]) return true;
  }
  return false;
}

/// Also marks the border vertices.
template <class Backend>
Survey survey(Backend& backend, const Rings rings, Index vertex_count, std::uint8_t* border) {
  const Array<Index> parents(backend, vertex_count);
  const Forest forest{parents.data()};
  backend.for_each(vertex_count, [=] FLO_KERNEL(Index i) {
    const bool has_edges = rings.offsets[i] < rings.offsets[i + 1];
    forest.parent[i] = has_edges ? lesser(i, rings.columns[rings.offsets[i]]) : i;
    border[i] = is_on_border(rings, i) ? 1 : 0;
  });
  backend.for_each(vertex_count, [=] FLO_KERNEL(Index i) {
    for (Index k = rings.offsets[i] + 1; k < rings.offsets[i + 1] && rings.columns[k] < i; ++k) {
      forest.unite(i, rings.columns[k]);
    }
  });
  return sum<Survey>(backend, vertex_count, [=] FLO_KERNEL(Index i) {
    return Survey{is_one_fan(rings, i) ? 0 : 1, border[i], forest.parent[i] == i ? 1 : 0};
  });
}

}  // namespace flo::detail
