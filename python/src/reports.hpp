#pragma once

// Reports and named arrays, as the plain values from which the package builds its classes.

#include <nanobind/stl/map.h>

#include "arrays.hpp"
#include "flo/types/report.hpp"

namespace flo::python {

/// The element's number, the name, the values in rows, and whether they are whole numbers.
inline nb::tuple to_python(const NamedArray& array) {
  using Table = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const auto rows = static_cast<Eigen::Index>(array.values.size()) / array.columns;
  return nb::make_tuple(static_cast<int>(array.element), to_text(array.name),
                        to_numpy<Table>(Table::Map(array.values.data(), rows, array.columns)),
                        array.is_integral);
}

inline nb::dict to_dict(const Report& report) {
  const Iterations& iterations = report.iterations;
  nb::dict fields;
  fields["device"] = report.device;
  fields["vertices"] = report.vertices;
  fields["triangles"] = report.triangles;
  fields["steps"] = report.steps;
  const StepsByMethod& by_method = report.steps_by_method;
  fields["steps_by_method"] = nb::make_tuple(by_method.spin, by_method.descent, by_method.sphere_map);
  fields["status"] = name_of(report.status);
  fields["reason"] = to_text(report.reason);
  fields["warnings"] = to_texts(report.warnings);
  fields["energy_before"] = report.energy_before;
  fields["energy"] = report.energy;
  fields["distortion"] = report.distortion;
  fields["iterations"] =
      nb::make_tuple(iterations.rotations, iterations.positions, iterations.settling, iterations.handles);
  fields["named_iterations"] = report.named_iterations;
  fields["figures"] = report.figures;
  fields["seconds"] = nb::make_tuple(report.seconds.setup, report.seconds.steps);
  nb::list arrays;
  for (const NamedArray& array : report.arrays) arrays.append(to_python(array));
  fields["arrays"] = arrays;
  return fields;
}

}  // namespace flo::python
