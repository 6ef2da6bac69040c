#include "problem/problems.hpp"

namespace flo::test {

using LambdasOnCuda = OnBackEnd<Cuda>;

/// A test's body is private, and CUDA allows no device lambda there.
std::vector<Term> lambdas_of_every_kind(const Positions& data) {
  const double scale = 2;
  return {
      terms::over_vertices(
          FLO_LAMBDA((const auto& vertex) { return scale * vertex.data[2] * sin(vertex.position.x); }), data),
      terms::over_faces(FLO_LAMBDA((const auto& face) { return face.area * face.centre.z; })),
      terms::over_hinges(FLO_LAMBDA((const auto& hinge) { return hinge.length * pow(hinge.angle, 2); })),
      terms::over_stars(FLO_LAMBDA(
          (const auto& star) { return star.area * max(star.mean_curvature, star.gaussian_curvature); }))};
}

TEST_F(LambdasOnCuda, RunOnTheGpuAndAgreeWithTheHost) {
  const Shape blob = bumpy_sphere(4);
  for (const Term& term : lambdas_of_every_kind(random_rows(blob.V.rows(), 1))) {
    const Problem on_gpu = unguarded<Cuda>(blob, term);
    const ValueAndGradient expected = unguarded<Host>(blob, term).evaluate(blob.V);
    EXPECT_NEAR(on_gpu.evaluate(blob.V).value, expected.value, 1e-9);
    EXPECT_TRUE(on_gpu.evaluate(blob.V).gradient.isApprox(expected.gradient, 1e-9));
    EXPECT_TRUE(on_gpu.report().warnings.empty());
  }
}

}  // namespace flo::test
