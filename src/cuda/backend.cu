#include <thrust/system/cuda/execution_policy.h>
#include <thrust/system_error.h>

#include <cstring>

#include "flo/device/algorithms.hpp"
#include "flo/device/cuda_backend.cuh"
#include "flo/host/threads.hpp"
#include "gpus.hpp"
#include "relay.cuh"

namespace flo::detail {
namespace {

/// Runs algorithm(policy) on the stream, with storage from the arena and flo's own errors.
template <class Algorithm>
auto with_thrust(Arena& arena, cudaStream_t stream, Algorithm algorithm) {
  ArenaAllocator allocator(arena);
  try {
    return algorithm(thrust::cuda::par(allocator).on(stream));
  } catch (const thrust::system_error& error) {
    throw DeviceError(std::string("CUDA failed: ") + error.what());
  }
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
  team_partials_ = Array<double>(*this, 2 * multiprocessors_);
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
  const bool is_small = bytes <= read_back_bytes;
  check_cuda(
      cudaMemcpyAsync(is_small ? read_back_.get() : to, from, bytes, cudaMemcpyDeviceToHost, stream_.get()),
      "copying from the device");
  wait();
  if (is_small) std::memcpy(to, read_back_.get(), bytes);
}

void CudaBackend::clear(void* data, std::size_t bytes) {
  if (bytes > 0) check_cuda(cudaMemsetAsync(data, 0, bytes, stream_.get()), "clearing memory");
}

void CudaBackend::wait() { check_cuda(cudaStreamSynchronize(stream_.get()), "running kernels"); }

Index CudaBackend::counts_to_offsets(Index* values, Index count) {
  return with_thrust(arena_, stream_.get(), [&](const auto& policy) {
    return thrust_counts_to_offsets(policy, *this, values, count);
  });
}

void CudaBackend::sort_by_key(Array<std::uint64_t>& keys, Array<Index>& values, int /*bits*/) {
  with_thrust(arena_, stream_.get(), [&](const auto& policy) { thrust_sort_by_key(policy, keys, values); });
}

}  // namespace flo::detail
