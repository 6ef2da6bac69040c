#include <algorithm>
#include <cstddef>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "flo/detail/engine/dispatch.hpp"
#include "flo/flo.hpp"
#include "flo/host/description.hpp"
#include "gpus.hpp"

namespace flo::detail {
namespace {

Workload workload_of(const MeshView& mesh, const Options& options, double work) {
  return {static_cast<double>(mesh.triangles.rows) / 2, work, available_threads(options.threads),
          is_cuda_started()};
}

/// Asking the driver takes time too, so it is not asked where even an H100 would lose.
std::optional<GpuTraits> best_gpu_for(const Workload& workload) {
  return workload.seconds_saved({}) > 0 ? workload.best_of(traits_of_gpus()) : std::nullopt;
}

}  // namespace

std::future<void> start_gpu_early(const Options& options, double triangles) {
  const DeviceName device = parse_device(options.device);
  const MeshView likely{{}, {nullptr, static_cast<std::ptrdiff_t>(triangles)}};
  const Workload workload = workload_of(likely, options, relative_work(likely, options));
  const bool is_named = device.kind == DeviceName::Kind::cuda;
  const bool may_be_wanted = device.kind == DeviceName::Kind::automatic && workload.seconds_saved({}) > 0;
  if (!(is_named || may_be_wanted) || is_cuda_started()) return {};
  // The job tries again, and reports what went wrong.
  return std::async(std::launch::async | std::launch::deferred, [=] {
    if (const std::optional<GpuTraits> gpu = is_named ? GpuTraits{device.index} : best_gpu_for(workload))
      start_gpu(gpu->index);
  });
}

inline namespace FLO_LINKAGE {

DeviceName choose_device(const MeshView& mesh, const Options& options, double work) {
  DeviceName device = parse_device(options.device);
  if (resident_device(mesh) >= 0 && (options.device == "auto" || options.device == "cuda")) {
    device = {DeviceName::Kind::cuda, resident_device(mesh)};
  }
  if (device.kind == DeviceName::Kind::automatic) {
    const std::optional<GpuTraits> gpu = best_gpu_for(workload_of(mesh, options, work));
    return gpu && start_gpu(gpu->index).empty() ? DeviceName{DeviceName::Kind::cuda, gpu->index}
                                                : DeviceName{DeviceName::Kind::host};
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
          1 + static_cast<std::size_t>(std::max(0.0, workload_of(mesh, options, 1).seconds_saved({})) /
                                       gpu_per_component);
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
