#include <nanobind/stl/optional.h>

#include "flo/custom_flow.hpp"
#include "flo/flow.hpp"
#include "job.hpp"
#include "reports.hpp"

namespace flo::python {
namespace {

/// The Python classes let one thread in at a time.
template <class AnyFlow>
struct Stepped {
  template <class JobOptions>
  Stepped(const MeshArrays& mesh, const JobOptions& options)
      : flow(without_gil([&] { return AnyFlow(mesh.view(), options); })),
        cuda_device(mesh.view().positions.cuda_device) {}

  AnyFlow flow;
  int cuda_device;
};

template <class AnyFlow>
nb::class_<Stepped<AnyFlow>> bind_stepped(nb::module_& module, const char* name) {
  return nb::class_<Stepped<AnyFlow>>(module, name)
      .def("report", [](const Stepped<AnyFlow>& own) { return to_dict(own.flow.report()); })
      .def("positions", [](const Stepped<AnyFlow>& own) {
        const PositionsBuffer positions(own.flow.report().vertices, own.cuda_device);
        without_gil([&] { own.flow.write_positions(positions.view()); });
        return positions.to_python();
      });
}

void construct_flow(Stepped<Flow>* place, const MeshArrays& mesh, const NamedJob& job) {
  new (place) Stepped<Flow>(mesh, job.as<FlowOptions>());
}

void construct_custom_flow(Stepped<CustomFlow>* place, const MeshArrays& mesh, const Options& options,
                           const Held& held, double shift) {
  new (place) Stepped<CustomFlow>(mesh, StageOptions{options, held, shift});
}

}  // namespace

void bind_stepping(nb::module_& module) {
  using Custom = Stepped<CustomFlow>;
  bind_stepped<Flow>(module, "Flow").def("__init__", construct_flow).def("step", [](Stepped<Flow>& own) {
    return without_gil([&] { return own.flow.step(); });
  });
  bind_stepped<CustomFlow>(module, "CustomFlow")
      .def("__init__", construct_custom_flow)
      .def("step",
           [](Custom& own, const Values& rho) {
             return without_gil([&] { return own.flow.step(to_vector(rho)); });
           })
      .def("masses", [](const Custom& own) { return to_numpy(own.flow.masses()); })
      .def("normals", [](const Custom& own) { return to_numpy(own.flow.normals()); })
      .def("mean_curvature", [](const Custom& own) { return to_numpy(own.flow.mean_curvature()); });
}

}  // namespace flo::python
