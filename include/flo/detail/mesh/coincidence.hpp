#pragma once

// Finds the vertices that have exactly the same position.

#include <cstdint>
#include <cstring>
#include <vector>

#include "flo/detail/core/atomics.hpp"
#include "flo/detail/core/partition.hpp"
#include "flo/detail/core/reductions.hpp"
#include "flo/detail/geometry/vec3.hpp"

namespace flo::detail {

FLO_HD inline std::uint32_t hash_of(Vec3 p) {
  std::uint32_t hash = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double value = (axis == 0 ? p.x : axis == 1 ? p.y : p.z) + 0.0;  // -0 becomes 0
    std::uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    hash = scrambled(scrambled(hash ^ static_cast<std::uint32_t>(bits)) ^
                     static_cast<std::uint32_t>(bits >> 32));
  }
  return hash;
}

/// A hash table with a cell for each position, which holds its lowest vertex plus 1.
struct PositionTable {
  const Vec3* x;
  Index* cells;
  Index size;
  /// The meshes of a list have nothing in common.
  const Index* mesh_starts;
  Index meshes;

  /// Returns whether another vertex was there first.
  FLO_HD bool insert(Index i) const {
    for (Index slot = first_slot(i);; slot = (slot + 1) % size) {
      Index held = compare_and_swap(cells + slot, 0, i + 1);
      if (held == 0) return false;
      if (!is_same(held - 1, i)) continue;
      while (held > i + 1) held = compare_and_swap(cells + slot, held, i + 1);
      return true;
    }
  }

  [[nodiscard]] FLO_HD Index lowest_at(Index i) const {
    Index slot = first_slot(i);
    while (!is_same(cells[slot] - 1, i)) slot = (slot + 1) % size;
    return cells[slot] - 1;
  }

 private:
  [[nodiscard]] FLO_HD Index mesh_of(Index i) const { return span_holding(mesh_starts, meshes, i); }
  [[nodiscard]] FLO_HD bool is_same(Index i, Index j) const {
    return coincide(x[i], x[j]) && mesh_of(i) == mesh_of(j);
  }
  [[nodiscard]] FLO_HD Index first_slot(Index i) const {
    return static_cast<Index>((hash_of(x[i]) ^ scrambled(mesh_of(i))) % size);
  }
};

struct Coincidence {
  /// Of the vertices at the position of an earlier one.
  Index count = 0;
  /// The lowest vertex at each vertex's position; empty if the count is 0.
  Array<Index> lowest;
};

/// The positions must be finite.
template <class Backend>
Coincidence find_coincidence(Backend& backend, const Array<Vec3>& positions,
                             const std::vector<Index>& mesh_starts = {}) {
  const auto count = static_cast<Index>(positions.size());
  const Array<Index> cells = zeros<Index>(backend, 2 * positions.size());
  const Array<Index> starts = uploaded(backend, mesh_starts);
  const PositionTable table{positions.data(), cells.data(), 2 * count, starts.data(),
                            static_cast<Index>(starts.size())};
  Coincidence found{sum<Index>(backend, count, [=] FLO_KERNEL(Index i) { return table.insert(i) ? 1 : 0; }),
                    {}};
  if (found.count == 0) return found;
  found.lowest = Array<Index>(backend, count);
  Index* lowest = found.lowest.data();
  backend.for_each(count, [=] FLO_KERNEL(Index i) { lowest[i] = table.lowest_at(i); });
  return found;
}

}  // namespace flo::detail
