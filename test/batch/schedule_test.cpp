#include <gtest/gtest.h>

#include <atomic>
#include <future>
#include <map>
#include <random>

#include "batch/workers.hpp"

namespace flo::detail::batch {
namespace {

/// Runs a Schedule on a made-up clock, with reading and writing that take no time.
struct Simulation {
  Simulation(const std::vector<Device>& devices, const std::vector<double>& true_paces,
             const std::vector<double>& sizes)
      : tasks_of(devices.size()) {
    Schedule schedule(devices, sizes);
    std::vector<std::pair<std::size_t, std::size_t>> waiting;
    std::multimap<double, std::size_t> task_by_end;
    for (;;) {
      for (std::size_t device = 0; device < devices.size(); ++device) {
        while (const auto task = schedule.claim(device, now)) {
          schedule.has_read(*task, sizes[*task]);
          waiting.emplace_back(*task, device);
          tasks_of[device].push_back(*task);
        }
      }
      most_held = std::max(most_held, waiting.size() + task_by_end.size());
      for (const auto& [task, device] : std::exchange(waiting, {})) {
        if (schedule.try_start(task, now)) {
          task_by_end.emplace(now + true_paces[device] * sizes[task] / schedule.units(task), task);
        } else {
          waiting.emplace_back(task, device);
        }
      }
      most_solving = std::max(most_solving, task_by_end.size());
      if (task_by_end.empty()) break;
      const auto ending = task_by_end.extract(task_by_end.begin());
      now = ending.key();
      schedule.has_solved(ending.mapped(), now);
      schedule.release(ending.mapped());
    }
    EXPECT_TRUE(schedule.is_over());
  }

  double now = 0;
  std::vector<std::vector<std::size_t>> tasks_of;
  std::size_t most_held = 0;
  std::size_t most_solving = 0;
};

using Tasks = std::vector<std::size_t>;

Device stand_in(double pace, int units = 1, int workers = 1, double grain = 1e9) {
  return {"stand-in", units, workers, grain, pace};
}

TEST(Schedule, TakesTheLargestFirstAndEqualsInOrder) {
  EXPECT_EQ(Simulation({stand_in(1)}, {1}, {5, 90, 5, 0, 40}).tasks_of[0], (Tasks{1, 4, 0, 2, 3}));
}

TEST(Schedule, KeepsLargeMeshesFromASlowDeviceThatAsksFirst) {
  const Simulation run({stand_in(20), stand_in(1)}, {20, 1}, {1000, 1000, 1000, 50, 50});
  EXPECT_EQ(run.tasks_of[0], (Tasks{3, 4}));
  EXPECT_EQ(run.now, 3000);
}

TEST(Schedule, LearnsWhichDeviceIsSlow) {
  const Simulation run({stand_in(1), stand_in(1)}, {10, 1}, std::vector<double>(25, 100));
  // A third mesh would keep the slow device busy until 3000.
  EXPECT_EQ(run.tasks_of[0].size(), 2U);
  EXPECT_EQ(run.now, 2300);
}

TEST(Schedule, EndsNearTheBestPossibleOnMixedDevicesAndSizes) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    std::mt19937 random(seed);
    std::vector<double> sizes(150);
    for (double& size : sizes) size = 1000 << (random() % 9);
    const Simulation run({stand_in(10, 11, 12, 25'000), stand_in(2, 4, 8, 50'000), stand_in(2, 4, 8, 50'000)},
                         {14, 1, 3}, sizes);
    const double best = std::accumulate(sizes.begin(), sizes.end(), 0.0) / (11 / 14.0 + 4 + 4 / 3.0);
    EXPECT_LT(run.now, 1.15 * best) << "seed " << seed;
  }
}

TEST(Schedule, OverlapsSmallMeshesAndHoldsFewLargeOnes) {
  const Device device = stand_in(1, 4, 8, 100);
  const Simulation small({device}, {1}, std::vector<double>(20, 100));
  EXPECT_EQ(small.most_solving, 4U);
  EXPECT_EQ(small.most_held, 8U);
  const Simulation large({device}, {1}, std::vector<double>(20, 5000));
  EXPECT_EQ(large.most_solving, 1U);
  EXPECT_EQ(large.most_held, 3U);
}

TEST(Schedule, DoesNotLetSmallMeshesOvertakeALargeOneThatWaits) {
  Schedule schedule({stand_in(1, 2, 4, 100)}, {100, 100, 100});
  for (std::size_t task = 0; task < 3; ++task) {
    ASSERT_EQ(schedule.claim(0, 0), task);
    schedule.has_read(task, task == 1 ? 900 : 100);
  }
  EXPECT_TRUE(schedule.try_start(0, 0));
  EXPECT_FALSE(schedule.try_start(1, 0));
  EXPECT_FALSE(schedule.try_start(2, 0));
  schedule.has_solved(0, 1);
  EXPECT_TRUE(schedule.try_start(1, 1));
}

/// Tasks of one size on real threads. `solve` stands for the device.
struct OnThreads {
  OnThreads(const std::vector<Device>& devices, std::size_t count,
            const std::function<void(const Turn&, int units)>& solve, Callbacks callbacks = {})
      : solved_on(count) {
    callbacks.work = [&](const Turn& turn) {
      turn.solve(100, [&](int units) { solve(turn, units); });
      solved_on[turn.task].push_back(turn.device);
    };
    log = Workers::run(devices, std::vector<double>(count, 100), callbacks);
  }

