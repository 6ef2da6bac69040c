#pragma once

// What the jobs that descend on a map share. The sphere's translation units compile it with
// FLO_MAP_DESCENT(, Backend), and the others refer to it with FLO_MAP_DESCENT(extern, Backend).

#include "flo/detail/sphere/balance.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a keyword and a type
#define FLO_MAP_DESCENT(LINKAGE, Backend)                                      \
  namespace flo::detail::maps {                                                \
  LINKAGE template Descended descend(Backend&, const Problem&, Effort, Vec3*); \
  LINKAGE template void relax_worst(Backend&, Sheet, Prices, double, Vec3*);   \
  LINKAGE template class SphereDescent<Backend>;                               \
  }                                                                            \
  namespace flo::detail::spherical {                                           \
  LINKAGE template class Balancer<Backend>;                                    \
  }
// NOLINTEND(bugprone-macro-parentheses)
