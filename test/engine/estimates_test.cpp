#include "devices/estimates.hpp"

#include <gtest/gtest.h>

namespace flo::detail {
namespace {

constexpr GpuTraits display_card{0, 14e9, 15e9, true};
constexpr GpuTraits gaming_card{1, 360e9, 200e9, true};
constexpr GpuTraits compute_card{2};

int chosen(const Workload& workload, const std::vector<GpuTraits>& gpus) {
  return workload.best_of(gpus).value_or(GpuTraits{-1}).index;
}

TEST(DeviceEstimates, TakeTheQuickestGpuAndNoneThatIsSlowerThanTheHost) {
  const Workload large{1e6, 1, 4, false};
  EXPECT_EQ(chosen(large, {display_card, gaming_card, compute_card}), 2);
  EXPECT_EQ(chosen(large, {display_card, gaming_card}), 1);
  EXPECT_EQ(chosen(large, {display_card}), -1);
  EXPECT_EQ(chosen(large, {}), -1);
}

TEST(DeviceEstimates, CountTheStartOfCudaOnlyOnce) {
  EXPECT_EQ(chosen({10'000, 1, 4, false}, {compute_card}), -1);
  EXPECT_EQ(chosen({10'000, 1, 4, true}, {compute_card}), 2);
}

TEST(DeviceEstimates, KeepLongSolvesFromAWatchdog) {
  const Workload huge{1e7, 1, 4, false};
  GpuTraits without_display = gaming_card;
  without_display.has_watchdog = false;
  EXPECT_EQ(chosen(huge, {gaming_card}), -1);
  EXPECT_EQ(chosen(huge, {without_display}), 1);
}

}  // namespace
}  // namespace flo::detail
