#pragma once

// What the rest of the library asks of CUDA. Defined in cuda/, or without CUDA in devices/absent.cpp.

#include <cstddef>
#include <functional>
#include <future>
#include <memory>
#include <string>
#include <vector>

#include "devices/estimates.hpp"
#include "flo/detail/core/memory_cache.hpp"
#include "flo/interop.hpp"
#include "flo/types/device_info.hpp"
#include "flo/types/options.hpp"

namespace flo::detail {

/// Each GPU, or one unusable entry with the reason why there is none.
std::vector<DeviceInfo> describe_gpus();

/// Of those that can be used.
std::vector<GpuTraits> traits_of_gpus();

/// Why that GPU cannot be used, or nothing. Like `describe_gpus`, it takes none of any GPU's memory.
std::string gpu_obstacle(int index);

/// The same, after starting CUDA on that GPU.
std::string start_gpu(int index);

inline void refuse_gpu(int index, const std::string& obstacle) {
  if (!obstacle.empty())
    throw DeviceError("device cuda:" + std::to_string(index) + " is not available: " + obstacle);
}

/// Starts CUDA on another thread, if a job on about that many triangles is going to use it. The future waits
/// for that as it ends.
std::future<void> start_gpu_early(const Options& options, double triangles);

/// Whether `start_gpu` has succeeded before, so that its cost is paid.
bool is_cuda_started();

std::unique_ptr<MemorySource> gpu_memory(int index);
std::shared_ptr<MemoryCache> gpu_cache(int index);
void release_gpu_caches();

/// The GPU's side of flo/interop.hpp.
namespace on_gpu {
void while_current(int index, const std::function<void()>& work);
void wait_for(int index, void* stream);
std::shared_ptr<void> allocate(int index, std::size_t bytes);
std::ptrdiff_t convert(const interop::AnyView& array, double* packed);
std::ptrdiff_t convert(const interop::AnyView& array, Index* packed);
void download(void* to, const void* from, std::size_t bytes, int index);
}  // namespace on_gpu

}  // namespace flo::detail
