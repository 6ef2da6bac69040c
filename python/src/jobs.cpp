#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include "arrays.hpp"
#include "flo/detail/engine/status_name.hpp"
#include "flo/fair.hpp"
#include "flo/flow.hpp"
#include "flo/sphere.hpp"
#include "flo/spin.hpp"

namespace flo::python {
namespace {

nb::dict to_dict(const Report& report) {
  const Iterations& iterations = report.iterations;
  nb::dict fields;
  fields["device"] = report.device;
  fields["vertices"] = report.vertices;
  fields["triangles"] = report.triangles;
  fields["steps"] = report.steps;
  const StepsByMethod& by_method = report.steps_by_method;
  fields["steps_by_method"] = nb::make_tuple(by_method.spin, by_method.descent, by_method.sphere_map);
  fields["status"] = detail::status_name(report.status);
  fields["reason"] = to_text(report.reason);
  fields["warnings"] = to_texts(report.warnings);
  fields["energy_before"] = report.energy_before;
  fields["energy"] = report.energy;
  fields["distortion"] = report.distortion;
  fields["iterations"] =
      nb::make_tuple(iterations.rotations, iterations.positions, iterations.settling, iterations.handles);
  fields["seconds"] = nb::make_tuple(report.seconds.setup, report.seconds.steps);
  return fields;
}

void handle_signals() {
  const nb::gil_scoped_acquire acquired;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

/// Between steps Python handles its signals, and hears of the progress. Its exceptions end the job.
bool return_to_python(nb::handle progress, const Report& report) {
  const nb::gil_scoped_acquire acquired;
  handle_signals();
  return progress.is_none() || nb::cast<bool>(progress(to_dict(report)));
}

/// Within a step too, Python handles its signals. Ctrl-C then leaves by its exception.
FlowOptions flow_options(const Options& options, const Held& held, std::optional<int> steps, double tau,
                         double price, bool sphere_map) {
  return {options, steps, tau, held, price, sphere_map, [] {
            handle_signals();
            return false;
          }};
}

/// The positions, in the memory that V is in, and the report.
template <class JobOptions>
nb::tuple run(const MeshArrays& arrays, JobOptions options, nb::handle progress) {
  options.progress = [progress](const Report& report) { return return_to_python(progress, report); };
  const MeshView mesh = arrays.view();
  const auto finish = [&](std::unique_ptr<detail::Engine> engine) {
    while (detail::step_and_tell(*engine, options)) {
    }
    const PositionsBuffer positions(mesh.positions.rows, mesh.positions.cuda_device);
    engine->write_positions(positions.view());
    return std::pair(positions, engine->report());
  };
  const auto result = without_gil([&] { return detail::with_engine(mesh, options, finish); });
  return nb::make_tuple(result.first.to_python(), to_dict(result.second));
}

nb::tuple run_flow(const MeshArrays& mesh, const Options& options, const Held& held, std::optional<int> steps,
                   double tau, double price, bool sphere_map, nb::handle progress) {
  return run(mesh, flow_options(options, held, steps, tau, price, sphere_map), progress);
}

nb::tuple run_sphere(const MeshArrays& mesh, const Options& options, std::optional<double> area_floor,
                     nb::handle progress) {
  SphereOptions sphere_options{options};
  if (area_floor) sphere_options.area_floor = *area_floor;
  return run(mesh, sphere_options, progress);
}

nb::tuple run_fair(const MeshArrays& mesh, const Options& options, const Held& held, double radius,
                   nb::handle progress) {
  return run(mesh, FairOptions{options, radius, held}, progress);
}

nb::tuple run_spin(const MeshArrays& mesh, const Options& options, const Held& held, const Values& rho,
                   double scale, bool per_triangle, nb::handle progress) {
  const Eigen::VectorXd values = to_vector(rho);
  return run(mesh, detail::spin_request(mesh.view(), values, {options, scale, per_triangle, held}), progress);
}

/// The Python class lets one thread in at a time.
class SteppedFlow {
 public:
  SteppedFlow(const MeshArrays& mesh, const Options& options, const Held& held, std::optional<int> steps,
              double tau, double price, bool sphere_map)
      : flow_(without_gil(
            [&] { return Flow(mesh.view(), flow_options(options, held, steps, tau, price, sphere_map)); })),
        cuda_device_(mesh.view().positions.cuda_device) {}

  bool step() {
    return without_gil([&] { return flow_.step(); });
  }

  [[nodiscard]] nb::dict report() const { return to_dict(flow_.report()); }

  [[nodiscard]] nb::object positions() const {
    const PositionsBuffer positions(flow_.report().vertices, cuda_device_);
    without_gil([&] { flow_.write_positions(positions.view()); });
    return positions.to_python();
  }

 private:
  Flow flow_;
  int cuda_device_;
};

void construct_options(Options* place, const std::string& device, int threads, std::size_t memory_limit) {
  auto* options = new (place) Options;
  options->device = device;
  options->threads = threads;
  options->memory_limit = memory_limit;
}

}  // namespace

void bind_jobs(nb::module_& module) {
  using Indices = std::vector<Index>;
  const nb::arg given;
  const auto or_none = nb::arg().none();
  nb::class_<Options>(module, "Options").def("__init__", construct_options);
  nb::class_<Held>(module, "Held").def(nb::init<Indices, bool, std::optional<Indices>>());
  module.def("flow", run_flow, given, given, given, or_none, given, given, given, or_none);
  module.def("sphere", run_sphere, given, given, or_none, or_none);
  module.def("fair", run_fair, given, given, given, given, or_none);
  module.def("spin", run_spin, given, given, given, given, given, given, or_none);
  nb::class_<SteppedFlow>(module, "Flow")
      .def(nb::init<const MeshArrays&, const Options&, const Held&, std::optional<int>, double, double,
                    bool>())
      .def("step", &SteppedFlow::step)
      .def("report", &SteppedFlow::report)
      .def("positions", &SteppedFlow::positions);
}

}  // namespace flo::python
