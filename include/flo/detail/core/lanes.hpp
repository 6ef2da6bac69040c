#pragma once

#include <cstring>

#include "flo/detail/core/portable.hpp"

namespace flo::detail {

/// The threads that share one item of `for_each_shared`. They are neighbours in a GPU's warp, and on the host
/// there is one.
struct Lanes {
  int rank = 0;
  /// A power of two.
  int size = 1;

  /// Calls visit(k) for this lane's share of the numbers from `begin` up to `end`.
  template <class Visit>
  FLO_HD void share(Index begin, Index end, const Visit& visit) const {
    for (Index k = begin + rank; k < end; k += size) visit(k);
  }

  /// Adds up the lanes' totals, which consist of doubles. All must call it, and it returns true for the one
  /// that is to store the sum.
  template <class T>
  FLO_HD bool add_up([[maybe_unused]] T& total) const {
#ifdef __CUDA_ARCH__
    static_assert(sizeof(T) % sizeof(double) == 0);
    const unsigned mask = (0xffffffffU >> (32 - size)) << (threadIdx.x % 32 - rank);
    double parts[sizeof(T) / sizeof(double)];
    memcpy(parts, &total, sizeof(T));
    for (int step = size / 2; step > 0; step /= 2) {
#pragma unroll
      for (double& part : parts) part += __shfl_xor_sync(mask, part, step);
    }
    memcpy(&total, parts, sizeof(T));
#endif
    return rank == 0;
  }
};

}  // namespace flo::detail
