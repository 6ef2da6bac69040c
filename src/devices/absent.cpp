#include "gpus.hpp"

#ifndef FLO_WITH_CUDA

namespace flo::detail {

std::string gpu_obstacle(int /*index*/) {
  return "this build of flo has no CUDA; build it again with nvcc on PATH";
}
std::string start_gpu(int index) { return gpu_obstacle(index); }
std::vector<DeviceInfo> describe_gpus() { return {{"cuda", "", 0, false, start_gpu(0)}}; }
std::vector<GpuTraits> traits_of_gpus() { return {}; }
bool is_cuda_started() { return false; }
std::unique_ptr<MemorySource> gpu_memory(int index) { throw DeviceError(start_gpu(index)); }
void release_gpu_caches() {}

namespace on_gpu {
void while_current(int index, const std::function<void()>& /*work*/) { throw DeviceError(start_gpu(index)); }
void wait_for(int index, void* /*stream*/) { throw DeviceError(start_gpu(index)); }
std::shared_ptr<void> allocate(int index, std::size_t /*bytes*/) { throw DeviceError(start_gpu(index)); }
std::ptrdiff_t convert(const interop::AnyView& /*array*/, double* /*packed*/) {
  throw DeviceError(start_gpu(0));
}
std::ptrdiff_t convert(const interop::AnyView& /*array*/, Index* /*packed*/) {
  throw DeviceError(start_gpu(0));
}
void download(void* /*to*/, const void* /*from*/, std::size_t /*bytes*/, int index) {
  throw DeviceError(start_gpu(index));
}
}  // namespace on_gpu

}  // namespace flo::detail

#endif
