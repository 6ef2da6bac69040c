#pragma once

#include <cmath>
#include <cstdint>
#include <string>

#include "flo/detail/core/portable.hpp"
#include "flo/types/errors.hpp"

namespace flo::detail {

/// Of the input, in the working frame.
struct Component {
  double area;
  /// These two are 0 unless it is closed.
  double volume;
  std::int64_t genus;
  bool is_closed;
  /// One of its vertices, by the caller's numbers.
  Index vertex;
};

inline double sphere_volume(double area) { return area * std::sqrt(area) / (6 * std::sqrt(pi)); }

inline void require_closed(const Component& component) {
  if (component.is_closed) return;
  throw InputError("a volume needs a closed surface, but the component with vertex " +
                   std::to_string(component.vertex) + " has a boundary or a non-manifold edge");
}

}  // namespace flo::detail
