#pragma once

// Thrust's scan, for whichever system Thrust is compiled for.

#include <thrust/scan.h>

#include <cstddef>

#include "flo/detail/core/array.hpp"

namespace flo::detail {

/// Lends Thrust its temporary storage from a job's arena.
class ArenaAllocator {
 public:
  using value_type = char;

  explicit ArenaAllocator(Arena& arena) : arena_(&arena) {}
  char* allocate(std::ptrdiff_t bytes) { return reinterpret_cast<char*>(arena_->allocate(padded(bytes))); }
  void deallocate(char* data, std::size_t bytes) {
    arena_->release(reinterpret_cast<std::byte*>(data), padded(bytes));
  }

 private:
  static std::size_t padded(std::size_t bytes) { return bytes == 0 ? 1 : bytes; }

  Arena* arena_;
};

template <class Policy, class Backend>
Index thrust_counts_to_offsets(const Policy& policy, Backend& backend, Index* values, Index count) {
  backend.clear(values + count, sizeof(Index));
  thrust::exclusive_scan(policy, values, values + count + 1, values);
  return fetch(backend, values + count);
}

}  // namespace flo::detail
