// Terms and constraints, from the plain values of flo/terms.py and flo/constraints.py.

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <memory>
#include <optional>

#include "arrays.hpp"
#include "flo/interop.hpp"
#include "flo/types/mesh.hpp"
#include "terms.hpp"

namespace flo::python {
namespace {

PerVertex per_vertex(const Values& values) {
  return std::vector<double>(values.data(), values.data() + values.size());
}

void copy_rows(const View<const double>& from, const View<double>& to, const std::string& name) {
  if (from.rows != to.rows)
    throw InputError(name + " has " + std::to_string(from.rows) + " rows, but the mesh has " +
                     std::to_string(to.rows) + " vertices");
  const interop::AnyView source{from.data,       interop::Scalar::float64, from.rows,       3,
                                from.row_stride, from.column_stride,       from.cuda_device};
  if (from.cuda_device == to.cuda_device) return interop::pack(source, to.data);
  if (to.cuda_device < 0) return interop::download(source, to.data);
  throw InputError(name + " must be on the GPU that V is on");
}

/// The Python problem keeps the function alive, so that the collector can see a cycle through it.
struct PythonFunction {
  nb::handle function;
  /// The last stiffness. Python's own arrays could not be freed without the GIL.
  std::shared_ptr<PositionsBuffer> blocks = nullptr;

  double operator()(const Evaluation& call) {
    const PositionsBuffer positions(call.positions.rows, call.positions.cuda_device);
    copy_rows(call.positions, positions.view(), "the positions");
    const nb::gil_scoped_acquire acquired;
    const nb::object answer =
        function(positions.to_python(), call.stiffness != nullptr, nb::cpp_function([rows = call.triangles] {
                   return to_numpy<Triangles>(Triangles::Map(rows.data, rows.rows, 3));
                 }));
    copy_rows(Rows<double>(nb::cast<AnyArray>(answer[1]), "the gradient").view(), call.gradient,
              "the gradient");
    if (call.stiffness == nullptr) return nb::cast<double>(answer[0]);
    if (!answer[2].is_none()) {
      const Rows<double> rows(nb::cast<AnyArray>(answer[2]), "the stiffness");
      blocks = std::make_shared<PositionsBuffer>(rows.view().rows, rows.view().cuda_device);
      copy_rows(rows.view(), blocks->view(), "the stiffness");
      call.stiffness->vertices = {blocks->view().data, rows.view().rows, 3, 1, rows.view().cuda_device};
    }
    call.stiffness->pairs = nb::cast<decltype(call.stiffness->pairs)>(answer[3]);
    call.stiffness->between = nb::cast<decltype(call.stiffness->between)>(answer[4]);
    return nb::cast<double>(answer[0]);
  }
};

template <class Kind, class... Parameters>
void bind_term(nb::class_<AnyTerm>& any) {
  any.def_static(Kind::name, [](Parameters... parameters) { return AnyTerm{Kind{parameters...}}; });
}

}  // namespace

std::vector<Target> targets_of(const Places& places) {
  std::vector<Target> targets;
  for (const auto& [vertex, place] : places) targets.push_back({vertex, place});
  return targets;
}

void bind_terms(nb::module_& module) {
  using Goal = std::optional<double>;
  using Component = std::optional<Index>;
  nb::class_<AnyTerm> term(module, "Term");
  bind_term<terms::AreaChange, double, double>(term);
  bind_term<terms::AreaDifference, double>(term);
  bind_term<terms::AreaFloor, double>(term);
  bind_term<terms::Distortion, double, double>(term);
  bind_term<terms::Folds>(term);
  bind_term<terms::Contact>(term);
  bind_term<terms::Sliding>(term);
  bind_term<terms::Stretching>(term);
  bind_term<terms::Willmore>(term);
  term.def_static("helfrich",
                  [](const Values& curvature, const Values& stiffness) {
                    return AnyTerm{terms::Helfrich{per_vertex(curvature), per_vertex(stiffness)}};
                  })
      .def_static(
          "hinge_bending", [](Goal angle) { return AnyTerm{terms::HingeBending{angle}}; }, nb::arg().none())
      .def_static("line_tension",
                  [](const Values& domain, double tension) {
                    return AnyTerm{terms::LineTension{per_vertex(domain), tension}};
                  })
      .def_static("points",
                  [](const Values& coordinates) {
                    terms::Points points;
                    const auto* all = reinterpret_cast<const Vec3*>(coordinates.data());
                    points.points.assign(all, all + coordinates.size() / 3);
                    return AnyTerm{std::move(points)};
                  })
      .def_static(
          "pressure",
          [](double pressure, Component component) {
            return AnyTerm{terms::Pressure{pressure, component}};
          },
          nb::arg(), nb::arg().none())
      .def_static("sphere",
                  [](std::array<double, 3> centre, double radius, double band, double facing) {
                    return AnyTerm{terms::Sphere{{centre[0], centre[1], centre[2]}, radius, band, facing}};
                  })
      .def_static("springs",
                  [](const Places& places, const Values& stiffness) {
                    return AnyTerm{terms::Springs{targets_of(places), per_vertex(stiffness)}};
                  })
      .def_static("tension",
                  [](const Values& tension) { return AnyTerm{terms::Tension{per_vertex(tension)}}; })
      .def_static("function", [](nb::handle function, int cuda_device) {
        return AnyTerm{terms::Function{PythonFunction{function}, cuda_device}};
      });

  const auto none = nb::arg().none();
  nb::class_<AnyConstraint>(module, "Constraint")
      .def_static(
          "area",
          [](Goal goal, Component component) {
            return AnyConstraint{constraints::Area{goal, component}};
          },
          none, none)
      .def_static(
          "volume",
          [](Goal goal, Goal reduced, Component component) {
            return AnyConstraint{constraints::Volume{goal, reduced, component}};
          },
          none, none, none)
      .def_static(
          "domain_area",
          [](const Values& domain, Goal goal, Component component) {
            return AnyConstraint{constraints::DomainArea{per_vertex(domain), goal, component}};
          },
          nb::arg(), none, none)
      .def_static(
          "value",
          [](const AnyTerm& own, Goal goal) {
            return AnyConstraint{constraints::Value{own.term, goal}};
          },
          nb::arg(), none);
}

}  // namespace flo::python
