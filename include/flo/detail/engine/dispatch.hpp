#pragma once

// Leads from a device's name to a back end: through the compiled library where FLO_LINKED is defined, and
// otherwise straight to the host's headers.

#include <algorithm>
#include <memory>
#include <string>

#include "flo/detail/engine/device_name.hpp"
#include "flo/detail/engine/engine.hpp"
#include "flo/detail/engine/linkage.hpp"
#include "flo/minimize_options.hpp"
#include "flo/register_options.hpp"

#ifndef FLO_LINKED
#include "flo/detail/engine/start.hpp"
#include "flo/host/backend.hpp"
#endif

namespace flo::detail {

/// A job's cost as a share of a whole flow's, roughly.
inline double relative_work(const MeshView& /*mesh*/, const Options& /*options*/) { return 0.3; }
inline double relative_work(const MeshView& mesh, const FlowOptions& options) {
  const double steps = std::min<double>(options.steps.value_or(1000), 12 / options.tau);
  const Held& held = options.held;
  const bool counts_as_sphere = mesh.triangles.rows == 2 * mesh.positions.rows - 4;
  // Anything but a free sphere needs descent, which takes about ten times as long.
  const bool needs_descent = !counts_as_sphere || !held.pins.empty() || held.region;
  return (needs_descent ? 10 : 1) * (2 + steps) / 14;
}

inline double relative_work(const MeshView& /*mesh*/, const MinimizeOptions& /*options*/) { return 10; }

inline double relative_work(const MeshView& /*mesh*/, const RegisterRequest& /*options*/) { return 2; }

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
