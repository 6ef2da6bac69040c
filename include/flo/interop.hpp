#pragma once

// For bindings to other languages: arrays of any usual type, on the host or a GPU. Needs the compiled
// library. On a GPU everything here runs on the legacy default stream, and is complete when it returns.

#include <cstddef>
#include <functional>
#include <memory>

#include "flo/types/view.hpp"

namespace flo::interop {

enum class Scalar { float32, float64, int8, int16, int32, int64, uint8, uint16, uint32, uint64 };

/// As View, for any scalar and any number of columns.
struct AnyView {
  const void* data = nullptr;
  Scalar scalar = Scalar::float64;
  std::ptrdiff_t rows = 0;
  std::ptrdiff_t columns = 0;
  std::ptrdiff_t row_stride = 0;
  std::ptrdiff_t column_stride = 0;
  int cuda_device = -1;
};

/// On that GPU, or for -1 on the host. It is safe to free while any stream still uses it.
std::shared_ptr<void> allocate(int cuda_device, std::size_t bytes);

/// Copies an array row by row into `packed`, which is on the same device. Returns the first row that holds
/// no vertex index, or else the number of rows. `threads` is as in Options.
std::ptrdiff_t pack(const AnyView& array, Index* packed, int threads = 1);
void pack(const AnyView& array, double* packed, int threads = 1);

/// As `pack`, from a GPU into the host's memory.
void download(const AnyView& array, double* packed);

/// Calls `work` with that GPU current, and then waits for what it has queued on the stream.
void while_current(int cuda_device, const std::function<void()>& work);

/// Waits for what has been queued on a cudaStream_t of that GPU.
void wait_for(int cuda_device, void* stream);

}  // namespace flo::interop
