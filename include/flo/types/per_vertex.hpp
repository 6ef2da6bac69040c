#pragma once

#include <Eigen/Core>
#include <utility>
#include <vector>

namespace flo {

/// One number for all vertices, or one for each. A vertex on a seam takes the mean of its copies.
struct PerVertex {
  std::vector<double> values;

  // NOLINTBEGIN(google-explicit-constructor)
  PerVertex(double value = 0) : values{value} {}
  PerVertex(std::vector<double> each) : values(std::move(each)) {}
  template <class Derived>
  PerVertex(const Eigen::DenseBase<Derived>& each) {
    static_assert(Derived::IsVectorAtCompileTime, "give a vector, with a value for each vertex");
    const auto& plain = each.derived().eval();
    for (Eigen::Index i = 0; i < plain.size(); ++i) values.push_back(static_cast<double>(plain(i)));
  }
  // NOLINTEND(google-explicit-constructor)
};

}  // namespace flo
