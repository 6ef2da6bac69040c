#pragma once

#include <memory>

#include "flo/detail/engine/parts_engine.hpp"
#include "flo/detail/flow/part_flow.hpp"

namespace flo::detail {

/// A mean distortion above this is plain to see in a texture.
inline constexpr double most_quiet_distortion = 1.5;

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
    if (!(options.tau >= 1e-6 && options.tau <= 1)) throw OptionError("tau must be from 1e-6 to 1");
    if (options.steps.value_or(0) < 0) throw OptionError("the number of steps must not be negative");
    if (!(options.price >= 0 && options.price <= 1e6)) throw OptionError("the price must be from 0 to 1e6");
    EngineHooks hooks{options.interrupt, add_flow_warnings};
    hooks.gathers_crowd = holds_nothing(options.held);
    return std::make_unique<PartsEngine<Backend, PartFlow<Backend>>>(placement, mesh, options, hooks);
  }
};

}  // namespace flo::detail
