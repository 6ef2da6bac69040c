#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "flo/types/named_array.hpp"
#include "flo/types/view.hpp"

namespace flo {

enum class Status {
  running,      ///< More steps would help.
  converged,    ///< The job reached its goal.
  steps_taken,  ///< Every step asked for was taken before that.
  stalled,      ///< The job can get no closer to its goal; `Report::reason` says why.
  cancelled,    ///< A callback asked to stop.
};

/// As the tool's JSON and the Python package spell it.
inline const char* name_of(Status status) {
  switch (status) {
    case Status::converged:
      return "converged";
    case Status::steps_taken:
      return "steps_taken";
    case Status::stalled:
      return "stalled";
    case Status::cancelled:
      return "cancelled";
    case Status::running:
      break;
  }
  return "running";
}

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
  /// Counts that only this job has, such as a flow's iterations of "descent".
  std::map<std::string, std::int64_t> named_iterations = {};
  /// Figures that only this job has, such as the "largest_movement" of `fair`. Lengths are in the mesh's
  /// units.
  std::map<std::string, double> figures = {};
  /// What the job gives beside positions. They are filled in when the positions are fetched.
  std::vector<NamedArray> arrays = {};

  [[nodiscard]] bool converged() const { return status == Status::converged; }
};

}  // namespace flo
