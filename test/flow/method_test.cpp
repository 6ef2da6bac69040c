#include "flo/detail/flow/method.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace flo::detail {
namespace {

// Heads for the sphere, holds vertices, is manifold, harmonic forms, vertices, may map.
constexpr FlowCase ball{true, false, true, 0, 3000, true};
constexpr FlowCase watched_ball{true, false, true, 0, 3000, false};
constexpr FlowCase cortex{true, false, true, 0, 150'000, true};
constexpr FlowCase watched_cortex{true, false, true, 0, 150'000, false};
constexpr FlowCase pinned_ball{false, true, true, 0, 3000, true};
constexpr FlowCase disk{false, false, true, 0, 3000, true};
constexpr FlowCase ring{false, false, true, 2, 3000, true};
constexpr FlowCase pretzel{false, false, true, 4, 3000, true};
constexpr FlowCase finned{false, false, false, 0, 3000, true};

TEST(FlowMethod, StartsWithSpinStepsWhereTheyAreCheap) {
  for (const FlowCase& known : {ball, cortex, disk, ring}) EXPECT_EQ(first_phase(known), Phase::spin);
  for (const FlowCase& known : {pinned_ball, pretzel, finned}) EXPECT_EQ(first_phase(known), Phase::descent);
}

TEST(FlowMethod, FollowsTheTable) {
  constexpr Phase spin = Phase::spin;
  constexpr Phase descent = Phase::descent;
  constexpr Phase map = Phase::sphere_map;
  struct Row {
    const char* what;
    FlowCase known;
    // The last phase, its outcome, is round, is smooth, has tried the map, is nearly round.
    FlowState state;
    Phase expected;
  };
  const std::vector<Row> table{
      {"spin goes on", ball, {spin, StepOutcome::gained, true, true, false}, spin},
      {"descent goes on", ring, {descent, StepOutcome::gained, false, false, false}, descent},
      {"spin shows no minimum", ring, {spin, StepOutcome::settled, false, false, false}, descent},
      {"spin fails", disk, {spin, StepOutcome::failed, false, true, false}, descent},
      {"descent shows a minimum",
       pretzel,
       {descent, StepOutcome::settled, false, false, false},
       Phase::converged},
      {"descent creeps", pretzel, {descent, StepOutcome::failed, false, false, false}, Phase::stalled},
      {"spin settles on the sphere",
       ball,
       {spin, StepOutcome::settled, true, false, false},
       Phase::converged},
      {"spin fails on the sphere", ball, {spin, StepOutcome::failed, true, true, false}, Phase::converged},
      {"spin fails on a rough sphere", cortex, {spin, StepOutcome::failed, true, false, false}, descent},
      {"spin settles near the sphere", ball, {spin, StepOutcome::settled, false, true, false, true}, descent},
      {"spin leaves a limb", ball, {spin, StepOutcome::failed, false, false, false, false}, map},
      {"descent would cost too much", cortex, {spin, StepOutcome::failed, false, false, false}, map},
      {"a watched flow never jumps",
       watched_cortex,
       {spin, StepOutcome::failed, false, false, false},
       descent},
      {"descent reaches the sphere",
       ball,
       {descent, StepOutcome::settled, true, true, false},
       Phase::converged},
      {"descent misses the sphere", ball, {descent, StepOutcome::failed, false, false, false}, map},
      {"descent leaves a pleat", ball, {descent, StepOutcome::settled, true, false, false}, map},
      {"a watched miss", watched_ball, {descent, StepOutcome::failed, false, false, false}, Phase::stalled},
      {"a rough map is polished", ball, {map, StepOutcome::settled, true, false, true}, descent},
      {"a smooth map is polished too", ball, {map, StepOutcome::settled, true, true, true}, descent},
      {"a large map is left", cortex, {map, StepOutcome::settled, true, false, true}, Phase::converged},
      {"the map is taken once", ball, {descent, StepOutcome::settled, true, false, true}, Phase::converged},
      {"the map is no better", ball, {map, StepOutcome::failed, true, false, true}, Phase::converged},
      {"the map fails", ball, {map, StepOutcome::failed, false, false, true}, Phase::stalled},
  };
  for (const Row& row : table) EXPECT_EQ(next_phase(row.known, row.state), row.expected) << row.what;
}

}  // namespace
}  // namespace flo::detail
