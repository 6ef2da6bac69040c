#include "flo/energies.hpp"

#include <nanobind/stl/tuple.h>

#include <cstdint>

#include "arrays.hpp"
#include "flo/interop.hpp"

namespace flo::python {
namespace {

// Arrays come as addresses, which is all that NumPy, PyTorch and JAX's buffers have in common. The Python
// classes check their shapes and types, and let one thread in at a time.
using Address = std::uintptr_t;
using Layout = std::tuple<Index, bool, int>;

// NOLINTNEXTLINE(performance-no-int-to-ptr)
void* pointer(Address address) { return reinterpret_cast<void*>(address); }

EnergyLayout layout_of(const Layout& layout) {
  return {std::get<0>(layout), std::get<1>(layout), std::get<2>(layout)};
}

void construct_energies(Energies* place, const MeshArrays& mesh, const Options& options) {
  new (place) Energies(without_gil([&] { return Energies(mesh.view(), options); }));
}

void evaluate(const Energies& own, const Layout& layout, Address positions, Address values, Address weights,
              Address gradients, Address velocities, Address weight_rates) {
  without_gil([&] {
    own.evaluate({layout_of(layout), pointer(positions), pointer(values), pointer(weights),
                  pointer(gradients), pointer(velocities), pointer(weight_rates)});
  });
}

void precondition(const Energies& own, const Layout& layout, Address gradients, double length,
                  Address moves) {
  without_gil([&] { own.precondition(layout_of(layout), pointer(gradients), length, pointer(moves)); });
}

}  // namespace

void bind_energies(nb::module_& module) {
  nb::class_<Energies>(module, "Energies")
      .def("__init__", construct_energies)
      .def_prop_ro("device", &Energies::device)
      .def("mesh",
           [](const Energies& own) {
             return nb::make_tuple(to_numpy(own.reference()), to_numpy(own.triangles()));
           })
      .def("evaluate", evaluate)
      .def("precondition", precondition);
  module.def("wait_for_stream", [](int device, Address stream) {
    without_gil([&] { interop::wait_for(device, pointer(stream)); });
  });
}

}  // namespace flo::python
