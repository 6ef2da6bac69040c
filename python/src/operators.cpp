#include "arrays.hpp"
#include "flo/detail/operators/stages.hpp"

namespace flo::python {
namespace {

using detail::Stages;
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

template <auto stage>
nb::object of_mesh(const Stages& stages) {
  return to_python(without_gil([&] { return (stages.*stage)(); }));
}

template <auto stage>
nb::object of_rho(const Stages& stages, const Values& rho) {
  return to_python(without_gil([&] { return (stages.*stage)(to_vector(rho)); }));
}

nb::object positions_from(const Stages& stages, const QuaternionRows& lambda) {
  const auto rows = static_cast<Eigen::Index>(lambda.shape(0));
  return to_python(without_gil([&] { return stages.positions(Quaternions::Map(lambda.data(), rows, 4)); }));
}

Stages start_stages(const MeshArrays& mesh, const Options& options, const Held& held, double shift) {
  StageOptions stage_options{options, held, shift};
  // The library's own choice weighs a whole flow, and one stage does not pay for starting CUDA.
  if (options.device == "auto" && detail::resident_device(mesh.view()) < 0) stage_options.device = "host";
  return detail::with_engine(mesh.view(), stage_options, [](std::unique_ptr<detail::Engine> engine) {
    return Stages(std::move(engine));
  });
}

}  // namespace

void bind_operators(nb::module_& module) {
  nb::class_<Stages>(module, "Stages")
      .def("areas", of_mesh<&Stages::areas>)
      .def("masses", of_mesh<&Stages::masses>)
      .def("normals", of_mesh<&Stages::normals>)
      .def("mean_curvature", of_mesh<&Stages::mean_curvature>)
      .def("cotangent_laplacian", of_mesh<&Stages::cotangent_laplacian>)
      .def("dirac_operator", of_rho<&Stages::dirac_operator>)
      .def("dirac_energy", of_rho<&Stages::dirac_energy>)
      .def("project", of_rho<&Stages::project>)
      .def("rotations", of_rho<&Stages::rotations>)
      .def("positions", positions_from);
  module.def("stages", start_stages, nb::call_guard<nb::gil_scoped_release>());
}

}  // namespace flo::python
