#pragma once

#include <cub/block/block_reduce.cuh>

#include "flo/detail/core/reductions.hpp"

namespace flo::detail {

/// Each item gets 2^log neighbouring threads, of which only the first works.
template <class Body>
__global__ void __launch_bounds__(256) for_each_kernel(Index count, int log, Body body) {
  const Index thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread >> log < count && (thread & ((1 << log) - 1)) == 0) body(thread >> log);
}

/// Here they all do.
template <class Body>
__global__ void __launch_bounds__(256) for_each_shared_kernel(Index count, int log, Body body) {
  const Index thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread >> log < count) body(thread >> log, Lanes{thread & ((1 << log) - 1), 1 << log});
}

inline constexpr int reduce_threads = 256;

/// Combines term(i) for every `stride`-th i from `first`. The total must not start as a copy of `identity`:
/// for a large T, nvcc 13.0 then reads `identity` in its place in every round, and keeps only the last term.
template <class T, class Term, class Combine>
__device__ T combine_strided(Index first, Index stride, Index count, const T& identity, Term term,
                             Combine combine) {
  if (first >= count) return identity;
  T total = term(first);
  for (Index i = first + stride; i < count; i += stride) total = combine(total, term(i));
  return total;
}

/// Block (task, piece) reduces its share, and the last of a task's blocks to finish combines the shares in
/// their order, so the result repeats exactly. Unlike Thrust's reduction it leaves the result on the device.
template <class T, class Term, class Combine>
__global__ void __launch_bounds__(reduce_threads)
    reduce_kernel(Index count, const Index* starts, T identity, Term term, Combine combine, T* partials,
                  unsigned* arrivals, T* totals) {
  using BlockReduce = cub::BlockReduce<T, reduce_threads>;
  __shared__ typename BlockReduce::TempStorage storage;
  __shared__ bool is_last;
  const Index task = blockIdx.x;
  const Index pieces = gridDim.y;

  const Span span = span_of_task(starts, task, count);
  T total = combine_strided(
      span.begin + blockIdx.y * reduce_threads + threadIdx.x, pieces * reduce_threads, span.end, identity,
      [&](Index i) { return term(task, i); }, combine);
  total = BlockReduce(storage).Reduce(total, combine);
  if (pieces > 1) {
    if (threadIdx.x == 0) {
      partials[task * pieces + blockIdx.y] = total;
      __threadfence();
      is_last = atomicInc(arrivals + task, pieces - 1) == pieces - 1;  // wraps to 0 for the next launch
      __threadfence();
    }
    __syncthreads();
    if (!is_last) return;
    total = combine_strided(
        threadIdx.x, reduce_threads, pieces, identity,
        [&](Index piece) { return partials[task * pieces + piece]; }, combine);
    total = BlockReduce(storage).Reduce(total, combine);
  }
  if (threadIdx.x == 0) totals[task] = total;
}

}  // namespace flo::detail
