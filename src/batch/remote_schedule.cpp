#include "flo/batch_plan.hpp"
#include "flo/detail/core/stopwatch.hpp"
#include "machine.hpp"
#include "schedule.hpp"

namespace flo {

struct BatchSchedule::State {
  explicit State(const std::vector<BatchTask>& tasks)
      : sizes(detail::batch::estimate_triangles(tasks)), schedule({}, sizes, /*awaits_devices=*/true) {}

  std::vector<double> sizes;
  detail::batch::Schedule schedule;
  detail::Stopwatch clock;
};

BatchSchedule::BatchSchedule(const std::vector<BatchTask>& tasks) : state_(std::make_unique<State>(tasks)) {}
BatchSchedule::~BatchSchedule() = default;

std::size_t BatchSchedule::add_device(const BatchDevice& device, int meshes_at_once) {
  return state_->schedule.add_device(detail::batch::remote_device(device, meshes_at_once));
}

void BatchSchedule::remove_device(std::size_t device) { state_->schedule.retire(device); }

// Reading and writing happen out of sight, so they count as solving.
std::optional<std::size_t> BatchSchedule::claim(std::size_t device) {
  auto& [sizes, schedule, clock] = *state_;
  const std::optional<std::size_t> task = schedule.claim(device, clock.seconds());
  if (!task) return task;
  schedule.has_read(*task, sizes[*task]);
  schedule.try_start(*task, clock.seconds());
  return task;
}

void BatchSchedule::finish(std::size_t task, bool was_solved) {
  if (was_solved) state_->schedule.has_solved(task, state_->clock.seconds());
  state_->schedule.release(task);
}

void BatchSchedule::hand_back(std::size_t task) { state_->schedule.hand_back(task); }

}  // namespace flo
