#pragma once

#include <memory>

#include "flo/detail/engine/run.hpp"

namespace flo {
inline namespace FLO_LINKAGE {

/// Runs the job that the options are for, such as FairOptions, on arrays that may be in a GPU's memory;
/// "auto" then means that GPU. The positions go into `result`, which is in the host's memory or that GPU's.
template <class JobOptions>
Report run_job(const MeshView& mesh, const JobOptions& options, const View<double>& result) {
  return detail::with_engine(mesh, options, [&](std::unique_ptr<detail::Engine> engine) {
    while (detail::step_and_tell(*engine, options)) {
    }
    engine->write_positions(result);
    return engine->report();
  });
}

}  // namespace FLO_LINKAGE
}  // namespace flo
