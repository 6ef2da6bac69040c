#include <nanobind/stl/array.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include "flo/check_gradient.hpp"
#include "job.hpp"
#include "reports.hpp"
#include "terms.hpp"

namespace flo::python {
namespace {

/// The Python class lets one thread in at a time.
struct OwnProblem {
  Problem problem;
  int cuda_device;

  /// The rows that write(view) gives, in the memory that V is in.
  template <class Write>
  nb::object rows(Write write) const {
    const PositionsBuffer buffer(problem.report().vertices, cuda_device);
    without_gil([&] { write(buffer.view()); });
    return buffer.to_python();
  }
};

void construct_problem(OwnProblem* place, const MeshArrays& mesh, const Options& common, const Held& held,
                       const Places& targets, bool clamp, double tolerance, bool keep_apart, bool draft) {
  ProblemOptions options{common, held, targets_of(targets), clamp, tolerance, keep_apart, draft};
  options.interrupt = heed_signals;
  new (place) OwnProblem{without_gil([&] { return Problem(mesh.view(), options); }),
                         mesh.view().positions.cuda_device};
}

nb::list term_readings(const OwnProblem& own) {
  nb::list all;
  for (const TermReading& term : without_gil([&] { return own.problem.terms(); }))
    all.append(nb::make_tuple(term.name, term.weight, term.value));
  return all;
}

nb::list constraint_readings(const OwnProblem& own) {
  nb::list all;
  for (const ConstraintReading& held : without_gil([&] { return own.problem.constraints(); }))
    all.append(nb::make_tuple(held.name, held.component, held.goal, held.value, held.multiplier));
  return all;
}

nb::tuple evaluate_problem(const OwnProblem& own, const AnyArray& positions) {
  const Rows<double> x(positions, "positions");
  double value = 0;
  const nb::object gradient =
      own.rows([&](const View<double>& to) { value = own.problem.evaluate(x.view(), to); });
  return nb::make_tuple(value, gradient);
}

nb::tuple modes_of(const OwnProblem& own, int count) {
  Modes modes = without_gil([&] { return own.problem.modes(count); });
  nb::list shapes;
  for (Positions& shape : modes.shapes) shapes.append(to_numpy(std::move(shape)));
  return nb::make_tuple(modes.values, shapes);
}

}  // namespace

void bind_problem(nb::module_& module) {
  using Own = OwnProblem;
  using Out = const View<double>&;
  const nb::call_guard<nb::gil_scoped_release> released;
  nb::class_<Own>(module, "Problem")
      .def("__init__", construct_problem)
      .def(
          "add",
          [](Own& own, const AnyTerm& term, double weight, const std::string& name) {
            return own.problem.add(term.term, weight, name);
          },
          released)
      .def(
          "hold", [](Own& own, const AnyConstraint& held) { own.problem.hold(held.constraint); }, released)
      .def(
          "set_weight",
          [](Own& own, const std::string& name, double weight) { own.problem.set_weight(name, weight); },
          released)
      .def("set_positions",
           [](Own& own, const AnyArray& positions) {
             const Rows<double> x(positions, "positions");
             without_gil([&] { own.problem.set_positions(x.view()); });
           })
      .def(
          "resume",
          [](Own& own, bool remesh, double accuracy) {
            own.problem.resume({remesh, accuracy});
          },
          released)
      .def(
          "step", [](Own& own) { return own.problem.step(); }, released)
      .def("report", [](const Own& own) { return to_dict(own.problem.report()); })
      .def("positions",
           [](const Own& own) { return own.rows([&](Out to) { own.problem.write_positions(to); }); })
      .def("new_faces",
           [](const Own& own) { return new_faces(own.problem.triangles(), own.problem.origins()); })
      .def("forces", [](const Own& own) { return own.rows([&](Out to) { own.problem.write_forces(to); }); })
      .def("hessian_product",
           [](const Own& own, const AnyArray& direction) {
             const Rows<double> move(direction, "the direction");
             return own.rows([&](Out to) { own.problem.hessian_product(move.view(), to); });
           })
      .def("terms", term_readings)
      .def("constraints", constraint_readings)
      .def("evaluate", evaluate_problem)
      .def("modes", modes_of);
  module.def(
      "check_gradient",
      [](const AnyTerm& term, const MeshArrays& mesh, const Options& options) {
        return check_gradient(term.term, mesh.view(), ProblemOptions{options});
      },
      released);
}

}  // namespace flo::python
