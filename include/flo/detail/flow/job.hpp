#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "flo/detail/engine/parts_engine.hpp"
#include "flo/detail/flow/crowd_flow.hpp"
#include "flo/detail/flow/part_flow.hpp"

namespace flo::detail {

/// Components step side by side. Their step counts once, under the last method that any of them took.
inline void count_steps_by_method(const std::vector<WeightedProgress>& parts, Report& report) {
  std::vector<int> methods(report.steps);
  for (const WeightedProgress& part : parts) {
    const std::vector<int>& own = part.progress->methods;
    for (std::size_t step = 0; step < own.size(); ++step) methods[step] = greater(methods[step], own[step]);
  }
  const auto count = [&](Phase method) {
    return static_cast<int>(std::count(methods.begin(), methods.end(), static_cast<int>(method)));
  };
  report.steps_by_method = {count(Phase::spin), count(Phase::descent), count(Phase::sphere_map)};
}

inline void add_flow_warnings(Report& report) {
  if (report.steps_by_method.sphere_map > 0) {
    report.warnings.emplace_back(
        "the flow could not reach the sphere by itself, so it jumped there by the sphere map");
  }
  if (report.distortion > most_quiet_distortion) {
    report.warnings.push_back("angles were not kept: the mean distortion is " +
                              short_text(report.distortion) +
                              ", where 1 is conformal; the mesh is too coarse or too slender for this shape");
  }
}

template <>
struct Job<FlowOptions> {
  template <class Backend>
  static std::unique_ptr<Engine> start(const Placement& placement, const MeshView& mesh,
                                       const FlowOptions& options) {
    EngineHooks hooks;
    hooks.held = &options.held;
    hooks.is_interruptible = true;
    if (holds_nothing(options.held) && options.area_floor <= area_floor_for_doubles)
      hooks.joins_crowd = CrowdFlow<Backend>::admits;
    if (options.keep_apart) hooks.apart = Apart::as_bodies;
    hooks.holds_walls = true;
    hooks.summarize = count_steps_by_method;
    hooks.add_warnings = add_flow_warnings;
    return start_parts<Backend, PartFlow<Backend>, CrowdFlow<Backend>>(
        placement, mesh, WithPlacement<FlowOptions>{options, placement}, hooks);
  }
};

}  // namespace flo::detail
