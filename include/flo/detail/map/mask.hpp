#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "flo/detail/mesh/places.hpp"

namespace flo::detail {

/// Says for each of the caller's vertices whether it counts. If it is empty, all do.
using Mask = std::vector<std::uint8_t>;

inline Mask mask_of(std::size_t vertex_count, const std::optional<std::vector<Index>>& vertices) {
  if (!vertices) return {};
  if (vertices->empty()) throw InputError("the mask names no vertex");
  Mask mask(vertex_count);
  for (const Index vertex : *vertices) {
    check_vertex(vertex, mask.size(), "the mask names");
    mask[vertex] = 1;
  }
  return mask;
}

}  // namespace flo::detail
