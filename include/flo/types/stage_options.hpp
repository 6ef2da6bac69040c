#pragma once

#include "flo/types/job_table.hpp"

namespace flo {

/// For CustomFlow, and for the functions of flo::host and flo::device, which never call `progress` and never
/// weld.
struct StageOptions : Options {
  /// Of the stages, only `rotations` and `positions` heed it.
  Held held;
  /// The flow uses 1 / tau^2.
  double shift = 1;
};

inline JobTable table_of(StageOptions& own) {
  return {"stages",
          "The stages of a spin transformation",
          {{"shift", &own.shift, "S", "How strongly rotations are drawn to the identity", {1e-4, 1e8}}},
          &own.held};
}

namespace detail {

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
