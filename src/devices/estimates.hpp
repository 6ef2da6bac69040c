#pragma once

// Which device is likely to end a job first.

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

namespace flo::detail {

/// What a GPU says of itself. The defaults are an H100's.
struct GpuTraits {
  int index = 0;
  double bytes_per_second = 3.35e12;
  double double_flops = 33.5e12;
  /// Whether the driver ends kernels that run for some seconds, as it does on a GPU that has a display.
  bool has_watchdog = false;
};

// Rough times of a whole flow in seconds, from the figures in docs/performance.md.
inline constexpr double host_per_vertex = 12e-6;
inline constexpr double gpu_per_vertex = 0.12e-6;
inline constexpr double gpu_per_component = 0.015;
inline constexpr double cuda_start = 0.35;

/// A job on a mesh in one piece.
struct Workload {
  double vertices;
  /// As a multiple of the flow's.
  double work;
  int threads;
  bool is_cuda_started;

  /// The solves wait for memory, and the geometry is in double.
  [[nodiscard]] double seconds_on(const GpuTraits& gpu) const {
    const GpuTraits h100;
    const double slowness =
        0.95 * h100.bytes_per_second / gpu.bytes_per_second + 0.05 * h100.double_flops / gpu.double_flops;
    return work * (gpu_per_component + slowness * gpu_per_vertex * vertices);
  }

  [[nodiscard]] double seconds_saved(const GpuTraits& gpu) const {
    const double useful_threads = std::min<double>(threads, 1 + vertices / 4096);
    return work * host_per_vertex * vertices / std::pow(useful_threads, 0.6) - seconds_on(gpu) -
           (is_cuda_started ? 0 : cuda_start);
  }

  /// Nothing if the host is quicker than all of them.
  [[nodiscard]] std::optional<GpuTraits> best_of(const std::vector<GpuTraits>& gpus) const {
    // A solve is one kernel, and a small part of its job. The strictest watchdogs allow two seconds.
    constexpr double longest_when_watched = 8;
    std::optional<GpuTraits> best;
    for (const GpuTraits& gpu : gpus) {
      if (gpu.has_watchdog && seconds_on(gpu) > longest_when_watched) continue;
      if (seconds_saved(gpu) > (best ? seconds_saved(*best) : 0)) best = gpu;
    }
    return best;
  }
};

}  // namespace flo::detail
