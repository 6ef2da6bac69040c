#include <algorithm>

#include "any_view.hpp"
#include "flo/device/cuda_error.cuh"
#include "flo/device/current_device.cuh"
#include "gpus.hpp"

namespace flo::detail::on_gpu {
namespace {

using interop::AnyView;
using Place = unsigned long long;

template <class T>
__global__ void convert_all(AnyView array, T* packed, Place* first_bad) {
  const std::ptrdiff_t element = static_cast<std::ptrdiff_t>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (element < size_of(array) && !convert_element(array, element, packed)) {
    atomicMin(first_bad, static_cast<Place>(element));
  }
}

template <class T>
std::ptrdiff_t launch_conversion(const AnyView& array, T* packed) {
  if (size_of(array) == 0) return 0;
  constexpr unsigned threads = 256;
  const auto blocks = static_cast<unsigned>((size_of(array) + threads - 1) / threads);
  const CurrentDevice current(array.cuda_device);
  const auto first_bad = std::static_pointer_cast<Place>(allocate(array.cuda_device, sizeof(Place)));
  check_cuda(cudaMemsetAsync(first_bad.get(), 0xff, sizeof(Place), cudaStreamLegacy), "clearing memory");
  convert_all<<<blocks, threads, 0, cudaStreamLegacy>>>(array, packed, first_bad.get());
  check_cuda(cudaGetLastError(), "converting an array");
  Place found = 0;
  download(&found, first_bad.get(), sizeof found, array.cuda_device);
  return static_cast<std::ptrdiff_t>(std::min(found, static_cast<Place>(size_of(array))));
}

}  // namespace

void while_current(int index, const std::function<void()>& work) {
  const CurrentDevice current(index);
  work();
  check_cuda(cudaStreamSynchronize(cudaStreamLegacy), "waiting for an array");
}

void wait_for(int index, void* stream) {
  const CurrentDevice current(index);
  check_cuda(cudaStreamSynchronize(static_cast<cudaStream_t>(stream)), "waiting for a stream");
}

// Not from flo's cache: cudaFree waits for whatever streams the last owner used.
std::shared_ptr<void> allocate(int index, std::size_t bytes) {
  const CurrentDevice current(index);
  void* data = nullptr;
  cudaError_t error = cudaMalloc(&data, bytes);
  if (error == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    release_gpu_caches();
    error = cudaMalloc(&data, bytes);
  }
  check_cuda(error, "allocating an array");
  return {data, [index](void* own) { clean_up_on(index, [&] { return cudaFree(own); }); }};
}

std::ptrdiff_t convert(const AnyView& array, double* packed) { return launch_conversion(array, packed); }
std::ptrdiff_t convert(const AnyView& array, Index* packed) { return launch_conversion(array, packed); }

void download(void* to, const void* from, std::size_t bytes, int index) {
  const CurrentDevice current(index);
  check_cuda(cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost), "copying from the device");
}

}  // namespace flo::detail::on_gpu
