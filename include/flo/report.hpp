#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "flo/view.hpp"

namespace flo {

enum class Status {
  running,      ///< More steps would help.
  converged,    ///< The job reached its goal.
  steps_taken,  ///< Every step asked for was taken before that.
  stalled,      ///< The job can get no closer to its goal; `Report::reason` says why.
  cancelled,    ///< A callback asked to stop.
};

/// Conjugate gradient iterations, summed over all solves so far.
struct Iterations {
  std::int64_t rotations = 0;
  std::int64_t positions = 0;
  std::int64_t settling = 0;
  std::int64_t handles = 0;
};

/// The steps of a flow, by the method that took them. Other jobs leave these at 0.
struct StepsByMethod {
  int spin = 0;
  int descent = 0;
  int sphere_map = 0;
};

/// Together, everything between the caller's mesh and the result, apart from starting CUDA.
struct Seconds {
  double setup = 0;
  double steps = 0;
};

struct Report {
  /// "host" or "cuda:N".
  std::string device;
  Index vertices = 0;
  Index triangles = 0;
  int steps = 0;
  Status status = Status::running;
  /// Why the job stalled or was cancelled; otherwise empty.
  std::string reason;
  std::vector<std::string> warnings;
  /// The integral of H^2 over interior vertices, divided by 4 pi: 1 for each round sphere.
  double energy_before = 0;
  double energy = 0;
  /// The ratio of the singular values of each triangle's map, averaged by input area: 1 is conformal.
  double distortion = 1;
  Iterations iterations;
  Seconds seconds;
  StepsByMethod steps_by_method = {};

  [[nodiscard]] bool converged() const { return status == Status::converged; }
};

}  // namespace flo
