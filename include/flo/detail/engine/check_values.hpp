#pragma once

#include <Eigen/Core>
#include <string>

#include "flo/types/errors.hpp"

namespace flo::detail {

/// Throws InputError unless there is one finite row for each of the `count` elements.
template <class Derived>
void check_values(const Eigen::MatrixBase<Derived>& values, const std::string& name, Eigen::Index count,
                  const std::string& element = "vertex") {
  if (values.rows() != count) {
    throw InputError(name + " has " + std::to_string(values.rows()) + " rows, but needs one for each " +
                     element + ": " + std::to_string(count));
  }
  Eigen::Index row = 0;
  while (row < count && values.row(row).allFinite()) ++row;
  if (row < count) throw InputError(name + " is not finite at " + element + ' ' + std::to_string(row));
}

}  // namespace flo::detail
