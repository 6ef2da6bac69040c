#include "commands.hpp"
#include "flo/io/matrix_market.hpp"
#include "flo/io/outputs.hpp"
#include "flo/mesh_stages.hpp"
#include "outcome.hpp"
#include "read_mesh.hpp"
#include "text.hpp"

namespace flo::cli {
namespace {

using Sparse = Eigen::SparseMatrix<double>;

/// All are computed before any is written, so that a failure among them leaves no file.
struct Operators {
  Report report;
  Eigen::VectorXd areas;
  Sparse mass;
  Positions normals;
  Eigen::VectorXd mean_curvature;
  Sparse laplacian;
  Sparse dirac;
  Sparse dirac_energy;
};

Operators operators_of(const io::Mesh& mesh, const Arguments& arguments) {
  const Eigen::VectorXd no_rho = Eigen::VectorXd::Zero(mesh.positions.rows());
  try {
    const MeshStages stages(
        {{mesh.positions.data(), mesh.positions.rows()}, {mesh.triangles.data(), mesh.triangles.rows()}},
        {arguments.options, {}});
    return {stages.report(),
            stages.areas(),
            Sparse(stages.masses().asDiagonal()),
            stages.normals(),
            stages.mean_curvature(),
            stages.cotangent_laplacian(),
            stages.dirac_operator(no_rho),
            stages.dirac_energy(no_rho)};
  } catch (const InputError& error) {
    throw InputError(arguments.input.string() + ": " + error.what());
  }
}

}  // namespace

Outcome run_export(const Arguments& arguments, Console& console) {
  const io::Mesh mesh = read_mesh(arguments.input, arguments, console);
  const Operators operators = operators_of(mesh, arguments);
  console.warn(operators.report.warnings);
  console.show_status("writing");
  std::filesystem::create_directories(arguments.output);
  Json files = Json::array();
  Rows rows;
  io::AllOrNone outputs;
  const auto write = [&](const std::string& name, const auto& matrix, const char* comment) {
    io::refuse_replacing({arguments.output / name}, {arguments.input});
    io::write_matrix(arguments.output / name, matrix, comment);
    files.push_back({{"name", name}, {"rows", matrix.rows()}, {"columns", matrix.cols()}});
    rows.emplace_back((arguments.output / name).string(), text(matrix.rows(), " x ", matrix.cols()));
  };
  write("positions.mtx", mesh.positions, "V: the position of each vertex");
  write("triangles.mtx", mesh.triangles, "F: the vertices of each triangle, numbered from 0");
  write("areas.mtx", operators.areas, "A: the area of each triangle");
  write("mass.mtx", operators.mass, "M: a third of the area around each vertex, on the diagonal");
  write("normals.mtx", operators.normals, "N: the unit normal of each vertex, weighted by area");
  write("mean_curvature.mtx", operators.mean_curvature, "H = N . (L V) / 2M, and 0 on the boundary");
  write("laplacian.mtx", operators.laplacian, "L: the cotangent Laplacian, positive semidefinite");
  write("dirac.mtx", operators.dirac, "D: from vertices to triangles, on quaternions (x, y, z, w)");
  write("dirac_energy.mtx", operators.dirac_energy, "E = D^T A D, on quaternions (x, y, z, w)");
  outputs.commit();
  return {{{"device", operators.report.device},
           {"vertices", mesh.positions.rows()},
           {"faces", mesh.face_count()},
           {"triangles", mesh.triangles.rows()},
           {"files", files},
           {"warnings", console.warnings()}},
          arguments.quiet ? "" : table(rows)};
}

}  // namespace flo::cli
