#pragma once

// From the figures of each component to those of the whole mesh.

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "flo/detail/core/short_text.hpp"
#include "flo/detail/engine/progress.hpp"

namespace flo::detail {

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

/// `components` counts those without area too.
inline void sum_up_status(const std::vector<WeightedProgress>& parts, std::size_t components, Report& report,
                          Index first_vertex = 0) {
  const auto has = [](Status status) {
    return [status](const WeightedProgress& part) { return part.progress->status == status; };
  };
  report.status = Status::converged;
  for (const Status status : {Status::steps_taken, Status::stalled, Status::running}) {
    if (std::any_of(parts.begin(), parts.end(), has(status))) report.status = status;
  }
  if (report.status != Status::stalled) return;
  const WeightedProgress& first = *std::find_if(parts.begin(), parts.end(), has(Status::stalled));
  report.reason = first.progress->reason;
  if (components == 1) return;
  report.reason = std::to_string(std::count_if(parts.begin(), parts.end(), has(Status::stalled))) + " of " +
                  std::to_string(components) + " components stalled; in the one with vertex " +
                  std::to_string(first.vertex - first_vertex) + ", " + report.reason;
}

inline void gather_warnings(const std::vector<WeightedProgress>& parts, std::vector<std::string>& warnings) {
  SolveTally solves{};
  for (const WeightedProgress& part : parts) {
    solves = solves + part.progress->solves;
    const std::string& warning = part.progress->warning;
    if (!warning.empty() && std::find(warnings.begin(), warnings.end(), warning) == warnings.end())
      warnings.push_back(warning);
  }
  if (solves.unfinished == 0) return;
  warnings.push_back(std::to_string(solves.unfinished) +
                     " of the linear solves stopped short, with a relative residual of up to " +
                     short_text(solves.residual) +
                     ", so the result may be less exact; slivers are the usual cause");
}

/// The report of each mesh of a list, from that of the whole.
inline std::vector<Report> split_report(const Report& whole, const std::vector<WeightedProgress>& parts,
                                        const std::vector<Index>& starts,
                                        void (*summarize)(const std::vector<WeightedProgress>&, Report&)) {
  std::vector<std::vector<WeightedProgress>> by_mesh(starts.size());
  for (const WeightedProgress& part : parts)
    by_mesh[span_holding(starts.data(), static_cast<Index>(starts.size()), part.vertex)].push_back(part);
  std::vector<Report> reports(starts.size());
  for (std::size_t k = 0; k < starts.size(); ++k) {
    Report& report = reports[k];
    report.device = whole.device;
    report.seconds = whole.seconds;
    add_up(by_mesh[k], report);
    sum_up_status(by_mesh[k], by_mesh[k].size(), report, starts[k]);
    gather_warnings(by_mesh[k], report.warnings);
    if (summarize != nullptr) summarize(by_mesh[k], report);
    if (report.status != Status::running) continue;
    report.status = whole.status;
    report.reason = whole.reason;
  }
  return reports;
}

}  // namespace flo::detail
