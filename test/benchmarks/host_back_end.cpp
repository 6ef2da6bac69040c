#include <cstring>

#include "first_step.hpp"
#include "flo/detail/engine/device_name.hpp"
#include "flo/host/backend.hpp"

FLO_FROM_LIBRARY(HostBackend)

namespace flo::bench {
namespace {

using detail::HostBackend;

std::unique_ptr<detail::MemorySource> host_memory() { return std::make_unique<detail::HostMemory>(); }

/// One memcpy for each thread, since one thread cannot fill the memory's channels.
Timing time_host_copy(const detail::Placement& placement) {
  const auto copy = [&](HostBackend&, std::byte* to, const std::byte* from, std::size_t bytes) {
    detail::in_parallel(placement.threads, [&](detail::Seat seat) {
      const Index first = seat.first(static_cast<Index>(bytes));
      std::memcpy(to + first, from + first, seat.last(static_cast<Index>(bytes)) - first);
    });
  };
  return time_copy_on<HostBackend>(placement, copy);
}

std::vector<detail::Quaternion> in_double(const detail::Float4* values, Index count) {
  std::vector<detail::Quaternion> wide(count);
  for (Index i = 0; i < count; ++i) wide[i] = detail::widened(values[i]);
  return wide;
}

}  // namespace

const BackEnd host_back_end{host_memory, detail::start_on<HostBackend, FlowOptions>,
                            first_step_on<HostBackend>, time_host_copy, time_crossings_on<HostBackend>};

RotationSystem first_rotation_system(const MeshView& mesh) {
  FirstStep<HostBackend> step(detail::placement_for({}, mesh, {}), mesh);
  step.assemble();
  const detail::Rows pattern = step.surface().laplacian();
  RotationSystem system;
  system.offsets.assign(pattern.offsets, pattern.offsets + pattern.count + 1);
  system.columns.assign(pattern.columns, pattern.columns + pattern.entries);
  system.entries = in_double(step.dirac().entries.data(), pattern.entries);
  system.row_sums = in_double(step.dirac().row_sums.data(), pattern.count);
  system.right_side = in_double(step.right_side(), pattern.count);
  const detail::Quaternion* solution = step.solve_rotations(false);
  system.solution.assign(solution, solution + pattern.count);
  return system;
}

}  // namespace flo::bench
