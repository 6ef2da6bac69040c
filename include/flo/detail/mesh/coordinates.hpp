#pragma once

#include <Eigen/Core>

#include "flo/types/view.hpp"

namespace flo::detail {

/// Positions and triangles for code that the compiled library shares with its callers. Eigen allocates an
/// aligned matrix in a way that changes with the compiler's flags, and these in only one way.
using Coordinates = Eigen::Matrix<double, Eigen::Dynamic, 3, Eigen::RowMajor | Eigen::DontAlign>;
using Corners = Eigen::Matrix<Index, Eigen::Dynamic, 3, Eigen::RowMajor | Eigen::DontAlign>;

template <class Rows>
View<const typename Rows::Scalar> view_of(const Rows& rows) {
  return {rows.data(), rows.rows()};
}

}  // namespace flo::detail
