#pragma once

// What jobs of several units use. The library compiles it once for each back end, with
// FLO_SHARED_STAGES(, Backend), and the units refer to it with FLO_SHARED_STAGES(extern, Backend).

#include <cstdint>
#include <memory>
#include <vector>

#include "flo/detail/engine/parts_engine.hpp"
#include "flo/detail/map/mapper.hpp"
#include "flo/detail/spinor/spin_step.hpp"
#include "flo/detail/surface/loading.hpp"
#include "flo/detail/surface/roundness.hpp"
#include "flo/remesh.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a keyword and a type
#define FLO_SHARED_STAGES(LINKAGE, Backend)                                                                  \
  namespace flo::detail {                                                                                    \
  LINKAGE template std::unique_ptr<Engine> start_engine<Backend>(const Placement&, const MeshView&,          \
                                                                 const Options&, const EngineHooks&,         \
                                                                 const PartsEngine<Backend>::Prepare&);      \
  LINKAGE template LoadedMesh load(Backend&, const MeshView&, const Loading&);                               \
  LINKAGE template Surface build_surface(Backend&, const PartSource&, PartArrays);                           \
  LINKAGE template Surface surface_of(Backend&, const Pieces&, const std::vector<Piece>&);                   \
  LINKAGE template Solver build_solver(Backend&, Rows, Index);                                               \
  LINKAGE template void prepare(Backend&, const Solver&, const float*);                                      \
  LINKAGE template void run_solve(Backend&, const Solver&, const ScalarSystem&, const SolveRequest&);        \
  LINKAGE template void run_solve(Backend&, const Solver&, const QuaternionSystem&, const SolveRequest&);    \
  LINKAGE template void run_solve(Backend&, const Solver&, const BendingSystem&, const SolveRequest&);       \
  LINKAGE template void measure(Backend&, const Surface&, const Shape&, Totals*);                            \
  LINKAGE template std::vector<Roundness> roundness_of_parts(Backend&, const Surface&, const Vec3*, double); \
  LINKAGE template Projection build_projection(Backend&, const Surface&);                                    \
  LINKAGE template void update_constraints(Backend&, const Surface&, const Projection&, const Shape&,        \
                                           const DiracMatrix&, SolveTally*);                                 \
  LINKAGE template void project(Backend&, const Constraints&, const double*, Index, const double*, double,   \
                                double*, double*);                                                           \
  LINKAGE template void solve_rotations(Backend&, const Surface&, const Solver&, const Shape&,               \
                                        const CurvatureChange&, const std::uint8_t*, const Rotations&,       \
                                        const SolveRequest&);                                                \
  LINKAGE template MapOutcome map_to_sphere(Backend&, const Surface&, double, Vec3*);                        \
  LINKAGE template FaceTree build_tree(Backend&, const Vec3*, FaceSet, Index);                               \
  LINKAGE template std::vector<Index> find_walls(Backend&, LoadedMesh&, const ListStarts&);                  \
  extern template std::unique_ptr<Engine> start_on<Backend, RemeshOptions>(const Placement&,                 \
                                                                           const MeshView&,                  \
                                                                           const RemeshOptions&);            \
  LINKAGE template class CrossingSearch<Backend>;                                                            \
  LINKAGE template class spherical::Mapper<Backend>;                                                         \
  LINKAGE template class SpinStep<Backend>;                                                                  \
  }
// NOLINTEND(bugprone-macro-parentheses)

#define FLO_COMPILE_JOB(Backend, JobOptions)                                                        \
  namespace flo::detail {                                                                           \
  template std::unique_ptr<Engine> start_on<Backend, JobOptions>(const Placement&, const MeshView&, \
                                                                 const JobOptions&);                \
  }
