#pragma once

#include <cmath>
#include <random>
#include <string>

#include "flo/check_gradient.hpp"
#include "support/back_ends.hpp"
#include "support/builder.hpp"

namespace flo::test {

template <class BackEnd>
Problem problem_on(const Shape& shape, const ProblemOptions& options = {}) {
  return {BackEnd::start(detail::BorrowedMesh(shape.V, shape.F).view(), options), options};
}

/// The term alone.
template <class BackEnd = Host>
Problem unguarded(const Shape& shape, const Term& term) {
  Problem problem = problem_on<BackEnd>(shape);
  for (const char* guard : {"folds", "sliding", "stretching", "contact"}) problem.set_weight(guard, 0);
  problem.add(term);
  return problem;
}

inline double value_of(const Term& term, const Shape& shape) {
  return unguarded(shape, term).evaluate(shape.V).value;
}

inline Positions random_rows(Eigen::Index count, unsigned seed) {
  std::mt19937 random(seed);
  Positions rows(count, 3);
  for (double& value : rows.reshaped()) value = uniform(random);
  return rows;
}

inline terms::Springs springs_to(const Positions& places) {
  terms::Springs springs;
  for (Index i = 0; i < places.rows(); ++i)
    springs.places.push_back({i, {places(i, 0), places(i, 1), places(i, 2)}});
  return springs;
}

inline double descents_of(const Result& result) {
  EXPECT_TRUE(result.report.converged()) << result.report.reason;
  return static_cast<double>(result.report.named_iterations.at("descent"));
}

}  // namespace flo::test
