#include <map>
#include <mutex>
#include <string>

#include "flo/device/cuda_error.cuh"
#include "flo/device/current_device.cuh"
#include "gpus.hpp"

namespace flo::detail {
namespace {

class CudaMemory : public MemorySource {
 public:
  explicit CudaMemory(int device) : device_(device) {}

  /// CUDA has one error for a lack of either memory.
  std::byte* allocate(Space space, std::size_t bytes) override {
    const CurrentDevice current(device_);
    void* data = nullptr;
    const cudaError_t error =
        space == Space::pinned ? cudaMallocHost(&data, bytes) : cudaMalloc(&data, bytes);
    if (error == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      return nullptr;
    }
    check_cuda(error, "allocating memory");
    return static_cast<std::byte*>(data);
  }

  void release(const Chunk& chunk) noexcept override {
    clean_up_on(device_, [&] {
      return chunk.space == Space::pinned ? cudaFreeHost(chunk.data) : cudaFree(chunk.data);
    });
  }

  [[nodiscard]] std::size_t free_bytes() const override {
    const CurrentDevice current(device_);
    std::size_t free = 0;
    std::size_t total = 0;
    check_cuda(cudaMemGetInfo(&free, &total), "asking for the free memory");
    return free;
  }

  [[nodiscard]] std::string name() const override { return "cuda:" + std::to_string(device_); }

 private:
  int device_;
};

std::mutex caches_mutex;

std::map<int, std::shared_ptr<MemoryCache>>& caches() {
  static std::map<int, std::shared_ptr<MemoryCache>> by_device;
  return by_device;
}

}  // namespace

std::unique_ptr<MemorySource> gpu_memory(int index) { return std::make_unique<CudaMemory>(index); }

std::shared_ptr<MemoryCache> gpu_cache(int index) {
  const std::lock_guard lock(caches_mutex);
  std::shared_ptr<MemoryCache>& cache = caches()[index];
  if (!cache) cache = std::make_shared<MemoryCache>(gpu_memory(index));
  return cache;
}

void release_gpu_caches() {
  const std::lock_guard lock(caches_mutex);
  for (const auto& entry : caches()) {
    if (entry.second) entry.second->release_all();
  }
}

}  // namespace flo::detail
