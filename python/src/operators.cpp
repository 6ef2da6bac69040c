#include "arrays.hpp"
#include "flo/mesh_stages.hpp"

namespace flo::python {
namespace {

using Stages = MeshStages;
using QuaternionRows = nb::ndarray<const double, nb::shape<-1, 4>, nb::c_contig, nb::device::cpu>;

/// The values, row indices, column starts and shape of compressed sparse columns.
nb::object to_python(Eigen::SparseMatrix<double> matrix) {
  using Indices = Eigen::VectorXi;
  matrix.makeCompressed();
  return nb::make_tuple(to_numpy<Eigen::VectorXd>(Eigen::VectorXd::Map(matrix.valuePtr(), matrix.nonZeros())),
                        to_numpy<Indices>(Indices::Map(matrix.innerIndexPtr(), matrix.nonZeros())),
                        to_numpy<Indices>(Indices::Map(matrix.outerIndexPtr(), matrix.cols() + 1)),
                        nb::make_tuple(matrix.rows(), matrix.cols()));
}

template <class Dense>
nb::object to_python(Dense dense) {
  return to_numpy(std::move(dense));
}

template <class Stage>
auto of_mesh(Stage stage) {
  return [stage](const Stages& stages) { return to_python(without_gil([&] { return stage(stages); })); };
}

template <class Stage>
auto of_rho(Stage stage) {
  return [stage](const Stages& stages, const Values& rho) {
    return to_python(without_gil([&] { return stage(stages, to_vector(rho)); }));
  };
}

nb::object positions_from(const Stages& stages, const QuaternionRows& lambda) {
  const auto rows = static_cast<Eigen::Index>(lambda.shape(0));
  return to_python(without_gil([&] { return stages.positions(Quaternions::Map(lambda.data(), rows, 4)); }));
}

Stages start_stages(const MeshArrays& mesh, const Options& options, const Held& held, double shift) {
  return Stages(mesh.view(), {options, held, shift});
}

}  // namespace

void bind_operators(nb::module_& module) {
  nb::class_<Stages>(module, "Stages")
      .def("areas", of_mesh([](const Stages& stages) { return stages.areas(); }))
      .def("masses", of_mesh([](const Stages& stages) { return stages.masses(); }))
      .def("normals", of_mesh([](const Stages& stages) { return stages.normals(); }))
      .def("mean_curvature", of_mesh([](const Stages& stages) { return stages.mean_curvature(); }))
      .def("cotangent_laplacian", of_mesh([](const Stages& stages) { return stages.cotangent_laplacian(); }))
      .def("dirac_operator",
           of_rho([](const Stages& stages, const auto& rho) { return stages.dirac_operator(rho); }))
      .def("dirac_energy",
           of_rho([](const Stages& stages, const auto& rho) { return stages.dirac_energy(rho); }))
      .def("project", of_rho([](const Stages& stages, const auto& rho) { return stages.project(rho); }))
      .def("rotations", of_rho([](const Stages& stages, const auto& rho) { return stages.rotations(rho); }))
      .def("positions", positions_from);
  module.def("stages", start_stages, nb::call_guard<nb::gil_scoped_release>());
}

}  // namespace flo::python
