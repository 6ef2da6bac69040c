#pragma once

// Leads from a device's name to a back end: through the compiled library where FLO_LINKED is defined, and
// otherwise straight to the host's headers.

#include <memory>
#include <string>

#include "flo/detail/core/linkage.hpp"
#include "flo/detail/engine/device_name.hpp"
#include "flo/detail/engine/engine.hpp"

#ifndef FLO_LINKED
#include "flo/detail/engine/start.hpp"
#include "flo/host/backend.hpp"
#endif

namespace flo {

/// A job's cost as a share of a whole flow's, roughly, from which "auto" picks a device. A job may overload
/// it.
inline double relative_work(const MeshView& /*mesh*/, const Options& /*options*/) { return 0.3; }

}  // namespace flo

namespace flo::detail {
inline namespace FLO_LINKAGE {

#ifdef FLO_LINKED

/// Never `automatic`. `work` is the job's cost beside that of a whole flow.
DeviceName choose_device(const MeshView& mesh, const Options& options, double work = 1);

/// Throws DeviceError if the device cannot be used.
template <class JobOptions>
std::unique_ptr<Engine> start(const DeviceName& device, const MeshView& mesh, const JobOptions& options);

#else

inline constexpr const char* without_library =
    "this program uses flo's headers alone; define FLO_LINKED and link libflo to use CUDA";

inline DeviceName choose_device(const MeshView& mesh, const Options& options, double /*work*/ = 1) {
  if (parse_device(options.device).kind == DeviceName::Kind::cuda || resident_device(mesh) >= 0) {
    throw DeviceError(std::string("device cuda is not available: ") + without_library);
  }
  return {DeviceName::Kind::host};
}

template <class JobOptions>
std::unique_ptr<Engine> start(const DeviceName& device, const MeshView& mesh, const JobOptions& options) {
  return start_on<HostBackend>(placement_for(device, mesh, options), mesh, options);
}

#endif

}  // namespace FLO_LINKAGE
}  // namespace flo::detail
