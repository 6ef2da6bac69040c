#pragma once

// Which method a flow's next step takes, and when the flow ends. See docs/flow.md.

#include <cstdint>

namespace flo::detail {

/// What a component does next. The last two end its flow.
enum class Phase { spin, descent, sphere_map, converged, stalled };

/// What came of a method's last try.
enum class StepOutcome {
  gained,   ///< It took a step, and more would help.
  settled,  ///< More would not help.
  failed,   ///< It can get no further, and cannot tell whether another method could.
};

/// Above this size, descent to the sphere takes ten seconds or more on a CPU, and the map is far quicker.
inline constexpr int most_vertices_to_round = 20'000;

/// A mean distortion above this is plain to see in a texture.
inline constexpr double most_quiet_distortion = 1.5;

/// What is known of a component before its flow.
struct FlowCase {
  /// It is closed, has genus 0 and holds nothing, so it must end round.
  bool heads_for_sphere;
  bool holds_vertices;
  bool is_manifold;
  /// Two for each handle, and one for each hole after the first.
  std::int64_t harmonic_forms;
  std::int64_t vertices;
  /// False when the caller wants to watch the steps.
  bool may_map;

  [[nodiscard]] bool is_large() const { return vertices > most_vertices_to_round; }
};

/// How the flow stands after a try.
struct FlowState {
  Phase last;
  StepOutcome outcome;
  /// Within 1% of a sphere, with no flips.
  bool is_round;
  /// Its energy is within 1% of a sphere's, or lower.
  bool is_smooth;
  bool has_tried_map;
  /// So near a sphere that descent has little left to do.
  bool is_nearly_round = false;
};

/// A spin step solves once more for each harmonic form. Beyond a torus, descent is cheaper.
inline constexpr int most_forms_for_spin = 2;

inline Phase first_phase(const FlowCase& known) {
  const bool suits_spin =
      known.is_manifold && !known.holds_vertices && known.harmonic_forms <= most_forms_for_spin;
  return suits_spin ? Phase::spin : Phase::descent;
}

inline Phase next_phase(const FlowCase& known, const FlowState& state) {
  if (state.outcome == StepOutcome::gained) return state.last;
  if (!known.heads_for_sphere) {
    // Spin steps lower nothing that could show a minimum.
    if (state.last == Phase::spin) return Phase::descent;
    return state.outcome == StepOutcome::settled ? Phase::converged : Phase::stalled;
  }
  const Phase end = state.is_round ? Phase::converged : Phase::stalled;
  const bool may_map = known.may_map && !state.has_tried_map;
  // The map has the least distortion on the sphere itself, but not the least cost near it.
  if (state.last == Phase::sphere_map)
    return state.outcome == StepOutcome::settled && !known.is_large() ? Phase::descent : end;
  if (state.is_round && state.is_smooth) return end;
  if (state.last == Phase::descent) return may_map ? Phase::sphere_map : end;
  if (state.is_round && state.outcome == StepOutcome::settled) return end;
  // Descent takes hundreds of iterations to draw in a limb, and mostly fails to.
  return may_map && !state.is_round && (known.is_large() || !state.is_nearly_round) ? Phase::sphere_map
                                                                                    : Phase::descent;
}

}  // namespace flo::detail
