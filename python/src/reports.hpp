#pragma once

// Reports and named arrays, as the plain values from which the package builds its classes.

#include <nanobind/stl/map.h>

#include "arrays.hpp"
#include "flo/types/result.hpp"

namespace flo::python {

using Table = nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

inline NamedArray named_array(int element, std::string name, const Table& rows, bool is_integral) {
  return {static_cast<Element>(element),
          std::move(name),
          {rows.data(), rows.data() + rows.size()},
          static_cast<int>(rows.shape(1)),
          is_integral};
}

/// The element's number, the name, the values in rows, and whether they are whole numbers.
inline nb::tuple to_python(const NamedArray& array) {
  using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const auto rows = static_cast<Eigen::Index>(array.values.size()) / array.columns;
  return nb::make_tuple(static_cast<int>(array.element), to_text(array.name),
                        to_numpy<Matrix>(Matrix::Map(array.values.data(), rows, array.columns)),
                        array.is_integral);
}

/// None if there are no triangles. Otherwise they, and each origin's triangle and weights.
inline nb::object new_faces(Triangles triangles, const std::vector<Origin>& origins) {
  if (triangles.rows() == 0) return nb::none();
  Eigen::VectorXi on(origins.size());
  Positions weights(origins.size(), 3);
  for (Eigen::Index i = 0; i < on.size(); ++i) {
    on[i] = origins[i].triangle;
    weights.row(i) = Eigen::RowVector3d::Map(origins[i].weights);
  }
  return nb::make_tuple(to_numpy(std::move(triangles)), to_numpy(std::move(on)),
                        to_numpy(std::move(weights)));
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
