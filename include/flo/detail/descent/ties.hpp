// The copies of a vertex on a wall that components share. A descent moves them as one.
#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "flo/detail/surface/holding.hpp"

namespace flo::detail {

struct TieView {
  Index count;
  const Index* offsets;
  const Index* vertices;

  /// Gives the copies of one vertex their mean. If one of them is held, they get its value.
  template <class T>
  FLO_HD void level(Index tie, const std::uint8_t* held, T* values) const {
    const Span own{offsets[tie], offsets[tie + 1]};
    T mean = values[vertices[own.begin]];
    for (Index k = own.begin + 1; k < own.end; ++k)
      mean = mean + (1.0F / static_cast<float>(k - own.begin + 1)) * (values[vertices[k]] - mean);
    for (Index k = own.begin; k < own.end; ++k)
      mean = is_held(held, vertices[k]) ? values[vertices[k]] : mean;
    for (Index k = own.begin; k < own.end; ++k) values[vertices[k]] = mean;
  }
};

struct Ties {
  Buckets copies;
  /// Marks the vertices that have any. It is empty without walls.
  Array<std::uint8_t> marks;
  /// Each copy but the first, with the first.
  std::vector<std::pair<Index, Index>> pairs;

  [[nodiscard]] TieView view() const {
    return {pairs.empty() ? 0 : static_cast<Index>(copies.offsets.size()) - 1, copies.offsets.data(),
            copies.items.data()};
  }
};

/// `leaders` are LoadedMesh's, and may be null.
template <class Backend>
Ties ties_on(Backend& backend, const Surface& surface, const std::vector<Index>* leaders) {
  if (leaders == nullptr || leaders->empty()) return {};
  std::map<Index, std::vector<Index>> by_leader;
  std::vector<std::uint8_t> marks;
  for (const Index source : downloaded(backend, surface.source_vertices)) {
    if ((*leaders)[source] != none) by_leader[(*leaders)[source]].push_back(static_cast<Index>(marks.size()));
    marks.push_back((*leaders)[source] != none ? 1 : 0);
  }
  if (by_leader.empty()) return {};
  Ties ties;
  std::vector<Index> offsets{0};
  std::vector<Index> vertices;
  for (const auto& [leader, copies] : by_leader) {
    vertices.insert(vertices.end(), copies.begin(), copies.end());
    offsets.push_back(static_cast<Index>(vertices.size()));
    for (std::size_t k = 1; k < copies.size(); ++k) ties.pairs.emplace_back(copies[0], copies[k]);
  }
  ties.copies = {uploaded(backend, offsets), uploaded(backend, vertices)};
  ties.marks = uploaded(backend, marks);
  return ties;
}

template <class Backend>
void level_ties(Backend& backend, const TieView ties, const std::uint8_t* held, Vec3* x) {
  backend.for_each(ties.count, [=] FLO_KERNEL(Index tie) { ties.level(tie, held, x); });
}

}  // namespace flo::detail
