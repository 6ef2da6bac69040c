#pragma once

// CUDA moves pageable memory through a buffer of its own on one thread, which takes several times as long as
// the bus does. Here several threads fill or empty one half of a pinned buffer while the other travels.

#include <cuda_runtime.h>

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "flo/detail/core/memory_cache.hpp"
#include "flo/device/cuda_error.cuh"
#include "flo/host/threads.hpp"

namespace flo::detail {

class Relay {
 public:
  /// For a copy to or from `memory`.
  static bool is_worthwhile(const void* memory, std::size_t bytes, int threads) {
    if (bytes < piece_bytes || threads < 2) return false;
    cudaPointerAttributes attributes{};
    check_cuda(cudaPointerGetAttributes(&attributes, memory), "asking about an array");
    return attributes.type == cudaMemoryTypeUnregistered;
  }

  Relay(MemoryCache& cache, cudaStream_t stream, int threads)
      : cache_(cache),
        stream_(stream),
        threads_(std::min(threads, most_threads)),
        buffer_(cache.take(Space::pinned, 2 * piece_bytes, 2 * piece_bytes)) {}
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  ~Relay() { cache_.give_back(buffer_); }

  /// Both return once the bytes have arrived.
  void upload(std::byte* to, const std::byte* from, std::size_t bytes) const {
    for (std::size_t start = 0; start < bytes; start += piece_bytes) {
      copy_on_host(half(start), from + start, piece(start, bytes));
      wait();
      send(to + start, half(start), piece(start, bytes));
    }
    wait();
  }

  void download(std::byte* to, const std::byte* from, std::size_t bytes) const {
    send(half(0), from, piece(0, bytes));
    touch(to, bytes);
    for (std::size_t start = 0; start < bytes; start += piece_bytes) {
      wait();
      if (const std::size_t next = start + piece_bytes; next < bytes)
        send(half(next), from + next, piece(next, bytes));
      copy_on_host(to + start, half(start), piece(start, bytes));
    }
  }

 private:
  static constexpr std::size_t piece_bytes = std::size_t{4} << 20;
  /// More would only wait for the memory.
  static constexpr int most_threads = 8;

  static std::size_t piece(std::size_t start, std::size_t bytes) {
    return std::min(piece_bytes, bytes - start);
  }
  [[nodiscard]] std::byte* half(std::size_t start) const { return buffer_.data + start % (2 * piece_bytes); }

  /// The system clears fresh pages when they are first written. A piece has too few huge ones to share.
  void touch(std::byte* memory, std::size_t bytes) const {
    constexpr std::size_t page = 4096;
    const auto pages = static_cast<Index>(bytes / page);
    in_parallel(threads_, [&](Seat seat) {
      for (Index k = seat.first(pages); k < seat.last(pages); ++k) memory[k * page] = {};
    });
  }

  void copy_on_host(std::byte* to, const std::byte* from, std::size_t bytes) const {
    const auto count = static_cast<Index>(bytes);
    in_parallel(threads_, [&](Seat seat) {
      const Index first = seat.first(count);
      std::memcpy(to + first, from + first, seat.last(count) - first);
    });
  }

  void send(std::byte* to, const std::byte* from, std::size_t bytes) const {
    check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_), "copying an array");
  }
  void wait() const { check_cuda(cudaStreamSynchronize(stream_), "running kernels"); }

  MemoryCache& cache_;
  cudaStream_t stream_;
  int threads_;
  Chunk buffer_;
};

}  // namespace flo::detail
