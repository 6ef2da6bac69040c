#pragma once

#include "flo/detail/core/atomics.hpp"

namespace flo::detail {

/// Lock-free union-find. A parent is always lower than its child, so the roots do not depend on timing.
struct Forest {
  Index* parent;

  [[nodiscard]] FLO_HD Index root(Index i) const {
    for (Index up = atomic_load(parent + i); up != i;) {
      const Index above = atomic_load(parent + up);
      if (above != up) atomic_store(parent + i, above);
      i = up;
      up = above;
    }
    return i;
  }

  FLO_HD void unite(Index a, Index b) const {
    for (a = root(a), b = root(b); a != b; a = root(a), b = root(b)) {
      const Index high = greater(a, b);
      if (compare_and_swap(parent + high, high, lesser(a, b)) == high) return;
    }
  }
};

}  // namespace flo::detail
