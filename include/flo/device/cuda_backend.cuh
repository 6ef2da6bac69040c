#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "flo/detail/core/array.hpp"
#include "flo/device/cuda_error.cuh"
#include "flo/device/current_device.cuh"
#include "flo/device/kernels.cuh"
#include "flo/device/team.cuh"

namespace flo::detail {

/// The GPU back end. All its work goes to one stream, and only `upload`, `download` and `wait` wait for it.
/// See HostBackend for what each member does; those that are no templates are in the compiled library.
class CudaBackend {
 public:
  static constexpr Index busy_items = 65536;

  explicit CudaBackend(const Placement& placement);
  CudaBackend(const CudaBackend&) = delete;
  CudaBackend& operator=(const CudaBackend&) = delete;
  ~CudaBackend();

  [[nodiscard]] std::string name() const { return "cuda:" + std::to_string(device_); }
  Arena& arena() { return arena_; }
  [[nodiscard]] bool reaches(int cuda_device) const { return cuda_device == device_; }
  [[nodiscard]] CurrentDevice enter() const { return CurrentDevice(device_); }

  void copy(void* to, const void* from, std::size_t bytes);
  void upload(void* to, const void* from, std::size_t bytes);
  void download(void* to, const void* from, std::size_t bytes);
  void clear(void* data, std::size_t bytes);
  void wait();
  Index counts_to_offsets(Index* values, Index count);
  void sort_by_key(Array<std::uint64_t>& keys, Array<Index>& values, int bits);

  /// For a kernel that the caller's own program has compiled. launch_on(stream) launches it.
  template <class Launch>
  void launch(const Launch& launch_on) {
    launch_on(stream_.get());
    check_cuda(cudaGetLastError(), "launching a term's kernel");
  }

  /// A warp takes as long as all the branches of its threads together, so few items are spread over many
  /// warps.
  template <class Body>
  void for_each(Index count, Body body) {
    launch_items(for_each_kernel<Body>, count, /*most_threads=*/512, body);
  }

  template <class Body>
  void for_each_shared(Index count, Body body) {
    launch_items(for_each_shared_kernel<Body>, count, /*most_threads=*/4096, body);
  }

  template <class Body>
  void for_each_costly(Index count, Body body) {
    for_each(count, body);
  }

  template <class Body>
  void for_each_search(Index count, Body body) {
    for_each(count, body);
  }

  template <class T, class Term, class Combine>
  void reduce_each(Index tasks, Index count, T identity, Term term, Combine combine, T* totals,
                   const Index* starts = nullptr) {
    const int blocks_for_all = (count + reduce_threads - 1) / reduce_threads;
    const int pieces =
        std::clamp(std::min(blocks_for_all, 8 * multiprocessors_ / tasks), 1, max_reduce_pieces);
    const Array<T> partials(*this, pieces > 1 ? tasks * pieces : 0);
    reduce_kernel<<<dim3(tasks, pieces), reduce_threads, 0, stream_.get()>>>(
        count, starts, identity, term, combine, partials.data(), arrivals_.data(), totals);
    check_cuda(cudaGetLastError(), "launching a reduction");
  }

  [[nodiscard]] Index team_count(Index tasks, Index rows) const {
    const int least_blocks = std::clamp(rows / (16 * team_threads), 1, multiprocessors_);
    return std::clamp(multiprocessors_ / least_blocks, 1, std::max(tasks, 1));
  }

  /// One kernel runs the whole program. Its blocks wait for each other, so all must be resident at once,
  /// which a cooperative launch of at most one block a multiprocessor guarantees.
  template <class Program>
  void run_teams(Index tasks, Index rows, const Program& program) {
    const Index teams = team_count(tasks, rows);
    const int blocks = std::min(team_blocks(rows), multiprocessors_ / teams);
    TeamLaunch launch{tasks, blocks, barriers_.data(), team_partials_.data()};
    void* arguments[] = {const_cast<Program*>(&program), &launch};
    // The C++ overloads of CUDA 12.0 take no pointer to a function.
    const auto entry = team_kernel<Program>;
    const auto* kernel = reinterpret_cast<const void*>(entry);
    check_cuda(blocks == 1 ? cudaLaunchKernel(kernel, teams, team_threads, arguments, 0, stream_.get())
                           : cudaLaunchCooperativeKernel(kernel, teams * blocks, team_threads, arguments, 0,
                                                         stream_.get()),
               "launching a solver");
  }

 private:
  static constexpr int max_reduce_pieces = 2048;
  static constexpr std::size_t read_back_bytes = 4096;

  /// Items get more threads each, up to a warp, while a multiprocessor then has no more than `most_threads`.
  template <class Body>
  void launch_items(void (*kernel)(Index, int, Body), Index count, int most_threads, const Body& body) {
    if (count == 0) return;
    int log = 0;
    while (log < 5 && count <= (most_threads * multiprocessors_) >> (log + 1)) ++log;
    // Small blocks spread over the multiprocessors.
    const int threads = count << log < 256 * multiprocessors_ ? 64 : 256;
    kernel<<<((count << log) + threads - 1) / threads, threads, 0, stream_.get()>>>(count, log, body);
    check_cuda(cudaGetLastError(), "launching a kernel");
  }

  int device_;
  int threads_;
  int multiprocessors_ = 0;
  Arena arena_;
  std::shared_ptr<CUstream_st> stream_;
  std::shared_ptr<std::byte> read_back_;
  /// Counters that kernels leave as they need to find them.
  Array<unsigned> arrivals_;
  Array<TeamBarrier> barriers_;
  Array<double> team_partials_;
};

}  // namespace flo::detail
