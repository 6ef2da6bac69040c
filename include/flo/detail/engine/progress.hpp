#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "flo/detail/solver/solver.hpp"
#include "flo/detail/surface/soundness.hpp"
#include "flo/types/report.hpp"

namespace flo::detail {

inline Iterations operator+(const Iterations& a, const Iterations& b) {
  return {a.rotations + b.rotations, a.positions + b.positions, a.settling + b.settling,
          a.handles + b.handles};
}

/// One component's part in an entry of Report::figures.
struct Figure {
  /// What the report gives of all components. The mean goes by area, over those that have the figure.
  enum class Summary { largest, mean, total };

  double value;
  Summary summary;
};

/// How one component's job stands.
struct Progress {
  Status status = Status::running;
  std::string reason;
  /// The engine gives each different one once.
  std::string warning;
  int steps = 0;
  /// For a job that has several methods, its number for that of each step.
  std::vector<int> methods;
  double energy_before = 0;
  double energy = 0;
  double distortion = 1;
  Iterations iterations;
  /// The engine adds up each name over the components.
  std::map<std::string, std::int64_t> named_iterations;
  std::map<std::string, Figure> figures;
  /// The solves that the result rests on. The engine warns if any is unfinished.
  SolveTally solves{};
  /// Whether it holds vertices, and so cannot be moved out of another's way.
  bool is_anchored = false;

  /// Ends the job, short of its goal if there is a reason.
  void conclude() { status = reason.empty() ? Status::converged : Status::stalled; }

  void count_step(const ShapeFigures& figures) {
    ++steps;
    energy = figures.totals.energy;
    distortion = figures.distortion.mean;
  }
};

struct WeightedProgress {
  const Progress* progress;
  /// Of the component's frame: its area goes with the square of this.
  double scale;
  /// One of its vertices, by the caller's numbers.
  Index vertex;
};

}  // namespace flo::detail
