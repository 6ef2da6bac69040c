#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>
#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "flo/flo.hpp"
#include "job.hpp"
#include "reports.hpp"

namespace flo::python {
namespace {

template <class JobOptions>
Job job_of(const JobOptions& options) {
  return {on_arrays(options, run_job<JobOptions>), FileJob(options)};
}

template <class JobOptions>
Job job_for_lists_too(const JobOptions& options) {
  Job job = job_of(options);
  job.on_list = [options](const std::vector<MeshView>& meshes) { return run_list(meshes, options); };
  return job;
}

Job flow_job(const Options& options, const Held& held, std::optional<int> steps, double tau, double price,
             bool sphere_map) {
  return job_for_lists_too(flow_options(options, held, steps, tau, price, sphere_map));
}

Job sphere_job(const Options& options, const Held& /*held*/, std::optional<double> area_floor, double area) {
  return job_of(SphereOptions{options, area_floor.value_or(SphereOptions().area_floor), area});
}

Job flatten_job(const Options& options, const Held& /*held*/, double area, bool uv) {
  return job_of(FlattenOptions{options, area, uv});
}

Job inflate_job(const Options& options, const Held& /*held*/, std::optional<double> length) {
  return job_of(InflateOptions{options, length});
}

Job fair_job(const Options& options, const Held& held, double radius, std::optional<double> length,
             bool keep_apart) {
  return job_for_lists_too(FairOptions{options, radius, held, length, keep_apart});
}

Job denoise_job(const Options& options, const Held& held, double strength, bool keep_apart) {
  return job_of(DenoiseOptions{options, strength, held, keep_apart});
}

Job minimize_job(const Options& options, const Held& held, std::optional<double> volume, bool keep_volume,
                 const Values& curvature, const std::vector<std::pair<Index, std::array<double, 3>>>& places,
                 bool clamp, double stiffness, double area_difference) {
  std::vector<Target> targets;
  targets.reserve(places.size());
  for (const auto& [vertex, place] : places) targets.push_back({vertex, place});
  const std::vector<double> values(curvature.data(), curvature.data() + curvature.size());
  return job_of(MinimizeOptions{options, volume, keep_volume, values, held, targets, clamp, stiffness,
                                area_difference, heed_signals});
}

Job spin_job(const Options& options, const Held& held, const Values& rho, double scale, bool per_triangle) {
  auto run = [values = to_vector(rho)](const MeshView& mesh, const SpinOptions& own,
                                       const View<double>& result) {
    return spin(mesh, values, own, result);
  };
  return {on_arrays(SpinOptions{options, scale, per_triangle, held}, std::move(run)), std::nullopt};
}

/// The positions, in the memory that V is in, and the report. Between steps Python handles its signals, and
/// hears of the progress. Its exceptions end the job.
nb::tuple run_on_arrays(const Job& job, const MeshArrays& arrays, nb::handle progress) {
  const Progress return_to_python = [progress](const Report& report) {
    const nb::gil_scoped_acquire acquired;
    handle_signals();
    return progress.is_none() || nb::cast<bool>(progress(to_dict(report)));
  };
  const MeshView mesh = arrays.view();
  const PositionsBuffer positions(mesh.positions.rows, mesh.positions.cuda_device);
  const Report report = without_gil([&] { return job.on_arrays(mesh, return_to_python, positions.view()); });
  return nb::make_tuple(positions.to_python(), to_dict(report));
}

nb::list run_on_list(const Job& job, const nb::list& all_arrays) {
  std::vector<MeshView> meshes;
  for (const nb::handle arrays : all_arrays) meshes.push_back(nb::cast<const MeshArrays&>(arrays).view());
  nb::list results;
  for (Result& result : without_gil([&] { return job.on_list(meshes); }))
    results.append(nb::make_tuple(to_numpy(std::move(result.positions)), to_dict(result.report)));
  return results;
}

void construct_options(Options* place, const std::string& device, int threads, std::size_t memory_limit,
                       bool weld) {
  auto* options = new (place) Options;
  options->device = device;
  options->threads = threads;
  options->memory_limit = memory_limit;
  options->weld = weld;
}

}  // namespace

void bind_jobs(nb::module_& module) {
  using Indices = std::vector<Index>;
  nb::class_<Options>(module, "Options").def("__init__", construct_options);
  nb::class_<Held>(module, "Held").def(nb::init<Indices, bool, std::optional<Indices>>());
  nb::class_<Job>(module, "Job")
      .def("run", run_on_arrays, nb::arg(), nb::arg().none())
      .def("run_list", run_on_list);
  module.def("flow", flow_job);
  module.def("sphere", sphere_job);
  module.def("fair", fair_job);
  module.def("denoise", denoise_job);
  module.def("minimize", minimize_job);
  module.def("flatten", flatten_job);
  module.def("inflate", inflate_job);
  module.def("spin", spin_job);
}

}  // namespace flo::python
