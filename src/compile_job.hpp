#pragma once

// The stages that take long to compile. The library builds them once for each back end, with
// FLO_SHARED_STAGES(, Backend), and its jobs refer to them with FLO_SHARED_STAGES(extern, Backend).

#include "flo/detail/engine/start.hpp"
#include "flo/detail/spinor/held_spin.hpp"
#include "flo/detail/surface/loading.hpp"
#include "flo/detail/surface/roundness.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a keyword and a type
#define FLO_SHARED_STAGES(LINKAGE, Backend)                                                                  \
  namespace flo::detail {                                                                                    \
  LINKAGE template LoadedMesh load(Backend&, const MeshView&, std::size_t);                                  \
  LINKAGE template Surface build_surface(Backend&, const PartSource&);                                       \
  LINKAGE template Solver build_solver(Backend&, Rows, Index);                                               \
  LINKAGE template void prepare(Backend&, const Solver&);                                                    \
  LINKAGE template void solve_scalar(Backend&, const Solver&, Accuracy, SolveTally*, Float4*);               \
  LINKAGE template void solve_quaternion(Backend&, const Solver&, QuaternionSystem, Accuracy, SolveTally*,   \
                                         Float4*);                                                           \
  LINKAGE template void measure(Backend&, const Surface&, const Shape&, Totals*);                            \
  LINKAGE template Roundness roundness(Backend&, const Surface&, const Vec3*);                               \
  LINKAGE template Spinner build_spinner(Backend&, const Surface&, Array<std::uint8_t>);                     \
  LINKAGE template void update_constraints(Backend&, const Spinner&, const Shape&);                          \
  LINKAGE template void project(Backend&, const Constraints&, const double*, Index, const double*, double,   \
                                double*, double*);                                                           \
  LINKAGE template void solve_rotations_holding(Backend&, const Spinner&, const std::uint8_t*, const Shape&, \
                                                const double*, double, double);                              \
  LINKAGE template void uncrease(Backend&, const Spinner&, const Clamps&, const Shape&, const double*);      \
  LINKAGE template void solve_positions(Backend&, const Spinner&, const Shape&, Vec3*);                      \
  }
// NOLINTEND(bugprone-macro-parentheses)

/// Compiles one job for one back end.
#define FLO_COMPILE_JOB(Backend, JobOptions)                                                        \
  FLO_SHARED_STAGES(extern, Backend)                                                                \
  namespace flo::detail {                                                                           \
  template std::unique_ptr<Engine> start_on<Backend, JobOptions>(const Placement&, const MeshView&, \
                                                                 const JobOptions&);                \
  }
