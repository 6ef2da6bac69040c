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
  for (const FlowCase& known : {ball, cortex, disk, ring}) EXPECT_EQ(first_course(known), Course::spin);
  for (const FlowCase& known : {pinned_ball, pretzel, finned})
    EXPECT_EQ(first_course(known), Course::descent);
}

TEST(FlowMethod, FollowsTheTable) {
  constexpr Course spin = Course::spin;
  constexpr Course descent = Course::descent;
  constexpr Course map = Course::sphere_map;
  struct Row {
    const char* what;
    FlowCase known;
    // The last course, its verdict, is round, is smooth, has tried the map.
    FlowState state;
    Course expected;
  };
  const std::vector<Row> table{
      {"spin goes on", ball, {spin, Verdict::gained, true, true, false}, spin},
      {"descent goes on", ring, {descent, Verdict::gained, false, false, false}, descent},
      {"spin shows no minimum", ring, {spin, Verdict::settled, false, false, false}, descent},
      {"spin fails", disk, {spin, Verdict::failed, false, true, false}, descent},
      {"descent shows a minimum",
       pretzel,
       {descent, Verdict::settled, false, false, false},
       Course::converged},
      {"descent creeps", pretzel, {descent, Verdict::failed, false, false, false}, Course::stalled},
      {"spin settles on the sphere", ball, {spin, Verdict::settled, true, false, false}, Course::converged},
      {"spin fails on the sphere", ball, {spin, Verdict::failed, true, true, false}, Course::converged},
      {"spin fails on a rough sphere", cortex, {spin, Verdict::failed, true, false, false}, descent},
      {"spin settles off the sphere", ball, {spin, Verdict::settled, false, true, false}, descent},
      {"descent would cost too much", cortex, {spin, Verdict::failed, false, false, false}, map},
      {"a watched flow never jumps", watched_cortex, {spin, Verdict::failed, false, false, false}, descent},
      {"descent reaches the sphere", ball, {descent, Verdict::settled, true, true, false}, Course::converged},
      {"descent misses the sphere", ball, {descent, Verdict::failed, false, false, false}, map},
      {"descent leaves a pleat", ball, {descent, Verdict::settled, true, false, false}, map},
      {"a watched miss", watched_ball, {descent, Verdict::failed, false, false, false}, Course::stalled},
      {"a rough map is polished", ball, {map, Verdict::settled, true, false, true}, descent},
      {"a large map is left", cortex, {map, Verdict::settled, true, false, true}, Course::converged},
      {"the map is taken once", ball, {descent, Verdict::settled, true, false, true}, Course::converged},
      {"the map is no better", ball, {map, Verdict::failed, true, false, true}, Course::converged},
      {"the map fails", ball, {map, Verdict::failed, false, false, true}, Course::stalled},
  };
  for (const Row& row : table) EXPECT_EQ(next_course(row.known, row.state), row.expected) << row.what;
}

}  // namespace
}  // namespace flo::detail
