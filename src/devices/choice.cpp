#include <algorithm>
#include <cmath>
#include <cstddef>
#include <future>
#include <memory>
#include <string>
#include <vector>

#include "flo/detail/engine/dispatch.hpp"
#include "flo/flo.hpp"
#include "flo/host/description.hpp"
#include "gpus.hpp"

namespace flo::detail {
namespace {

// Rough times of a whole flow in seconds, from the figures in docs/performance.md.
constexpr double host_per_vertex = 12e-6;
constexpr double gpu_per_vertex = 0.12e-6;
constexpr double gpu_per_component = 0.015;
constexpr double cuda_start = 0.35;

/// What a GPU would save on a mesh in one piece.
double seconds_saved(const MeshView& mesh, const Options& options, double work) {
  const auto vertices = static_cast<double>(mesh.triangles.rows) / 2;
  const double useful_threads = std::min<double>(available_threads(options.threads), 1 + vertices / 4096);
  const double on_host = host_per_vertex * vertices / std::pow(useful_threads, 0.6);
  const double on_gpu = gpu_per_component + gpu_per_vertex * vertices;
  return work * (on_host - on_gpu) - (is_cuda_started() ? 0 : cuda_start);
}

}  // namespace

std::future<void> start_gpu_early(const Options& options, double triangles) {
  const DeviceName device = parse_device(options.device);
  const MeshView likely{{}, {nullptr, static_cast<std::ptrdiff_t>(triangles)}};
  const bool is_wanted = device.kind == DeviceName::Kind::automatic
                             ? seconds_saved(likely, options, relative_work(likely, options)) > 0
                             : device.kind == DeviceName::Kind::cuda;
  if (!is_wanted || is_cuda_started()) return {};
  // The job tries again, and reports what went wrong.
  return std::async(std::launch::async | std::launch::deferred, [index = device.index] { start_gpu(index); });
}

inline namespace FLO_LINKAGE {

DeviceName choose_device(const MeshView& mesh, const Options& options, double work) {
  DeviceName device = parse_device(options.device);
  if (resident_device(mesh) >= 0 && (options.device == "auto" || options.device == "cuda")) {
    device = {DeviceName::Kind::cuda, resident_device(mesh)};
  }
  if (device.kind == DeviceName::Kind::automatic) {
    return {seconds_saved(mesh, options, work) > 0 && start_gpu(0).empty() ? DeviceName::Kind::cuda
                                                                           : DeviceName::Kind::host};
  }
  return device;
}

template <class JobOptions>
std::unique_ptr<Engine> start(const DeviceName& device, const MeshView& mesh, const JobOptions& options) {
  Placement placement = placement_for(device, mesh, options);
  if (device.kind == DeviceName::Kind::cuda) refuse_gpu(device.index, start_gpu(device.index));
#ifdef FLO_WITH_CUDA
  if (device.kind == DeviceName::Kind::cuda) {
    // Outside a crowd, components run one after another, and each pays a GPU's latency.
    if (options.device == "auto" && resident_device(mesh) < 0) {
      placement.most_parts =
          1 + static_cast<std::size_t>(std::max(0.0, seconds_saved(mesh, options, 1)) / gpu_per_component);
    }
    try {
      return start_on<CudaBackend>(placement, mesh, options);
    } catch (const TooManyParts&) {
      placement.most_parts = 0;
    }
  }
#endif
  return start_on<HostBackend>(placement, mesh, options);
}

#define FLO_COMMAND(ForFiles, ForArrays)
#define FLO_JOB(unit, folder, JobOptions) \
  template std::unique_ptr<Engine> start(const DeviceName&, const MeshView&, const JobOptions&);
#include "jobs.inl"

}  // namespace FLO_LINKAGE
}  // namespace flo::detail

namespace flo {
inline namespace FLO_LINKAGE {

std::vector<DeviceInfo> devices() {
  std::vector<DeviceInfo> all = detail::describe_gpus();
  all.insert(all.begin(), detail::describe_host());
  return all;
}

void release_cached_memory() { detail::release_gpu_caches(); }

}  // namespace FLO_LINKAGE
}  // namespace flo
