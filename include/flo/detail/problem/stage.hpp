#pragma once

namespace flo::detail {

/// How far the search for an equilibrium has come.
enum class Stage {
  easing,
  approaching,
  descending,
  probing,
  settled,
  /// The constraints or the targets cannot be reached.
  out_of_reach,
  /// No step gains, though the gradient is not small.
  stuck,
  /// It was still gaining at the limit on iterations.
  exhausted,
  collapsed,
  unbounded
};

/// Why a search whose energy is at fault has stopped short, or nothing.
inline const char* lack_of_minimum(Stage stage) {
  if (stage == Stage::collapsed)
    return "the surface shrinks to nothing; hold its area or its volume, or add pressure";
  if (stage == Stage::unbounded) return "the energy has no minimum: the surface grows or moves without end";
  return stage == Stage::exhausted ? "the energy was still falling at the limit on iterations" : "";
}

/// A component has collapsed at this share of its area, and has run away at this multiple of it.
inline constexpr double collapsed_area = 0.01;
inline constexpr double runaway_area = 1e3;
/// Springs may draw a surface to data of quite another size, so with them the areas go this much further.
inline constexpr double further_with_springs = 1e5;

}  // namespace flo::detail
