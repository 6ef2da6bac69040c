#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "flo/detail/core/reductions.hpp"
#include "flo/detail/mesh/places.hpp"
#include "flo/detail/surface/loading.hpp"
#include "flo/types/options.hpp"

namespace flo::detail {

/// The caller's choice of held vertices, in the back end's memory.
struct HeldMarks {
  /// By the caller's numbers; empty without pins or a region.
  Array<std::uint8_t> listed;
  bool boundary = false;
};

inline bool holds_nothing(const Held& held) { return held.pins.empty() && !held.boundary && !held.region; }

/// A vertex on a seam is held if any of its copies is.
template <class Backend>
HeldMarks mark_held(Backend& backend, const Held& held, const LoadedMesh& mesh) {
  if (held.pins.empty() && !held.region && mesh.pins.empty()) return {{}, held.boundary};
  const auto vertex_count = static_cast<Index>(mesh.positions.size());
  std::vector<std::uint8_t> marks(vertex_count, held.region ? 1 : 0);
  const auto mark = [&](const std::vector<Index>& vertices, std::uint8_t value, const std::string& list) {
    for (const Index vertex : vertices) {
      check_vertex(vertex, vertex_count, list);
      marks[vertex] = value;
    }
  };
  if (held.region) mark(*held.region, 0, "the region names");
  mark(held.pins, 1, "the pins name");
  for (const Index vertex : mesh.pins) marks[vertex] = 1;
  if (!mesh.leaders.empty()) {
    const std::vector<Index> leaders = downloaded(backend, mesh.leaders);
    for (Index i = 0; i < vertex_count; ++i) marks[leaders[i]] |= marks[i];
  }
  return {uploaded(backend, marks), held.boundary};
}

/// Whether vertex i has an edge with exactly one face.
FLO_HD inline bool is_on_boundary(const Rings& rings, Index i) {
  for (Index k = rings.offsets[i]; k < rings.offsets[i + 1]; ++k) {
    if (!is_shared_edge(rings, i, k) && (rings.left[k] == none || rings.right[k] == none)) return true;
  }
  return false;
}

/// The marks may be null.
FLO_HD inline bool is_held(const std::uint8_t* marks, Index i) { return marks != nullptr && marks[i] != 0; }

struct HeldVertices {
  /// By the surface's numbers; empty if none is held.
  Array<std::uint8_t> marks;
  Index count = 0;
};

template <class Backend>
HeldVertices held_on(Backend& backend, const Surface& surface, const HeldMarks& marks) {
  if (marks.listed.empty() && !marks.boundary) return {};
  HeldVertices result{Array<std::uint8_t>(backend, surface.vertex_count)};
  std::uint8_t* held = result.marks.data();
  const std::uint8_t* listed = marks.listed.data();
  const Index* source = surface.source_vertices.data();
  const Rings rings = surface.rings();
  const bool boundary = marks.boundary;
  result.count = sum<Index>(backend, surface.vertex_count, [=] FLO_KERNEL(Index i) {
    held[i] = (listed != nullptr && listed[source[i]] != 0) || (boundary && is_on_boundary(rings, i)) ? 1 : 0;
    return Index{held[i]};
  });
  if (result.count == 0) return {};
  return result;
}

}  // namespace flo::detail
