#pragma once

#include <cstdint>

#include "flo/detail/core/array.hpp"
#include "flo/detail/core/atomics.hpp"

namespace flo::detail {

/// Sorts one thread's range: by insertion when it is short, and as a heap when a hub vertex makes it long.
template <class Less>
FLO_HD void sort_range(Index* items, Index count, Less less) {
  if (count <= 48) {
    for (Index k = 1; k < count; ++k) {
      const Index item = items[k];
      Index hole = k;
      for (; hole > 0 && less(item, items[hole - 1]); --hole) items[hole] = items[hole - 1];
      items[hole] = item;
    }
    return;
  }
  const auto sift_down = [&](Index item, Index hole, Index end) {
    for (Index child = 2 * hole + 1; child < end; hole = child, child = 2 * hole + 1) {
      if (child + 1 < end && less(items[child], items[child + 1])) ++child;
      if (!less(item, items[child])) break;
      items[hole] = items[child];
    }
    items[hole] = item;
  };
  for (Index k = count / 2; k-- > 0;) sift_down(items[k], k, count);
  for (Index end = count - 1; end > 0; --end) {
    const Index item = items[end];
    items[end] = items[0];
    sift_down(item, 0, end);
  }
}

/// Items grouped by a key: bucket b holds items[offsets[b]..offsets[b+1]).
struct Buckets {
  Array<Index> offsets;
  Array<Index> items;
};

struct Ascending {
  FLO_HD bool operator()(Index a, Index b) const { return a < b; }
};

/// Groups the items 0..count by key(item), leaving out those whose key is `none`. `less` is a total order,
/// so the result does not depend on the order in which threads arrive.
template <class Backend, class Key, class Less = Ascending>
Buckets group_by(Backend& backend, Index count, Index bucket_count, Key key, Less less = {}) {
  Buckets buckets{zeros<Index>(backend, bucket_count + 1), {}};
  Index* offsets = buckets.offsets.data();
  const Array<Index> arrival(backend, count);
  Index* rank = arrival.data();
  backend.for_each(count, [=] FLO_KERNEL(Index item) {
    const Index bucket = key(item);
    if (bucket != none) rank[item] = atomic_increment(offsets + bucket);
  });
  buckets.items = Array<Index>(backend, backend.counts_to_offsets(offsets, bucket_count));
  Index* items = buckets.items.data();
  backend.for_each(count, [=] FLO_KERNEL(Index item) {
    const Index bucket = key(item);
    if (bucket != none) items[offsets[bucket] + rank[item]] = item;
  });
  backend.for_each(bucket_count, [=] FLO_KERNEL(Index bucket) {
    sort_range(items + offsets[bucket], offsets[bucket + 1] - offsets[bucket], less);
  });
  return buckets;
}

/// starts[b] = the first place in the sorted keys that is not under b, for each b up to `bucket_count`.
template <class Backend>
void find_starts(Backend& backend, const Array<std::uint64_t>& keys, Index bucket_count, Index* starts) {
  const std::uint64_t* sorted = keys.data();
  const auto count = static_cast<Index>(keys.size());
  backend.for_each(count + 1, [=] FLO_KERNEL(Index k) {
    const Index first = k == 0 ? 0 : static_cast<Index>(sorted[k - 1]) + 1;
    const Index last = k == count ? bucket_count : static_cast<Index>(sorted[k]);
    for (Index bucket = first; bucket <= last; ++bucket) starts[bucket] = k;
  });
}

/// The numbers under `count` for which is_chosen(i), in order.
template <class Backend, class IsChosen>
Array<Index> those_where(Backend& backend, Index count, IsChosen is_chosen) {
  const Array<Index> ranks(backend, count + 1);
  Index* rank = ranks.data();
  backend.for_each(count, [=] FLO_KERNEL(Index i) { rank[i] = is_chosen(i) ? 1 : 0; });
  Array<Index> result(backend, backend.counts_to_offsets(rank, count));
  Index* chosen = result.data();
  backend.for_each(result.empty() ? 0 : count, [=] FLO_KERNEL(Index i) {
    if (rank[i + 1] > rank[i]) chosen[rank[i]] = i;
  });
  return result;
}

}  // namespace flo::detail
