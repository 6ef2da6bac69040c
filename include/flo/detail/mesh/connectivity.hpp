#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "flo/detail/core/buckets.hpp"
#include "flo/detail/geometry/triangle.hpp"

namespace flo::detail {

/// The edges around each vertex i, as the rows of a sparse matrix without its diagonal. Entry k is the edge
/// to j = columns[k]. left[k] is the corner opposite it in the face that runs from i to j, right[k] that in
/// the face that runs back; either may be `none`. An edge with more faces has several entries.
/// Corner 3f + c is corner c of face f, and each face at i is left of exactly one entry of row i.
struct Rings {
  const Index* offsets;
  const Index* columns;
  const Index* left;
  const Index* right;
  const Face* faces;

  [[nodiscard]] FLO_HD Index vertex_at(Index corner) const {
    return reinterpret_cast<const Index*>(faces)[corner];
  }
};

/// Whether entry k of row i is one of several for an edge with more than two faces.
FLO_HD inline bool is_shared_edge(const Rings& rings, Index i, Index k) {
  return (k > rings.offsets[i] && rings.columns[k - 1] == rings.columns[k]) ||
         (k + 1 < rings.offsets[i + 1] && rings.columns[k + 1] == rings.columns[k]);
}

struct Connectivity {
  Array<Face> faces;
  Array<Index> offsets;
  Array<Index> columns;
  Array<Index> left;
  Array<Index> right;

  [[nodiscard]] Rings rings() const {
    return {offsets.data(), columns.data(), left.data(), right.data(), faces.data()};
  }
};

FLO_HD inline Index next_corner(Index corner) { return corner % 3 == 2 ? corner - 2 : corner + 1; }
FLO_HD inline Index previous_corner(Index corner) { return corner % 3 == 0 ? corner + 2 : corner - 1; }

/// Each corner stands for two sides: 2 * corner is its opposite edge as seen from the tail, and
/// 2 * corner + 1 the same from the head.
struct Sides {
  const Index* vertices;

  [[nodiscard]] FLO_HD Index near_end(Index side) const {
    return vertices[side % 2 == 0 ? next_corner(side / 2) : previous_corner(side / 2)];
  }
  [[nodiscard]] FLO_HD Index far_end(Index side) const { return near_end(side ^ 1); }

  /// By neighbour, with outgoing sides before incoming ones.
  [[nodiscard]] FLO_HD std::uint64_t key(Index side) const {
    return static_cast<std::uint64_t>(2 * far_end(side) + side % 2) << 32 | static_cast<std::uint32_t>(side);
  }
  FLO_HD bool operator()(Index a, Index b) const { return key(a) < key(b); }

  /// Calls visit(neighbour, left, right) for a vertex's sorted sides. The r-th outgoing side to a neighbour
  /// pairs with the r-th incoming one, and the neighbour's row makes the same pairs.
  template <class Visit>
  FLO_HD void pair_up(const Index* first, const Index* last, Visit visit) const {
    while (first != last) {
      const Index neighbour = far_end(*first);
      Index outgoing = 0;
      Index count = 0;
      for (; first + count != last && far_end(first[count]) == neighbour; ++count) {
        outgoing += 1 - first[count] % 2;
      }
      for (Index r = 0; r < greater(outgoing, count - outgoing); ++r) {
        visit(neighbour, r < outgoing ? first[r] / 2 : none,
              outgoing + r < count ? first[outgoing + r] / 2 : none);
      }
      first += count;
    }
  }
};

/// A usual ring is sorted by counting, which has no branch to mispredict.
FLO_HD inline void sort_range(Index* items, Index count, const Sides& sides) {
  constexpr Index usual = 20;
  if (count > usual) return sort_range<const Sides&>(items, count, sides);
  std::uint64_t keys[usual];  // NOLINT(modernize-avoid-c-arrays): std::array is not usable in device code
  for (Index k = 0; k < count; ++k) keys[k] = sides.key(items[k]);
  for (Index k = 0; k < count; ++k) {
    Index rank = 0;
    for (Index other = 0; other < count; ++other) rank += keys[other] < keys[k] ? 1 : 0;
    items[rank] = static_cast<Index>(keys[k] & 0xffffffffU);
  }
}

/// No face may name a vertex twice.
template <class Backend>
Connectivity connect(Backend& backend, Array<Face> faces, Index vertex_count) {
  const Sides sides{reinterpret_cast<const Index*>(faces.data())};
  const auto side_count = static_cast<Index>(6 * faces.size());
  const Buckets around = group_by(
      backend, side_count, vertex_count, [=] FLO_KERNEL(Index side) { return sides.near_end(side); }, sides);
  const Index* starts = around.offsets.data();
  const Index* sorted = around.items.data();

  Connectivity result{std::move(faces), Array<Index>(backend, vertex_count + 1), {}, {}, {}};
  Index* offsets = result.offsets.data();
  backend.for_each(vertex_count, [=] FLO_KERNEL(Index i) {
    Index count = 0;
    sides.pair_up(sorted + starts[i], sorted + starts[i + 1], [&](Index, Index, Index) { ++count; });
    offsets[i] = count;
  });
  const Index entries = backend.counts_to_offsets(offsets, vertex_count);
  for (Array<Index>* array : {&result.columns, &result.left, &result.right})
    *array = Array<Index>(backend, entries);
  Index* columns = result.columns.data();
  Index* left = result.left.data();
  Index* right = result.right.data();
  backend.for_each(vertex_count, [=] FLO_KERNEL(Index i) {
    Index k = offsets[i];
    sides.pair_up(sorted + starts[i], sorted + starts[i + 1], [&](Index j, Index on_left, Index on_right) {
      columns[k] = j;
      left[k] = on_left;
      right[k++] = on_right;
    });
  });
  return result;
}

}  // namespace flo::detail
