#pragma once

#include <memory>

#include "flo/detail/engine/engine.hpp"
#include "flo/types/job_table.hpp"

namespace flo::detail {

template <class Backend, class JobOptions>
std::unique_ptr<Engine> start_on(const Placement& placement, const MeshView& mesh,
                                 const JobOptions& options) {
  check_ranges(options);
  return Job<JobOptions>::template start<Backend>(placement, mesh, options);
}

}  // namespace flo::detail
