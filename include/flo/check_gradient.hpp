#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "flo/detail/core/atomics.hpp"
#include "flo/problem.hpp"

namespace flo {
inline namespace FLO_LINKAGE {

/// Compares a term's gradient with central differences of its value, along random directions, at a shape that
/// is a little off V, where a term is seldom at rest. Returns the relative error: under 1e-6 is right, and
/// about 1e-3 for a function in single precision.
template <class Request = ProblemOptions>  // compiled only where used
double check_gradient(const Term& term, const MeshView& mesh, const Request& options = {}) {
  Problem problem(mesh, options);
  for (const Term& guard :
       {Term(terms::Folds()), Term(terms::Sliding()), Term(terms::Stretching()), Term(terms::Contact())})
    problem.add(guard, 0);
  problem.add(term);
  const Positions V = problem.positions();
  Problem area(mesh, options);
  area.add(terms::Tension());
  const double edge = std::sqrt(area.evaluate(V).value / static_cast<double>(V.rows()));
  std::uint32_t seed = 1;
  const auto noise = [&] {
    Positions result(V.rows(), 3);
    for (Eigen::Index k = 0; k < result.size(); ++k)
      result.data()[k] = edge * (detail::scrambled(seed++) / 2147483648.0 - 1);
    return result;
  };
  const Positions x = V + 0.03 * noise();
  const Positions gradient = problem.evaluate(x).gradient;
  constexpr int directions = 6;
  const Eigen::Array4d steps{1e-2, 1e-3, 1e-5, 1e-6};
  Eigen::Array4d errors = Eigen::Array4d::Zero();
  Eigen::Array4d sizes = Eigen::Array4d::Zero();
  for (int turn = 0; turn < directions; ++turn) {
    const Positions direction = noise();
    const double slope = gradient.cwiseProduct(direction).sum();
    for (int k = 0; k < steps.size(); ++k) {
      const double rise =
          problem.evaluate(x + steps[k] * direction).value - problem.evaluate(x - steps[k] * direction).value;
      const double difference = rise / (2 * steps[k]);
      errors[k] += (difference - slope) * (difference - slope);
      sizes[k] += std::max(difference * difference, slope * slope);
    }
  }
  if (!errors.allFinite()) throw InputError("the term or its gradient is not finite near these positions");
  // A step that is lost in the rounding of the value would agree with a gradient of 0.
  const double least = (sizes > 0).select(errors / sizes, 4).minCoeff();
  return (sizes > 0).any() ? std::sqrt(least) : 0;
}

template <class DerivedV, class DerivedF>
double check_gradient(const Term& term, const Eigen::MatrixBase<DerivedV>& V,
                      const Eigen::MatrixBase<DerivedF>& F, const ProblemOptions& options = {}) {
  return check_gradient(term, detail::BorrowedMesh(V, F).view(), options);
}

}  // namespace FLO_LINKAGE
}  // namespace flo
