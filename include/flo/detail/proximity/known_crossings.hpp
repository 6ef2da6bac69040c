// The crossings that a surface came with. They are let be, and may slide along it or vanish, but no new one
// may appear beside them.
#pragma once

#include <cstdint>
#include <vector>

#include "flo/detail/core/forest.hpp"
#include "flo/detail/proximity/crossings.hpp"
#include "flo/detail/surface/surface.hpp"

namespace flo::detail {

/// Faces that are closer than this share of their size cannot be kept apart with any certainty.
inline constexpr double touching_slack = 1e-6;
/// A crossing may slide by this many rings at a time.
inline constexpr int sliding_rings = 4;

/// Within each part.
template <class Backend>
Array<Crossing> find_crossings(Backend& backend, const Surface& surface, const Vec3* x, double slack) {
  const FaceSet set{surface.connectivity.faces.data(), surface.face_count, surface.parts().of_vertex,
                    surface.parts().count};
  return CrossingSearch<Backend>(backend, x, surface.vertex_count, set).find(x, {false, slack});
}

/// 1 for each part that crosses itself.
template <class Backend>
std::vector<std::uint8_t> crossing_parts(Backend& backend, const Surface& surface, const Vec3* x) {
  std::vector<std::uint8_t> marks(surface.parts().count);
  const std::vector<Index> starts = downloaded(backend, surface.crowd.face_starts);
  for (const Crossing& crossing : downloaded(backend, find_crossings(backend, surface, x, 0)))
    marks[span_holding(starts.data(), surface.parts().count, crossing.face)] = 1;
  return marks;
}

/// Marks the vertices within that many rings of the faces. It is empty without any.
template <class Backend>
Array<std::uint8_t> rings_around(Backend& backend, const Rings rings, Index vertex_count,
                                 const Array<Crossing>& crossings, int count) {
  if (crossings.empty()) return {};
  const Array<Index> all_distances = zeros<Index>(backend, vertex_count);
  // 0 is for a vertex that has not been reached.
  Index* distances = all_distances.data();
  const Crossing* found = crossings.data();
  backend.for_each(static_cast<Index>(crossings.size()), [=] FLO_KERNEL(Index k) {
    for (int c = 0; c < 3; ++c) atomic_store(distances + rings.faces[found[k].face][c], 1);
  });
  for (int ring = 1; ring <= count; ++ring) {
    backend.for_each(vertex_count, [=] FLO_KERNEL(Index i) {
      if (atomic_load(distances + i) != ring) return;
      for (Index k = rings.offsets[i]; k < rings.offsets[i + 1]; ++k)
        compare_and_swap(distances + rings.columns[k], 0, ring + 1);
    });
  }
  Array<std::uint8_t> result(backend, vertex_count);
  std::uint8_t* marks = result.data();
  backend.for_each(vertex_count, [=] FLO_KERNEL(Index i) { marks[i] = distances[i] != 0 ? 1 : 0; });
  return result;
}

/// Whether a step of one component has made a crossing that joins on to none from before. It judges only the
/// two shapes, and not the way between them.
template <class Backend>
bool makes_crossing(Backend& backend, const Surface& surface, const Vec3* before, const Vec3* x) {
  const Array<Crossing> crossings = find_crossings(backend, surface, x, 0);
  if (crossings.empty()) return false;
  const Array<std::uint8_t> all_known =
      rings_around(backend, surface.rings(), surface.vertex_count,
                   find_crossings(backend, surface, before, touching_slack), sliding_rings);
  if (all_known.empty()) return true;
  const std::uint8_t* is_known = all_known.data();
  const Index count = surface.vertex_count;
  const Array<Index> parents(backend, count + 1);
  const Forest forest{parents.data()};
  const Face* faces = surface.connectivity.faces.data();
  const Crossing* found = crossings.data();
  // Vertex i is member i + 1, and the known ones start under member 0.
  backend.for_each(count + 1,
                   [=] FLO_KERNEL(Index k) { forest.parent[k] = k == 0 || is_known[k - 1] != 0 ? 0 : k; });
  backend.for_each(static_cast<Index>(crossings.size()), [=] FLO_KERNEL(Index k) {
    for (int c = 0; c < 3; ++c) forest.unite(faces[found[k].face][c] + 1, faces[found[k].other][0] + 1);
  });
  return sum<Index>(backend, static_cast<Index>(crossings.size()), [=] FLO_KERNEL(Index k) {
           return forest.root(faces[found[k].face][0] + 1) == 0 ? 0 : 1;
         }) > 0;
}

}  // namespace flo::detail
