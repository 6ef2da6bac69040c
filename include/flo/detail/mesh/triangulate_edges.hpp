#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "flo/types/view.hpp"

namespace flo::detail::triangulation {

/// Spreads every bit of `key` over the result, for hash tables.
inline std::uint64_t scramble(std::uint64_t key) {
  key = (key ^ (key >> 32U)) * 0x9e3779b97f4a7c15U;
  key = (key ^ (key >> 29U)) * 0xbf58476d1ce4e5b9U;
  return key ^ (key >> 32U);
}

/// The edges that a mesh has so far, so that no polygon takes one of them as a diagonal.
class TakenEdges {
 public:
  /// Tells polygons apart, but not copies of one: those are cut alike, and so stay recognizable as copies.
  using Owner = std::uint32_t;
  /// The owner of the polygons' own sides.
  static constexpr Owner everyone = 0;

  static Owner owner_of(const Index* vertices, Index count) {
    std::uint64_t sum = 0;
    for (Index i = 0; i < count; ++i) sum += scramble(static_cast<std::uint64_t>(vertices[i]) + 1);
    return static_cast<Owner>(sum) | 1U;
  }

  explicit TakenEdges(std::size_t most_edges) : slots_(most_edges + most_edges / 4 + 1) {}

  void take(Index a, Index b, Owner owner) {
    Slot& slot = slots_[find(a, b)];
    if (slot.low < 0) slot = {std::min(a, b), std::max(a, b), owner};
  }

  [[nodiscard]] bool is_free(Index a, Index b, Owner owner) const {
    const Slot& slot = slots_[find(a, b)];
    return a != b && (slot.low < 0 || slot.owner == owner);
  }

 private:
  struct Slot {
    Index low = -1;
    Index high = -1;
    Owner owner = everyone;
  };

  [[nodiscard]] std::size_t find(Index a, Index b) const {
    const Index low = std::min(a, b);
    const Index high = std::max(a, b);
    const std::uint64_t hash =
        scramble(static_cast<std::uint64_t>(low) << 32U | static_cast<std::uint64_t>(high));
    std::size_t slot = (hash >> 32U) * slots_.size() >> 32U;
    while (slots_[slot].low >= 0 && (slots_[slot].low != low || slots_[slot].high != high)) {
      if (++slot == slots_.size()) slot = 0;
    }
    return slot;
  }

  std::vector<Slot> slots_;
};

}  // namespace flo::detail::triangulation
