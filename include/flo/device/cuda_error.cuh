#pragma once

#include <cuda_runtime.h>

#include <string>

#include "flo/types/errors.hpp"

namespace flo::detail {

inline void check_cuda(cudaError_t error, const char* doing) {
  if (error == cudaSuccess) return;
  cudaGetLastError();  // or the next launch would be blamed for it
  const std::string message = std::string("CUDA failed while ") + doing + ": " + cudaGetErrorString(error);
  if (error == cudaErrorMemoryAllocation) throw MemoryError(message);
  if (error == cudaErrorLaunchTimeout)
    throw DeviceError(message + "; the display's watchdog ended a solve, so use the host or another GPU");
  throw DeviceError(message);
}

}  // namespace flo::detail
