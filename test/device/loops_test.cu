// The GPU lays its loops, scans and sorts out by their size, so each is tried on both sides of every change.

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "flo/device/cuda_backend.cuh"
#include "support/back_ends.hpp"

namespace flo::test::loops {

using detail::Array;
using LoopsOnCuda = OnBackEnd<Cuda>;

const std::vector<Index> counts{0, 1, 33, 1023, 1024, 2113, 9001, 24'576, 24'577, 70'001, 200'003, 600'001};

struct AddNumber {
  Index* values;
  __device__ void operator()(Index i) const { atomicAdd(values + i, i % 7); }
};

/// Adds up the numbers under i % 100. Items leave early, as some of a real loop do.
struct AddTriangularNumber {
  Index* values;
  __device__ void operator()(Index i, detail::Lanes lanes) const {
    if (i % 100 == 1) return;
    double total = 0;
    lanes.share(0, i % 100, [&](Index k) { total += k; });
    if (lanes.add_up(total)) atomicAdd(values + i, static_cast<Index>(total));
  }
};

TEST_F(LoopsOnCuda, VisitEachItemOnceAndScanThem) {
  detail::CudaBackend backend({});
  for (const Index count : counts) {
    const Array<Index> values = detail::zeros<Index>(backend, count + 1);
    backend.for_each(count, AddNumber{values.data()});
    backend.for_each_shared(count, AddTriangularNumber{values.data()});
    std::vector<Index> expected{0};
    for (Index i = 0; i < count; ++i)
      expected.push_back(expected.back() + i % 7 + i % 100 * (i % 100 - 1) / 2);
    EXPECT_EQ(backend.counts_to_offsets(values.data(), count), expected.back());
    EXPECT_TRUE(detail::downloaded(backend, values) == expected) << count;
  }
}

TEST_F(LoopsOnCuda, SortStablyByAnyNumberOfBits) {
  detail::CudaBackend backend({});
  for (const Index count : counts) {
    for (const int bits : {1, 6, 9, 33, 59}) {
      std::vector<std::uint64_t> keys(count);
      for (Index i = 0; i < count; ++i) keys[i] = i * 0x9e3779b97f4a7c15U >> (64 - bits);
      std::vector<Index> order(count);
      std::iota(order.begin(), order.end(), 0);
      Array<std::uint64_t> own_keys = detail::uploaded(backend, keys);
      Array<Index> own_order = detail::uploaded(backend, order);
      backend.sort_by_key(own_keys, own_order, bits);
      std::stable_sort(order.begin(), order.end(), [&](Index a, Index b) { return keys[a] < keys[b]; });
      std::sort(keys.begin(), keys.end());
      EXPECT_TRUE(detail::downloaded(backend, own_order) == order) << count << ' ' << bits;
      EXPECT_TRUE(detail::downloaded(backend, own_keys) == keys) << count << ' ' << bits;
    }
  }
}

}  // namespace flo::test::loops
