#pragma once

#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "bindings.hpp"
#include "flo/file_job.hpp"

namespace flo::python {

using Progress = std::function<bool(const Report&)>;

/// A job with its options, for arrays and for files.
struct Job {
  std::function<Report(const MeshView&, const Progress&, const View<double>& result)> on_arrays;
  /// Absent where the job has an array for one mesh. The other is null where it needs files.
  std::optional<FileJob> on_files;
  std::function<std::vector<Result>(const std::vector<MeshView>&)> on_list = nullptr;
};

/// `run` is called as `run_job` is, with the options and the caller's progress.
template <class JobOptions, class Run>
auto on_arrays(JobOptions options, Run run) {
  return [kept = std::move(options), run = std::move(run)](const MeshView& mesh, const Progress& progress,
                                                           const View<double>& result) {
    JobOptions own = kept;
    own.progress = progress;
    return run(mesh, own, result);
  };
}

inline void handle_signals() {
  const nb::gil_scoped_acquire acquired;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

/// An `interrupt` with which Python handles its signals within a step too. Ctrl-C then leaves by its
/// exception.
inline bool heed_signals() {
  handle_signals();
  return false;
}

inline FlowOptions flow_options(const Options& options, const Held& held, std::optional<int> steps,
                                double tau, double price, bool sphere_map) {
  return {options, steps, tau, held, price, sphere_map, heed_signals};
}

}  // namespace flo::python
