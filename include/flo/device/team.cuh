#pragma once

// Blocks that run one program side by side, as HostTeam's threads do. A whole solve is one kernel, in which a
// barrier takes the place of each launch.

#include <algorithm>
#include <cuda/atomic>

#include "flo/detail/core/float4.hpp"
#include "flo/detail/core/reductions.hpp"
#include "flo/detail/solver/sparse.hpp"

namespace flo::detail {

inline constexpr int team_threads = 1024;

/// Latency bounds a small system: more blocks are no faster, and would keep other streams' solves waiting.
inline int team_blocks(Index rows) { return std::max((rows + 511) / 512, 1); }

struct alignas(128) TeamBarrier {
  unsigned arrivals;
};

struct TeamLaunch {
  Index tasks;
  int blocks_per_team;
  TeamBarrier* barriers;
  /// Two sets for each block: sums alternate between them, so that one barrier each is enough.
  double* partials;
};

class CudaTeam {
 public:
  __device__ CudaTeam(const TeamLaunch& launch, int slot)
      : arrivals_(&launch.barriers[slot].arrivals),
        partials_(launch.partials + 2 * most_team_sums * slot * launch.blocks_per_team),
        block_(blockIdx.x - slot * launch.blocks_per_team),
        blocks_(launch.blocks_per_team) {}

  [[nodiscard]] __device__ CudaTeam fitted(Index rows) const {
    CudaTeam team = *this;
    if (is_too_wide_for(rows)) team.blocks_ = 1;
    return team;
  }
  [[nodiscard]] __device__ bool is_too_wide_for(Index rows) const { return rows <= 200; }

  /// A GPU's solves are too short to need it.
  [[nodiscard]] __device__ static bool is_interrupted() { return false; }

  __device__ void join() const {
    __syncthreads();
    if (blocks_ == 1) return;
    if (threadIdx.x == 0) {
      // The arrivals of one round add up to 2^31, so the top bit flips when all have come, and needs no
      // reset.
      const cuda::atomic_ref<unsigned, cuda::thread_scope_device> arrivals(*arrivals_);
      const unsigned share = block_ == 0 ? 0x80000000U - (blocks_ - 1) : 1;
      const unsigned before = arrivals.fetch_add(share, cuda::memory_order_release);
      while (((before ^ arrivals.load(cuda::memory_order_acquire)) & 0x80000000U) == 0) {
      }
    }
    __syncthreads();
  }

  template <class Body>
  __device__ void each(Index count, Body body) {
    if (is_idle()) return;
    for (Index i = thread(); i < count; i += threads()) body(i);
    join();
  }

  template <class Term, class Finish>
  __device__ void rows(const Rows& matrix, Term term, Finish finish) {
    if (is_idle()) return;
    visit_rows(matrix, term, finish);
    join();
  }

  /// A row gets as many neighbouring threads as are to spare, and at least four.
  template <class SpanOf, class Term, class Finish>
  __device__ void long_rows(Index count, SpanOf span_of, Term term, Finish finish) {
    if (is_idle()) return;
    int log = 2;
    while (log < 5 && count <= threads() >> (log + 1)) ++log;
    const int lanes = 1 << log;
    const int lane = threadIdx.x & (lanes - 1);
    // Warps take turns between the blocks, so that few rows still use every multiprocessor.
    const Index first = ((threadIdx.x / 32 * blocks_ + block_) * 32 + threadIdx.x % 32) >> log;
    const Index place_in_warp = (threadIdx.x & 31) >> log;
    for (Index i = first; i - place_in_warp < count; i += threads() >> log) {
      const Span span = i < count ? span_of(i) : Span{0, 0};
      decltype(term(i, i)) total{};
      for (Index k = span.begin + lane; k < span.end; k += lanes) total = total + term(i, k);
      for (int step = lanes / 2; step > 0; step /= 2) {
        for (double& part : total.item) part += __shfl_down_sync(whole_warp, part, step);
      }
      if (i < count && lane == 0) finish(i, total);
    }
    join();
  }

  template <class Term, class Finish>
  __device__ double sum_rows(const Rows& matrix, Term term, Finish finish) {
    double total = 0;
    visit_rows(matrix, term, [&](Index i, const Float4& row_total) { total += finish(i, row_total); });
    return sum_over_threads(total);
  }

  template <class Term>
  __device__ double sum(Index count, Term term) {
    double total = 0;
    for (Index i = thread(); i < count; i += threads()) total += term(i);
    return sum_over_threads(total);
  }

  /// After the warps' own sums, warp k finishes sum k.
  template <int Count, class Term>
  __device__ Sums<Count> sums(Index count, Term term) {
    static_assert(Count <= most_team_sums && team_threads == 32 * 32);
    __shared__ double of_warp[Count][32];
    __shared__ Sums<Count> of_team;
    const int lane = threadIdx.x % 32;
    const int warp = threadIdx.x / 32;
    Sums<Count> own{};
    for (Index i = thread(); i < count; i += threads()) own = own + term(i);
    const bool has_terms = thread() - lane < count;
#pragma unroll
    for (int k = 0; k < Count; ++k) {
      const double value = has_terms ? warp_sum(own[k]) : 0;
      if (lane == 0) of_warp[k][warp] = value;
    }
    __syncthreads();
    turn_ ^= 1;
    double* of_block = partials_ + (turn_ * most_team_sums + warp) * blocks_;
    if (warp < Count) {
      const double value = warp_sum(of_warp[warp][lane]);
      if (lane == 0) of_block[block_] = value;
    }
    join();
    if (warp < Count) {
      const double value = sum_over_blocks(of_block);
      if (lane == 0) of_team[warp] = value;
    }
    __syncthreads();
    return of_team;
  }