  [[nodiscard]] std::ptrdiff_t solved(std::size_t times) const {
    return std::count_if(solved_on.begin(), solved_on.end(),
                         [&](const auto& on) { return on.size() == times; });
  }

  std::vector<std::vector<std::size_t>> solved_on;
  Log log;
};

/// A wait that only runs out if the test has failed.
bool arrives(const std::shared_future<void>& event) {
  return event.wait_for(std::chrono::seconds(60)) == std::future_status::ready;
}

TEST(Workers, RetireADeviceThatFailsMidwayAndMoveItsMeshes) {
  std::promise<void> retirement;
  const std::shared_future<void> retired = retirement.get_future().share();
  Callbacks callbacks;
  callbacks.on_retired = [&](std::size_t, const std::string&) { retirement.set_value(); };
  std::atomic<int> calls{0};
  const auto solve = [&](const Turn& turn, int) {
    if (turn.device == 0 && ++calls > 5) throw DeviceError("it fell off the bus");
    EXPECT_TRUE(turn.device == 0 || arrives(retired));
    std::this_thread::sleep_for(std::chrono::microseconds(100 * turn.device));
  };
  const OnThreads run({stand_in(1, 2, 4), stand_in(3, 2, 3), stand_in(9)}, 80, solve, callbacks);
  EXPECT_EQ(run.solved(1), 80);
  EXPECT_EQ(std::count(run.solved_on.begin(), run.solved_on.end(), Tasks{0}), 5);
  EXPECT_LE(calls, 7);
  EXPECT_EQ(run.log.devices[0].failure, "it fell off the bus");
  EXPECT_FALSE(run.log.devices[1].failure);
}

TEST(Workers, GiveTheLastMeshToADeviceThatHadDeclinedIt) {
  const OnThreads run({stand_in(1), stand_in(1000)}, 1, [](const Turn& turn, int) {
    if (turn.device == 0) throw DeviceError("gone");
  });
  EXPECT_EQ(run.solved_on[0], Tasks{1});
  EXPECT_EQ(run.log.device_errors[0], "gone");
}

TEST(Workers, EndWhenNoDeviceIsLeft) {
  const OnThreads run({stand_in(1, 2, 4), stand_in(2)}, 20, [](auto&, int) { throw DeviceError("gone"); });
  EXPECT_EQ(run.solved(0), 20);
  EXPECT_TRUE(run.log.devices[0].failure && run.log.devices[1].failure);
}

TEST(Workers, RetryAMeshThatLacksMemoryAloneAndThenElsewhere) {
  std::vector<int> units_tried;
  const OnThreads run({stand_in(1, 4, 8), stand_in(1e6)}, 1, [&](const Turn& turn, int units) {
    if (turn.device == 1) return;
    units_tried.push_back(units);
    throw MemoryError("too large");
  });
  EXPECT_EQ(units_tried, (std::vector{1, 4}));
  EXPECT_EQ(run.solved_on[0], Tasks{1});
  EXPECT_FALSE(run.log.devices[0].failure);
}

TEST(Workers, ReadTheNextMeshWhileOneIsSolved) {
  std::promise<void> reading;
  const std::shared_future<void> second_is_read = reading.get_future().share();
  std::atomic<int> solving{0};
  Workers::run({stand_in(1, 1, 2)}, {200, 100}, {[&](const Turn& turn) {
                 if (turn.task == 1) reading.set_value();
                 turn.solve(100, [&](int) {
                   EXPECT_EQ(++solving, 1);
                   EXPECT_TRUE(arrives(second_is_read));
                   --solving;
                 });
               }});
}

TEST(Workers, StartNothingAfterAStop) {
  std::atomic<int> started{0};
  Callbacks callbacks;
  callbacks.should_stop = [&] { return started >= 3; };
  const OnThreads run(
      {stand_in(1, 1, 4)}, 30, [&](auto&, int) { ++started; }, callbacks);
  EXPECT_EQ(run.solved(1), 3);
}

TEST(Workers, PassOnAnErrorThatIsNotADevices) {
  EXPECT_THROW(OnThreads({stand_in(1, 2, 4)}, 9, [](auto&, int) { throw std::logic_error("bug"); }),
               std::logic_error);
}

}  // namespace
}  // namespace flo::detail::batch
