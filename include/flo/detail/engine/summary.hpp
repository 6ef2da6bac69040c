#pragma once

// From the figures of each component to those of the whole mesh.

#include <map>
#include <string>
#include <vector>

#include "flo/detail/engine/progress.hpp"

namespace flo::detail {

struct WeightedProgress {
  const Progress* progress;
  /// Of the component's frame: its area goes with the square of this.
  double scale;
};

inline void add_up(const std::vector<WeightedProgress>& parts, Report& report) {
  double largest = 0;
  for (const WeightedProgress& part : parts) largest = greater(largest, part.scale);
  const auto area_of = [&](const WeightedProgress& part) {
    return greater((part.scale / largest) * (part.scale / largest), 1e-300);
  };
  double area = 0;
  for (const WeightedProgress& part : parts) area += area_of(part);

  report.steps = 0;
  report.energy_before = report.energy = 0;
  report.iterations = {};
  report.named_iterations.clear();
  report.figures.clear();
  double excess_distortion = 0;
  std::map<std::string, double> areas_so_far;
  for (const WeightedProgress& part : parts) {
    const Progress& progress = *part.progress;
    excess_distortion += area_of(part) * (progress.distortion - 1);
    report.steps = greater(report.steps, progress.steps);
    report.energy_before += progress.energy_before;
    report.energy += progress.energy;
    report.iterations = report.iterations + progress.iterations;
    for (const auto& [name, count] : progress.named_iterations) report.named_iterations[name] += count;
    for (const auto& [name, figure] : progress.figures) {
      double& all = report.figures[name];
      if (figure.summary == Figure::Summary::mean) {
        all += area_of(part) / (areas_so_far[name] += area_of(part)) * (figure.value - all);
      } else {
        all = figure.summary == Figure::Summary::total ? all + figure.value : greater(all, figure.value);
      }
    }
  }
  report.distortion = 1 + (area > 0 ? excess_distortion / area : 0);
}

}  // namespace flo::detail
