// A heavy vesicle sags on a floor. Compiled by nvcc with -x cu --extended-lambda, its lambda also runs on a
// GPU. Usage: linked_gravity [IN [OUT [DEVICE]]]

#include <flo/flo.hpp>
#include <iostream>

int main(int argc, char** argv) try {
  flo::io::Mesh mesh = flo::io::read(argc > 1 ? argv[1] : "demo/data/spot.obj");
  flo::ProblemOptions options;
  options.device = argc > 3 ? argv[3] : "auto";
  flo::Problem problem(mesh.positions, mesh.triangles, options);
  problem.add(flo::terms::Helfrich());
  problem.hold(flo::constraints::reduced_volume(0.85));

  // By the divergence theorem, the integral of the height over the inside is one over the surface.
  const double floor = mesh.positions.col(1).minCoeff();
  const auto gravity = FLO_LAMBDA((const auto& face) {
    const auto height = face.centre.y - floor;
    return face.area * face.normal.y * height * height / 2;
  });
  const auto ground =
      FLO_LAMBDA((const auto& star) { return star.area * pow(min(star.position.y - floor, 0), 2); });
  problem.add(flo::terms::over_faces(gravity), 4, "gravity");
  problem.add(flo::terms::over_stars(ground), 1000, "ground");

  const flo::Result result = problem.solve();
  for (const flo::TermReading& term : problem.terms()) std::cout << term.name << ' ' << term.value << '\n';
  std::cout << name_of(result.report.status) << " on " << result.report.device << '\n';
  mesh.positions = result.positions;
  flo::io::write(argc > 2 ? argv[2] : "heavy_vesicle.obj", mesh);
  return result.report.converged() ? 0 : 3;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
