#include <cuda.h>

#include <array>
#include <atomic>
#include <string>

#include "flo/device/cuda_error.cuh"
#include "flo/device/current_device.cuh"

namespace flo::detail {
namespace {

/// The runtime finds the driver's functions, so that a program starts on a machine without the driver.
template <class Function>
Function* driver_function(const char* name) {
  void* address = nullptr;
#if CUDART_VERSION >= 12050
  const cudaError_t error = cudaGetDriverEntryPointByVersion(name, &address, 12000, cudaEnableDefault);
#else
  const cudaError_t error = cudaGetDriverEntryPoint(name, &address, cudaEnableDefault);
#endif
  check_cuda(error, "looking into the driver");
  if (address == nullptr) throw DeviceError(std::string("the NVIDIA driver lacks ") + name);
  return reinterpret_cast<Function*>(address);
}

#define FLO_DRIVER_FUNCTION(name) driver_function<decltype(name)>(#name)

struct Driver {
  decltype(&cuGetErrorString) describe = FLO_DRIVER_FUNCTION(cuGetErrorString);
  decltype(&cuDeviceGet) find_device = FLO_DRIVER_FUNCTION(cuDeviceGet);
  decltype(&cuDevicePrimaryCtxRetain) retain = FLO_DRIVER_FUNCTION(cuDevicePrimaryCtxRetain);
  decltype(&cuDevicePrimaryCtxRelease) release = FLO_DRIVER_FUNCTION(cuDevicePrimaryCtxRelease);
  decltype(&cuCtxPushCurrent) push = FLO_DRIVER_FUNCTION(cuCtxPushCurrent);
  decltype(&cuCtxPopCurrent) pop = FLO_DRIVER_FUNCTION(cuCtxPopCurrent);

  void check(CUresult result) const {
    if (result == CUDA_SUCCESS) return;
    const char* cause = nullptr;
    describe(result, &cause);
    const std::string message = std::string("CUDA failed while selecting the device: ") +
                                (cause != nullptr ? cause : "unknown error");
    if (result == CUDA_ERROR_OUT_OF_MEMORY) throw MemoryError(message);
    throw DeviceError(message);
  }
};

const Driver& driver() {
  static const Driver functions;
  return functions;
}

/// A context ends with its last reference, so the first that flo takes of each is kept.
std::array<std::atomic<bool>, 1024> is_kept{};

}  // namespace

CurrentDevice::CurrentDevice(int device) {
  // This starts the driver, but no context.
  int count = 0;
  check_cuda(cudaGetDeviceCount(&count), "counting the devices");
  const Driver& calls = driver();
  calls.check(calls.find_device(&handle_, device));
  CUcontext context = nullptr;
  calls.check(calls.retain(&context, handle_));
  if (!is_kept.at(device).exchange(true)) calls.retain(&context, handle_);
  const CUresult pushed = calls.push(context);
  if (pushed != CUDA_SUCCESS) calls.release(handle_);
  calls.check(pushed);
  cudaGetLastError();
}

CurrentDevice::~CurrentDevice() {
  CUcontext context = nullptr;
  driver().pop(&context);
  driver().release(handle_);
}

}  // namespace flo::detail
