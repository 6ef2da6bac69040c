#pragma once

#include "flo/report.hpp"

namespace flo::detail {

/// As the tool's JSON and the Python package spell it.
inline const char* status_name(Status status) {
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

}  // namespace flo::detail
