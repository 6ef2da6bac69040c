// What keeping a result apart does to its report.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "flo/detail/engine/movement.hpp"
#include "flo/detail/engine/part_job.hpp"

namespace flo::detail {

/// The parts of a surface that one Progress speaks of.
struct Home {
  const Surface* surface;
  Span parts;
};

inline void note_intersections(Index count, bool is_kept_apart, Report& report) {
  report.figures["self_intersections"] = count;
  if (count == 0) return;
  report.warnings.push_back("the result intersects itself in " + std::to_string(count) + " triangles" +
                            (is_kept_apart ? ", as the input did" : ""));
}

/// A copy of each progress, with the figures of the amended positions. If there is a reason, a component that
/// was held back, or distorted by smoothing out a tangle, has stopped short for it.
template <class Backend>
std::vector<Progress> amended(Backend& backend, const std::vector<WeightedProgress>& entries,
                              const std::vector<Home>& homes, const Vec3* positions,
                              const std::uint8_t* is_held_back, const std::string& reason) {
  std::map<const Surface*, std::vector<Amendment>> measured;
  std::vector<Progress> all;
  for (const auto& [surface, parts] : homes) {
    std::vector<Amendment>& found = measured[surface];
    if (found.empty()) found = measure_amendments(backend, *surface, positions, is_held_back);
    Progress& own = all.emplace_back(*entries[all.size()].progress);
    const double most_distortion = 1.05 * own.distortion;
    own.energy = own.distortion = 0;
    double held_back = 0;
    for (Index part = parts.begin; part < parts.end; ++part) {
      own.energy += found[part].figures.totals.energy;
      own.distortion += found[part].figures.distortion.mean / (parts.end - parts.begin);
      held_back += found[part].held_back;
    }
    if (own.figures.count("largest_movement") > 0)
      note_movement(surface->frames[parts.begin], found[parts.begin].movement, own);
    own.figures["vertices_held_back"] = {held_back, Figure::Summary::total};
    if ((held_back == 0 && own.distortion < most_distortion) || reason.empty()) continue;
    own.status = Status::stalled;
    own.reason = reason;
  }
  return all;
}

}  // namespace flo::detail
