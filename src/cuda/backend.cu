#include <thrust/system/cuda/execution_policy.h>
#include <thrust/system_error.h>

#include <cstring>
#include <cub/block/block_scan.cuh>
#include <cub/device/device_radix_sort.cuh>

#include "flo/device/algorithms.hpp"
#include "flo/device/cuda_backend.cuh"
#include "flo/host/threads.hpp"
#include "gpus.hpp"
#include "relay.cuh"

namespace flo::detail {
namespace {

/// Small results are stored straight into pinned memory, which is sooner done than a copy.
__global__ void read_back_kernel(const std::byte* from, std::size_t bytes, std::byte* pinned) {
  for (std::size_t k = threadIdx.x; k < bytes; k += blockDim.x) pinned[k] = from[k];
}

constexpr int scan_threads = 1024;
constexpr Index most_for_one_block = 24 * scan_threads;

/// One launch, where Thrust's scan and its total take four.
__global__ void __launch_bounds__(scan_threads) short_scan_kernel(Index* values, Index count, Index* total) {
  using BlockScan = cub::BlockScan<Index, scan_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ BlockScan::TempStorage storage;
  const Index run = count / scan_threads + 1;
  const Index first = min(static_cast<Index>(threadIdx.x) * run, count);
  const Index last = min(first + run, count);
  Index offset = 0;
  for (Index i = first; i < last; ++i) offset += values[i];
  BlockScan(storage).ExclusiveSum(offset, offset);
  for (Index i = first; i < last; ++i) {
    const Index size = values[i];
    values[i] = offset;
    offset += size;
  }
  if (threadIdx.x == scan_threads - 1) values[count] = *total = offset;
}

}  // namespace

CudaBackend::CudaBackend(const Placement& placement)
    : device_(placement.cuda_device),
      threads_(available_threads(placement.threads)),
      arena_(placement.cache ? placement.cache : gpu_cache(device_), placement),
      stream_(static_cast<cudaStream_t>(placement.cuda_stream), [](cudaStream_t /*callers*/) {}) {
  const CurrentDevice current(device_);
  check_cuda(cudaDeviceGetAttribute(&multiprocessors_, cudaDevAttrMultiProcessorCount, device_),
             "asking about the device");
  if (!stream_) {
    // A blocking stream, so that it waits for what the caller has put on the default stream.
    cudaStream_t stream = nullptr;
    check_cuda(cudaStreamCreate(&stream), "creating a stream");
    stream_.reset(stream, [device = device_](cudaStream_t own) {
      clean_up_on(device, [&] { return cudaStreamDestroy(own); });
    });
  }
  MemoryCache* cache = &arena_.cache();
  const Chunk pinned = cache->take(Space::pinned, read_back_bytes, read_back_bytes);
  read_back_.reset(pinned.data, [cache, pinned](std::byte*) { cache->give_back(pinned); });
  arrivals_ = Array<unsigned>(*this, 4 * multiprocessors_);
  barriers_ = Array<TeamBarrier>(*this, multiprocessors_);
  team_partials_ = Array<double>(*this, 2 * most_team_sums * multiprocessors_);
  clear(arrivals_.data(), arrivals_.size() * sizeof(unsigned));
  clear(barriers_.data(), barriers_.size() * sizeof(TeamBarrier));
}

// The arena's memory must not pass to another job while kernels still use it.
CudaBackend::~CudaBackend() {
  clean_up_on(device_, [&] { return cudaStreamSynchronize(stream_.get()); });
}

void CudaBackend::copy(void* to, const void* from, std::size_t bytes) {
  if (bytes > 0)
    check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_.get()), "copying to the device");
}

// CUDA may go on reading the source after the call has returned, even from pageable memory.
void CudaBackend::upload(void* to, const void* from, std::size_t bytes) {
  if (Relay::is_worthwhile(from, bytes, threads_)) {
    return Relay(arena_.cache(), stream_.get(), threads_)
        .upload(static_cast<std::byte*>(to), static_cast<const std::byte*>(from), bytes);
  }
  copy(to, from, bytes);
  if (bytes > 0) wait();
}

void CudaBackend::download(void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  if (Relay::is_worthwhile(to, bytes, threads_)) {
    return Relay(arena_.cache(), stream_.get(), threads_)
        .download(static_cast<std::byte*>(to), static_cast<const std::byte*>(from), bytes);
  }
  if (bytes > read_back_bytes) {
    check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream_.get()),
               "copying from the device");
    return wait();
  }
  read_back_kernel<<<1, 256, 0, stream_.get()>>>(static_cast<const std::byte*>(from), bytes,
                                                 read_back_.get());
  check_cuda(cudaGetLastError(), "copying from the device");
  wait();
  std::memcpy(to, read_back_.get(), bytes);
}

void CudaBackend::clear(void* data, std::size_t bytes) {
  if (bytes > 0) check_cuda(cudaMemsetAsync(data, 0, bytes, stream_.get()), "clearing memory");
}

void CudaBackend::wait() { check_cuda(cudaStreamSynchronize(stream_.get()), "running kernels"); }

Index CudaBackend::counts_to_offsets(Index* values, Index count) {
  if (count <= most_for_one_block) {
    auto* total = reinterpret_cast<Index*>(read_back_.get());
    short_scan_kernel<<<1, scan_threads, 0, stream_.get()>>>(values, count, total);
    check_cuda(cudaGetLastError(), "launching a scan");
    wait();
    return *total;
  }
  ArenaAllocator allocator(arena_);
  try {
    return thrust_counts_to_offsets(thrust::cuda::par_nosync(allocator).on(stream_.get()), *this, values,
                                    count);
  } catch (const thrust::system_error& error) {
    throw DeviceError(std::string("CUDA failed: ") + error.what());
  }
}

// Thrust's sort would make a pass for every byte of the keys.
void CudaBackend::sort_by_key(Array<std::uint64_t>& keys, Array<Index>& values, int bits) {
  Array<std::uint64_t> spare_keys(*this, keys.size());
  Array<Index> spare_values(*this, keys.size());
  cub::DoubleBuffer<std::uint64_t> both_keys(keys.data(), spare_keys.data());
  cub::DoubleBuffer<Index> both_values(values.data(), spare_values.data());
  std::size_t bytes = 0;
  const auto sort = [&](void* storage) {
    check_cuda(cub::DeviceRadixSort::SortPairs(storage, bytes, both_keys, both_values,
                                               static_cast<Index>(keys.size()), 0, std::clamp(bits, 1, 64),
                                               stream_.get()),
               "sorting");
  };
  sort(nullptr);
  sort(Array<std::byte>(*this, bytes + 1).data());
  // Keeping the spare arrays instead would leave gaps in the arena.
  if (both_keys.Current() != keys.data())
    copy(keys.data(), spare_keys.data(), keys.size() * sizeof(std::uint64_t));
  if (both_values.Current() != values.data())
    copy(values.data(), spare_values.data(), keys.size() * sizeof(Index));
}

}  // namespace flo::detail
