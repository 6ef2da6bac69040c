#pragma once

#include <cuda_runtime.h>

#include "flo/types/errors.hpp"

namespace flo::detail {

/// Makes a device's primary context current on this thread, and gives the caller's back afterwards, or none.
/// cudaSetDevice cannot do that: from CUDA 12, going back to device 0 would create a context there.
/// An error that the caller has left unread is dropped, or Thrust and the next launch would take it for
/// theirs.
class CurrentDevice {
 public:
  explicit CurrentDevice(int device);
  CurrentDevice(const CurrentDevice&) = delete;
  CurrentDevice& operator=(const CurrentDevice&) = delete;
  ~CurrentDevice();

 private:
  int handle_ = 0;
};

/// For destructors. At exit, or after a fork, CUDA may be gone already, and what it held with it.
template <class Call>
void clean_up_on(int device, const Call& call) noexcept {
  try {
    const CurrentDevice current(device);
    if (call() != cudaSuccess) cudaGetLastError();
  } catch (const std::exception&) {
    return;
  }
}

}  // namespace flo::detail
