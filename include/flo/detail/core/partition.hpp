#pragma once

// Many small components can be solved as one surface, a crowd, in which each is a part with scalars of its
// own. Any other surface has one part.

#include <vector>

#include "flo/detail/core/reductions.hpp"

namespace flo::detail {

/// Each part's vertices and faces are consecutive. The pointers are null if there is one part.
struct Partition {
  Index count = 1;
  const Index* of_vertex = nullptr;
  const Index* vertex_starts = nullptr;
  const Index* face_starts = nullptr;

  [[nodiscard]] FLO_HD Index of(Index vertex) const { return of_vertex == nullptr ? 0 : of_vertex[vertex]; }
};

/// The last of `count` ascending starts that is not above i.
template <class T>
FLO_HD Index span_holding(const T* starts, Index count, T i) {
  Index low = 0;
  while (count - low > 1) {
    const Index middle = low + (count - low) / 2;
    (starts[middle] <= i ? low : count) = middle;
  }
  return low;
}

/// A number at each vertex, which depends at most on its part.
struct PartValue {
  double common;
  const double* of_parts = nullptr;
  const Index* part_of = nullptr;

  FLO_HD PartValue(double value) : common(value) {}  // NOLINT(google-explicit-constructor): any number is one
  FLO_HD double operator()(Index vertex) const {
    return of_parts == nullptr ? common : of_parts[part_of[vertex]];
  }
};

/// Owns what a PartValue points to.
class PerPart {
 public:
  template <class Backend>
  PerPart(Backend& backend, const Partition& parts, const std::vector<double>& values)
      : value_(values.front()) {
    if (parts.count == 1) return;
    values_ = uploaded(backend, values);
    value_.of_parts = values_.data();
    value_.part_of = parts.of_vertex;
  }

  [[nodiscard]] PartValue view() const { return value_; }

 private:
  Array<double> values_;
  PartValue value_;
};

}  // namespace flo::detail
