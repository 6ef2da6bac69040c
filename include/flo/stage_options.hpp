#pragma once

#include "flo/errors.hpp"
#include "flo/options.hpp"

namespace flo {

/// For CustomFlow, and for the functions of flo::host and flo::device, which never call `progress` and never
/// weld.
struct StageOptions : Options {
  /// Of the stages, only `rotations` and `positions` heed it.
  Held held;
  /// How strongly rotations are drawn to the identity, from 1e-4 to 1e8. The flow uses 1 / tau^2.
  double shift = 1;
};

namespace detail {

inline void check_shift(double shift) {
  if (!(shift >= 1e-4 && shift <= 1e8)) throw OptionError("shift must be from 1e-4 to 1e8");
}

/// The host arrays through which a CustomFlow and its engine talk, in the caller's order and units.
struct CustomRequest : StageOptions {
  /// Read by each step.
  const double* rho;
  /// Written at the start and by each step.
  double* masses;
  double* normals;
  double* curvature;
};

}  // namespace detail
}  // namespace flo
