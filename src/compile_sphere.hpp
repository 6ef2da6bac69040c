#pragma once

// The sphere's translation units compile map_to_sphere with FLO_MAP_TO_SPHERE(, Backend). Other jobs refer to
// it with FLO_MAP_TO_SPHERE(extern, Backend).

#include "flo/detail/sphere/mapper.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a keyword and a type
#define FLO_MAP_TO_SPHERE(LINKAGE, Backend)                                           \
  namespace flo::detail {                                                             \
  LINKAGE template MapOutcome map_to_sphere(Backend&, const Surface&, double, Vec3*); \
  }
// NOLINTEND(bugprone-macro-parentheses)
