#include <exception>
#include <string>

#include "bindings.hpp"
#include "flo/devices.hpp"
#include "flo/types/errors.hpp"
#include "flo/version.hpp"

namespace flo::python {
namespace {

void raise_as(const char* type, const std::string& message) {
  PyErr_SetObject(nb::module_::import_("flo._errors").attr(type).ptr(), to_text(message).ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    raise_as("InputError", error.what());
  } catch (const OptionError& error) {
    raise_as("OptionError", error.what());
  } catch (const MemoryError& error) {
    raise_as("OutOfMemoryError", error.what());
  } catch (const DeviceError& error) {
    raise_as("DeviceError", error.what());
  } catch (const std::bad_alloc&) {
    raise_as("OutOfMemoryError", "the host ran out of memory");
  }
}

nb::list list_devices() {
  nb::list all;
  for (const DeviceInfo& device : without_gil(devices)) {
    all.append(nb::make_tuple(to_text(device.name), to_text(device.description), device.memory, device.usable,
                              to_text(device.reason)));
  }
  return all;
}

void bind_all(nb::module_& module) {
  // Objects that daemon threads hold at exit are no leak.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  module.attr("version") = version;
  module.def("devices", list_devices);
  module.def("release_cached_memory", [] { without_gil(release_cached_memory); });
  bind_arrays(module);
  bind_energies(module);
  bind_figures(module);
  bind_files(module);
  bind_jobs(module);
  bind_brains(module);
  bind_stepping(module);
  bind_terms(module);
  bind_problem(module);
  bind_batch(module);
  bind_operators(module);
  bind_pictures(module);
}

}  // namespace
}  // namespace flo::python

NB_MODULE(_core, module) { flo::python::bind_all(module); }  // NOLINT: nanobind's own macro
