#include <algorithm>
#include <atomic>
#include <string>

#include "flo/device/cuda_error.cuh"
#include "flo/device/current_device.cuh"
#include "gpus.hpp"

namespace flo::detail {
namespace {

std::atomic<bool> has_started{false};

/// Built with the same architectures as every other kernel, so it shows whether they can run.
__global__ void probe() {}

std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

/// Returns why there are no GPUs, or nothing.
std::string count_gpus(int& count) {
  const cudaError_t error = cudaGetDeviceCount(&count);
  if (error == cudaSuccess) return "";
  cudaGetLastError();
  count = 0;
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0 || error == cudaErrorStubLibrary) return "no NVIDIA driver is installed";
  if (error == cudaErrorInsufficientDriver) {
    return "the NVIDIA driver supports CUDA " + version_text(driver) + ", but flo was built with CUDA " +
           version_text(CUDART_VERSION) + "; update the driver";
  }
  return cudaGetErrorString(error);
}

int attribute(cudaDeviceAttr which, int index) {
  int value = 0;
  check_cuda(cudaDeviceGetAttribute(&value, which, index), "asking about the device");
  return value;
}

std::string architecture(int index) {
  return std::to_string(attribute(cudaDevAttrComputeCapabilityMajor, index)) +
         std::to_string(attribute(cudaDevAttrComputeCapabilityMinor, index));
}

std::string lack_of_code(int index) {
  return "this build of flo has no code for that GPU; build it again with CUDA_ARCH=" + architecture(index);
}

}  // namespace

std::string gpu_obstacle(int index) {
  int count = 0;
  if (std::string obstacle = count_gpus(count); !obstacle.empty()) return obstacle;
  if (index >= count)
    return "this machine has " + std::to_string(count) + (count == 1 ? " GPU" : " GPUs") +
           ", numbered from 0";
  try {
    // Every architecture that is built has PTX, which serves all later GPUs.
    if (10 * std::stoi(architecture(index)) < std::min({__CUDA_ARCH_LIST__})) return lack_of_code(index);
    if (attribute(cudaDevAttrCooperativeLaunch, index) == 0) return "it cannot launch cooperative kernels";
    if (attribute(cudaDevAttrComputeMode, index) == cudaComputeModeProhibited)
      return "its compute mode forbids all programs";
  } catch (const DeviceError& error) {
    return error.what();
  }
  return "";
}

std::string start_gpu(int index) {
  if (std::string obstacle = gpu_obstacle(index); !obstacle.empty()) return obstacle;
  try {
    const CurrentDevice current(index);
    cudaFuncAttributes attributes{};
    const cudaError_t error = cudaFuncGetAttributes(&attributes, probe);
    if (error == cudaErrorNoKernelImageForDevice || error == cudaErrorInvalidDeviceFunction ||
        error == cudaErrorUnsupportedPtxVersion) {
      cudaGetLastError();
      return lack_of_code(index);
    }
    check_cuda(error, "loading flo's kernels");
  } catch (const DeviceError& error) {
    return error.what();
  }
  has_started = true;
  return "";
}

bool is_cuda_started() { return has_started; }

std::vector<GpuTraits> traits_of_gpus() {
  // Some of these attributes take the driver milliseconds, and none changes.
  static const std::vector<GpuTraits> all = [] {
    int count = 0;
    count_gpus(count);
    std::vector<GpuTraits> gpus;
    for (int index = 0; index < count; ++index) {
      if (!gpu_obstacle(index).empty()) continue;
      const auto own = [index](cudaDeviceAttr which) { return std::max(attribute(which, index), 1); };
      // Clocks are in kilohertz, and memory moves twice a tick. A multiprocessor has up to 128 lanes of
      // floats, each of which multiplies and adds.
      const double bytes = 2e3 * own(cudaDevAttrMemoryClockRate) * own(cudaDevAttrGlobalMemoryBusWidth) / 8;
      const double float_flops = 256e3 * own(cudaDevAttrClockRate) * own(cudaDevAttrMultiProcessorCount);
      gpus.push_back({index, bytes, float_flops / own(cudaDevAttrSingleToDoublePrecisionPerfRatio),
                      attribute(cudaDevAttrKernelExecTimeout, index) != 0});
    }
    return gpus;
  }();
  return all;
}

std::vector<DeviceInfo> describe_gpus() {
  int count = 0;
  if (const std::string obstacle = count_gpus(count); !obstacle.empty())
    return {{"cuda", "", 0, false, obstacle}};
  std::vector<DeviceInfo> gpus;
  for (int index = 0; index < count; ++index) {
    cudaDeviceProp properties{};
    check_cuda(cudaGetDeviceProperties(&properties, index), "asking about the device");
    const std::string obstacle = gpu_obstacle(index);
    gpus.push_back({"cuda:" + std::to_string(index),
                    std::string(properties.name) + ", sm_" + architecture(index), properties.totalGlobalMem,
                    obstacle.empty(), obstacle});
  }
  return gpus;
}

}  // namespace flo::detail
