#include <vector>

#include "flo/energies.hpp"
#include "problem/problems.hpp"
#include "support/parts.hpp"

namespace flo::test {
namespace {

FLO_TYPED_SUITE(Terms);

constexpr double half_turn = full_turn / 2;

std::vector<Term> built_in_terms(const Shape& shape) {
  const Positions random = random_rows(shape.V.rows(), 5);
  const Eigen::VectorXd shares = random.col(0).cwiseAbs();
  terms::Springs springs = springs_to(random);
  springs.places.push_back({0, {1, 2, 3}});
  return {terms::Helfrich{random.col(1), shares},
          terms::Willmore(),
          terms::AreaDifference{0.3},
          terms::Tension{shares},
          terms::Pressure{2},
          terms::Pressure{2, 0},
          terms::Distortion{0.02, 1},
          terms::HingeBending(),
          terms::HingeBending{0.2},
          springs,
          terms::LineTension{shares, 2},
          terms::Folds(),
          terms::Sliding(),
          terms::Stretching(),
          terms::AreaFloor{2},
          terms::AreaChange{3, 2},
          terms::Sphere{{0.3, 0.5, -0.2}, 1.1, 0.05, 2}};
}

/// Closed, open, with a handle, with a face that has no area, and several with one inside out.
std::vector<Shape> all_kinds() {
  Shape pinched = bumpy_sphere(1);
  pinched.V.row(pinched.F(7, 0)) = pinched.V.row(pinched.F(7, 1));
  Shape inward = moved(bumpy_sphere(1), 3, 0, 0);
  inward.F.col(0).swap(inward.F.col(1));
  return {bumpy_sphere(2), bumpy_disk(5), torus(12, 8), pinched, joined(inward, bumpy_disk(3))};
}

/// Compares the gradient and the Hessian's product with central differences.
void expect_true_derivatives(Problem problem, const Positions& x, double step = 2e-8) {
  const Positions direction = random_rows(x.rows(), 2);
  const auto [value, gradient] = problem.evaluate(x);
  const ValueAndGradient ahead = problem.evaluate(x + step * direction);
  const ValueAndGradient behind = problem.evaluate(x - step * direction);
  ASSERT_GT(gradient.norm(), 1e-6) << "it is idle here, so the check would be empty";
  EXPECT_NEAR(gradient.cwiseProduct(direction).sum(), (ahead.value - behind.value) / (2 * step),
              1e-5 * gradient.norm());
  problem.set_positions(x);
  const Positions product = problem.hessian_product(direction);
  EXPECT_LT((product - (ahead.gradient - behind.gradient) / (2 * step)).norm(),
            1e-4 * product.norm() + 1e-6 * gradient.norm());
}

Positions strained(const Shape& shape) {
  return shape.V * Eigen::Vector3d(1.3, 1, 0.9).asDiagonal() + 0.05 * random_rows(shape.V.rows(), 1);
}

TYPED_TEST(Terms, HaveTrueGradientsAndHessians) {
  for (const Shape& shape : all_kinds()) {
    for (const Term& term : built_in_terms(shape)) {
      SCOPED_TRACE(testing::Message() << "term " << term.index() << " on " << shape.V.rows() << " vertices");
      expect_true_derivatives(unguarded<TypeParam>(shape, term), strained(shape));
    }
  }
}

TYPED_TEST(Terms, AreTrueWhereFacesAreTornCrushedAndSwollen) {
  const Shape ball = icosphere(2);
  Positions x = strained(ball);
  x.row(0) *= 12;
  for (int c = 1; c < 3; ++c) x.row(ball.F(99, c)) += 0.97 * (x.row(ball.F(99, 0)) - x.row(ball.F(99, c)));
  for (const Term& term : {Term(terms::Stretching()), Term(terms::Distortion{0.02, 1})})
    expect_true_derivatives(unguarded<TypeParam>(ball, term), x, 1e-8);
}

TYPED_TEST(Terms, OfAUserAreDifferentiatedOverEveryElement) {
  const auto on_vertex = [](const auto& vertex) {
    return exp(dot(vertex.position, vertex.rest)) * vertex.data[1];
  };
  const auto on_face = [](const auto& face) {
    return face.area * sin(face.centre.x + face.normal.z) + norm(face.corners[1] - face.vertices[0].rest);
  };
  const auto on_hinge = [](const auto& hinge) {
    return hinge.length * cos(hinge.angle - 0.3) / (1 + hinge.area) + tanh(hinge.corners[3].y);
  };
  const auto on_star = [](const auto& star) {
    return star.area * (pow(star.mean_curvature, 2) + star.position.z * atan(star.gaussian_curvature / 9) +
                        star.normal.x);
  };
  for (Shape shape : {bumpy_sphere(2), bumpy_disk(5)}) {
    shape.V *= 1.7;
    for (const terms::Elements& term :
         {terms::over_vertices(on_vertex, random_rows(shape.V.rows(), 3)), terms::over_faces(on_face),
          terms::over_hinges(on_hinge), terms::over_stars(on_star)})
      expect_true_derivatives(unguarded<TypeParam>(shape, term), strained(shape));
  }
}

TEST(AnyTerms, HaveTheirValuesOnASphereOfAnySizeAndWinding) {
  for (const double r : {1e-6, 3.0}) {
    Shape ball = moved(icosphere(4), 2, 0, 0);
    const Eigen::VectorXd cap = (0.5 + 4 * ball.V.col(2).array()).max(0).min(1);
    ball.V *= r;
    if (r > 1) ball.F.col(0).swap(ball.F.col(1));
    const auto expect = [&](const Term& term, double value) {
      EXPECT_NEAR(value_of(term, ball) / value, 1, 4e-3) << term.index();
    };
    expect(terms::Helfrich{0.25 / r, 2}, 2 * 0.75 * 0.75);
    expect(terms::Willmore(), 1);
    expect(terms::AreaDifference{3}, 4);
    expect(terms::Tension{2}, 8 * half_turn * r * r);
    expect(terms::Pressure{3}, -4 * half_turn * r * r * r);
    expect(terms::LineTension{cap, 2}, 2 * full_turn * r);
    expect(terms::Sphere{{2 * r, 0, 0}, r / 2}, 1);
    expect(terms::Springs{{{0, {2 * r, 0, 0}}, {0, {2 * r, 0, 0}}}, 3}, 3 * r * r);
    expect(terms::over_stars([](const auto& star) { return star.area * star.gaussian_curvature; }),
           4 * half_turn);
    expect(terms::over_stars([](const auto& star) { return star.area * star.mean_curvature; }),
           4 * half_turn * r);
    expect(terms::over_hinges([](const auto& hinge) { return hinge.length * hinge.angle / 2; }),
           4 * half_turn * r);
    expect(terms::over_faces([](const auto& face) { return face.area * dot(face.centre, face.normal); }),
           4 * half_turn * r * r * r);
    EXPECT_LT(value_of(terms::HingeBending(), ball), 1e-20);
  }
}

TEST(AnyTerms, HelfrichConvergesFromAboveAndFoldsVanish) {
  const auto sphere_error = [](int level) { return value_of(terms::Helfrich(), icosphere(level)) - 1; };
  EXPECT_GT(sphere_error(2), 0);
  EXPECT_LT(std::abs(sphere_error(4)), sphere_error(2) / 10);
  EXPECT_NEAR(value_of(terms::Helfrich(), torus(96, 64)), half_turn / 2, 3e-3);
  EXPECT_LT(value_of(terms::Folds(), icosphere(4)), value_of(terms::Folds(), icosphere(2)) / 10);
}

TEST(AnyTerms, MeasureAStretchedAndALiftedSheet) {
  const Shape sheet = bumpy_disk(4, 0);
  const Positions stretched = sheet.V * Eigen::Vector3d(1.3, 1, 1).asDiagonal();
  EXPECT_NEAR(unguarded(sheet, terms::Distortion{1e-9}).evaluate(stretched).value, 0.3, 1e-6);
  // It sweeps a prism, whose section grows evenly by 0.3.
  const Positions lifted = stretched.rowwise() + Eigen::RowVector3d(5, 0, 2);
  EXPECT_NEAR(unguarded(sheet, terms::Pressure()).evaluate(lifted).value,
              -2 * 1.15 * value_of(terms::Tension(), sheet), 1e-9);
}

TEST(AnyTerms, AreWhatEnergiesShows) {
  const Shape blob = bumpy_sphere(2);
  const Positions x = strained(blob);
  const Positions direction = random_rows(x.rows(), 4);
  const EnergyTerms weights{1, 2, 3, 4};
  Problem problem = unguarded(blob, terms::Willmore());
  problem.add(terms::Distortion{1e-9}, weights.distortion);
  problem.add(terms::Tension(), weights.area);
  problem.add(terms::Pressure(), -weights.volume);
  problem.set_positions(x);
  const Energies energies(blob.V, blob.F);
  EXPECT_TRUE(energies.gradient(x, weights).gradient.isApprox(problem.evaluate(x).gradient, 1e-9));
  EXPECT_TRUE(
      energies.hessian_product(x, weights, direction).isApprox(problem.hessian_product(direction), 1e-9));
}

TEST(AnyTerms, CheckGradientTellsRightFromWrong) {
  const Shape blob = bumpy_sphere(2);
  for (const Term& term : built_in_terms(blob))
    EXPECT_LT(check_gradient(term, blob.V, blob.F), 1e-6) << term.index();
  for (const double slope : {0.0, 1.0, 1.99, 2.0}) {
    const terms::Function squares{[=](const Evaluation& call) {
      const auto x = Positions::Map(call.positions.data, call.positions.rows, 3);
      Positions::Map(call.gradient.data, x.rows(), 3) = slope * x;
      return x.squaredNorm();
    }};
    EXPECT_NEAR(check_gradient(squares, blob.V, blob.F), 1 - slope / 2, 1e-6);
  }
}

}  // namespace
}  // namespace flo::test
