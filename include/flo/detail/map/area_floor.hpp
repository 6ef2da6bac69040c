#pragma once

namespace flo::detail {

/// The least area of a triangle on the unit sphere that each precision holds well.
inline constexpr double area_floor_for_doubles = 5e-19;
/// Leaves edges of about a hundred times float's resolution.
inline constexpr double area_floor_for_floats = 1e-10;

}  // namespace flo::detail
