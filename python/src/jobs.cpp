#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "flo/fair.hpp"
#include "flo/fill.hpp"
#include "flo/flow.hpp"
#include "flo/minimize.hpp"
#include "flo/remesh.hpp"
#include "flo/run_job.hpp"
#include "flo/spin.hpp"
#include "job.hpp"
#include "reports.hpp"

namespace flo::python {
namespace {

void construct_job(NamedJob* place, const std::string& name, const Options& options, const Held* held) {
  NamedJob job(name);
  job.options() = options;
  job.options().interrupt = heed_signals;
  if (held != nullptr && job.table().held == nullptr) throw OptionError(name + " takes no pins or region");
  if (held != nullptr) *job.table().held = *held;
  new (place) NamedJob(std::move(job));
}

/// Words come as bytes, since a path need not be UTF-8.
std::string word_in(nb::handle value) {
  const auto bytes = nb::cast<nb::bytes>(value);
  return {bytes.c_str(), bytes.size()};
}

std::vector<std::string> words_in(nb::handle values) {
  std::vector<std::string> words;
  for (const nb::handle value : values) words.push_back(word_in(value));
  return words;
}

OptionValue option_value(nb::handle value) {
  if (value.is_none()) return {};
  if (nb::isinstance<nb::bool_>(value)) return nb::cast<bool>(value);
  if (nb::isinstance<nb::float_>(value)) return nb::cast<double>(value);
  if (nb::isinstance<nb::bytes>(value)) return word_in(value);
  if (nb::isinstance<nb::list>(value)) return words_in(value);
  const auto numbers = nb::cast<Values>(value);
  return std::vector<double>(numbers.data(), numbers.data() + numbers.size());
}

/// Of the options that have a number or are switches.
nb::dict current_values(NamedJob& job) {
  nb::dict values;
  for (const Option& option : job.table().options) {
    const auto* on = std::get_if<bool*>(&option.field);
    if (on != nullptr && option.placeholder == nullptr) values[option.name] = **on;
    if (option.number()) values[option.name] = *option.number();
  }
  return values;
}

void listen(NamedJob& job, nb::handle progress) {
  if (progress.is_none()) return;
  job.options().progress = [progress](const Report& report) {
    const nb::gil_scoped_acquire acquired;
    return nb::cast<bool>(progress(to_dict(report)));
  };
}

/// For a job that makes new faces: the positions, the report, and what `new_faces` gives.
nb::tuple run_anew(NamedJob job, const nb::list& carried, const MeshArrays& arrays, nb::handle progress) {
  listen(job, progress);
  const MeshView mesh = arrays.view();
  std::optional<PositionsBuffer> positions;
  const auto run = [&](const auto& options) {
    return without_gil([&] {
      return run_job_with_new_faces(mesh, options, [&](Index vertices) {
        return positions.emplace(vertices, mesh.positions.cuda_device).view();
      });
    });
  };
  const std::string name = job.table().name;
  Result result;
  if (name == "remesh") {
    RemeshOptions options = job.as<RemeshFileOptions>();
    for (const nb::handle fields : carried)
      options.arrays.push_back(named_array(nb::cast<int>(fields[0]), nb::cast<std::string>(fields[1]),
                                           nb::cast<Table>(fields[2]), nb::cast<bool>(fields[3])));
    result = run(options);
  } else {
    result = name == "fill" ? run(job.as<FillOptions>())
                            : run(static_cast<const MinimizeOptions&>(job.as<MinimizeFileOptions>()));
  }
  return nb::make_tuple(positions->to_python(), to_dict(result.report),
                        new_faces(std::move(result.triangles), result.origins));
}

nb::tuple run_plainly(const NamedJob& job, const MeshArrays& arrays, nb::handle progress) {
  return run_on_arrays(
      job, arrays, progress,
      [](NamedJob& own, const MeshView& mesh, const View<double>& result) { return own.run(mesh, result); });
}

nb::tuple run_spin(const NamedJob& job, const Values& rho, bool per_triangle, const MeshArrays& arrays,
                   nb::handle progress) {
  return run_on_arrays(job, arrays, progress,
                       [&](NamedJob& own, const MeshView& mesh, const View<double>& result) {
                         SpinOptions options = own.as<SpinFileOptions>();
                         options.per_triangle = per_triangle;
                         return spin(mesh, to_vector(rho), options, result);
                       });
}

nb::list run_on_list(NamedJob& job, const nb::list& all_arrays) {
  std::vector<MeshView> meshes;
  for (const nb::handle arrays : all_arrays) meshes.push_back(nb::cast<const MeshArrays&>(arrays).view());
  const auto run = [&] {
    return job.table().name == std::string("flow") ? run_list(meshes, job.as<FlowOptions>())
                                                   : run_list(meshes, job.as<FairOptions>());
  };
  nb::list results;
  for (Result& result : without_gil(run))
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

bool heed_signals() {
  const nb::gil_scoped_acquire acquired;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
  return false;
}

nb::tuple run_on_arrays(NamedJob job, const MeshArrays& arrays, nb::handle progress, const RunOnArrays& run) {
  listen(job, progress);
  const MeshView mesh = arrays.view();
  const PositionsBuffer positions(mesh.positions.rows, mesh.positions.cuda_device);
  const Report report = without_gil([&] { return run(job, mesh, positions.view()); });
  return nb::make_tuple(positions.to_python(), to_dict(report));
}

void bind_jobs(nb::module_& module) {
  using Indices = std::vector<Index>;
  nb::class_<Options>(module, "Options").def("__init__", construct_options);
  nb::class_<Held>(module, "Held").def(nb::init<Indices, bool, std::optional<Indices>>());
  nb::class_<Flag>(module, "Flag")
      .def_ro("name", &Flag::name)
      .def_ro("spelling", &Flag::spelling)
      .def_ro("negation", &Flag::negation)
      .def_ro("placeholder", &Flag::placeholder)
      .def_ro("help", &Flag::help)
      .def_prop_ro("takes_pairs", [](const Flag& flag) { return flag.takes == Flag::Takes::pairs; });
  nb::class_<NamedJob>(module, "Job")
      .def("__init__", construct_job, nb::arg(), nb::arg(), nb::arg().none())
      .def_static("names", NamedJob::names)
      .def_prop_ro("suits_batches", [](NamedJob& job) { return job.table().suits_batches; })
      .def("flags", &NamedJob::flags)
      .def("values", current_values)
      .def(
          "set",
          [](NamedJob& job, const std::string& name, nb::handle value) {
            job.set(name, option_value(value));
          },
          nb::arg(), nb::arg().none())
      .def("parse",
           [](NamedJob& job, const std::string& name, nb::handle words) { job.parse(name, words_in(words)); })
      .def("resolve_paths", &NamedJob::resolve_paths)
      .def("run", run_plainly, nb::arg(), nb::arg().none())
      .def("run_anew", run_anew, nb::arg(), nb::arg(), nb::arg().none())
      .def("spin", run_spin, nb::arg(), nb::arg(), nb::arg(), nb::arg().none())
      .def("run_list", run_on_list);
}

}  // namespace flo::python