 private:
  static constexpr unsigned whole_warp = 0xffffffffU;
  /// Entries whose loads a thread has in flight together.
  static constexpr int batch = 2;

  [[nodiscard]] __device__ bool is_idle() const { return block_ >= blocks_; }
  [[nodiscard]] __device__ Index thread() const { return block_ * team_threads + threadIdx.x; }
  [[nodiscard]] __device__ Index threads() const { return blocks_ * team_threads; }

  /// Long rows are shared among neighbouring threads, and so are short ones while threads are to spare.
  [[nodiscard]] __device__ int log_lanes(const Rows& matrix) const {
    const float length = __fdividef(static_cast<float>(matrix.entries), static_cast<float>(matrix.count));
    int log = 0;
    while (log < 4 && length > (8 << log)) ++log;
    while (log < 4 && length > (2 << log) && matrix.count <= threads() >> (log + 1)) ++log;
    return log;
  }

  template <class Term, class Finish>
  __device__ void visit_rows(const Rows& matrix, Term term, Finish finish) const {
    const int log = log_lanes(matrix);
    const int lanes = 1 << log;
    const int lane = threadIdx.x & (lanes - 1);
    const Index place_in_warp = (threadIdx.x & 31) >> log;
    // A warp stays together for its shuffles.
    for (Index i = thread() >> log; i - place_in_warp < matrix.count; i += threads() >> log) {
      Float4 total = Float4::zero();
      if (i < matrix.count)
        total = partial_row(i, matrix.offsets[i] + lane, matrix.offsets[i + 1], lanes, term);
      for (int step = lanes / 2; step > 0; step /= 2) {
        total = total + Float4{__shfl_down_sync(whole_warp, total.x, step),
                               __shfl_down_sync(whole_warp, total.y, step),
                               __shfl_down_sync(whole_warp, total.z, step),
                               __shfl_down_sync(whole_warp, total.w, step)};
      }
      if (i < matrix.count && lane == 0) finish(i, total);
    }
  }

  /// Past the row's end it loads the last entry again and drops it, so that no branch holds back the loads.
  template <class Term>
  __device__ static Float4 partial_row(Index i, Index first, Index end, int stride, Term term) {
    Float4 total = Float4::zero();
#pragma unroll 1
    for (Index k = first; k < end; k += batch * stride) {
#pragma unroll
      for (int b = 0; b < batch; ++b) {
        const Index entry = k + b * stride;
        total = total + (entry < end ? 1.0F : 0.0F) * term(i, min(entry, end - 1));
      }
    }
    return total;
  }

  __device__ static double warp_sum(double value) {
    for (int step = 16; step > 0; step /= 2) value += __shfl_xor_sync(whole_warp, value, step);
    return value;
  }

  __device__ double sum_over_blocks(const double* of_block) const {
    double value = 0;
    for (int block = threadIdx.x % 32; block < blocks_; block += 32) value += of_block[block];
    return warp_sum(value);
  }

  /// Every thread gets the same bits, so all take the same branches.
  __device__ double sum_over_threads(double value) {
    constexpr int warps = team_threads / 32;
    __shared__ double of_warp[2][warps];
    const int lane = threadIdx.x % 32;
    turn_ ^= 1;
    value = warp_sum(value);
    if (lane == 0) of_warp[turn_][threadIdx.x / 32] = value;
    __syncthreads();
    if (blocks_ == 1) return warp_sum(lane < warps ? of_warp[turn_][lane] : 0);
    double* of_block = partials_ + turn_ * most_team_sums * blocks_;
    if (threadIdx.x < 32) {
      value = warp_sum(lane < warps ? of_warp[turn_][lane] : 0);
      if (lane == 0) of_block[block_] = value;
    }
    join();
    return sum_over_blocks(of_block);
  }

  unsigned* arrivals_;
  double* partials_;
  int block_;
  int blocks_;
  int turn_ = 0;
};

// Spares each thread a copy of the program, which is indexed by level.
#if CUDART_VERSION >= 11070 && (!defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700)
#define FLO_GRID_CONSTANT __grid_constant__
#else
#define FLO_GRID_CONSTANT
#endif

template <class Program>
__global__ void __launch_bounds__(team_threads, 1)
    team_kernel(const FLO_GRID_CONSTANT Program program, const TeamLaunch launch) {
  const int slot = blockIdx.x / launch.blocks_per_team;
  CudaTeam team(launch, slot);
  for (Index task = slot; task < launch.tasks; task += gridDim.x / launch.blocks_per_team)
    program(team, task, slot);
}

}  // namespace flo::detail
