#pragma once

#include <cmath>
#include <cstddef>
#include <string>

#include "flo/detail/geometry/vec3.hpp"
#include "flo/types/errors.hpp"
#include "flo/types/target.hpp"

namespace flo::detail {

/// `naming` leads up to the vertex in the message, as in "the pins name".
inline void check_vertex(Index vertex, std::size_t count, const std::string& naming) {
  if (vertex >= 0 && static_cast<std::size_t>(vertex) < count) return;
  throw InputError(naming + " vertex " + std::to_string(vertex) + ", but the vertices are numbered 0 to " +
                   std::to_string(count - 1));
}

inline Vec3 checked_place(const Target& target, std::size_t count, const std::string& list) {
  check_vertex(target.vertex, count, "the " + list + " name");
  const Vec3 place{target.position[0], target.position[1], target.position[2]};
  if (!std::isfinite(place.x) || !std::isfinite(place.y) || !std::isfinite(place.z))
    throw InputError("the target of vertex " + std::to_string(target.vertex) + " is not finite");
  return place;
}

}  // namespace flo::detail
