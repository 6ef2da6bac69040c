#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "device.hpp"

namespace flo::detail::batch {

/// Decides which device takes which task, and when. It has no threads, files or clock: `now` is the caller's,
/// in seconds. A task is claimed, read, started, solved, written and released.
class Schedule {
 public:
  /// With `awaits_devices`, a task that no device can take stays in the queue for one that is added later.
  Schedule(const std::vector<Device>& devices, const std::vector<double>& sizes, bool awaits_devices = false)
      : awaits_devices_(awaits_devices) {
    for (const Device& device : devices) add_device(device);
    for (const double size : sizes) tasks_.push_back({std::max(1.0, size)});
    for (std::size_t task = 0; task < tasks_.size(); ++task) enqueue(task);
  }

  std::size_t add_device(const Device& device) {
    devices_.push_back(device);
    paces_.add(device);
    held_.emplace_back();
    retired_.push_back(false);
    return devices_.size() - 1;
  }

  /// The largest task that the device can take without holding up the batch, if it has room for one.
  std::optional<std::size_t> claim(std::size_t device, double now) {
    if (queue_.empty() || retired_[device] || !has_room(device)) return std::nullopt;
    const std::vector<Forecast> forecasts = forecast_all(now);
    const double even_end = end_if_shared_evenly(forecasts);
    const auto found = std::find_if(queue_.begin(), queue_.end(), [&](const auto& entry) {
      const double end = end_on(device, entry.second, forecasts);
      return end != never && (end <= even_end || end <= earliest_end(entry.second, forecasts));
    });
    if (found == queue_.end()) return std::nullopt;
    const std::size_t task = found->second;
    dequeue(task);
    tasks_[task].device = device;
    tasks_[task].stage = Stage::reading;
    held_[device].push_back(task);
    return task;
  }

  /// The size is known now, and no longer estimated.
  void has_read(std::size_t task, double size) {
    tasks_[task].size = std::max(1.0, size);
    tasks_[task].stage = Stage::waiting;
  }

  /// False while too few units are free. Tasks start in turn, so that small ones do not starve a large one.
  bool try_start(std::size_t task, double now) {
    const std::size_t device = tasks_[task].device;
    const std::vector<std::size_t>& held = held_[device];
    const auto is_waiting = [&](std::size_t other) { return tasks_[other].stage == Stage::waiting; };
    if (*std::find_if(held.begin(), held.end(), is_waiting) != task) return false;
    int needed = units(task);
    for (const std::size_t other : held) needed += tasks_[other].stage == Stage::solving ? units(other) : 0;
    if (needed > devices_[device].units) return false;
    tasks_[task].stage = Stage::solving;
    tasks_[task].started = now;
    return true;
  }

  void has_solved(std::size_t task, double now) {
    Task& solved = tasks_[task];
    paces_.learn(solved.device, solved.size, (now - solved.started) * units(task));
    solved.stage = Stage::writing;
  }

  /// At any stage: the task needs nothing more.
  void release(std::size_t task) {
    std::vector<std::size_t>& held = held_[tasks_[task].device];
    held.erase(std::find(held.begin(), held.end(), task));
  }

  /// At any stage: the task goes back in the queue, unless no device is left for it.
  void hand_back(std::size_t task) {
    release(task);
    enqueue(task);
  }

  /// The task tries again with its device to itself, and after that on another.
  void lacked_memory(std::size_t task) {
    Task& failed = tasks_[task];
    const bool was_alone = units(task) == devices_[failed.device].units;
    (was_alone ? failed.too_large_for : failed.alone_on).insert(failed.device);
    hand_back(task);
  }

  /// The device claims nothing more. What it holds must still be released or handed back.
  void retire(std::size_t device) {
    retired_[device] = true;
    for (auto entry = queue_.begin(); entry != queue_.end();) {
      const std::size_t task = (entry++)->second;
      if (!has_device(task)) dequeue(task);
    }
  }

  [[nodiscard]] bool is_retired(std::size_t device) const { return retired_[device]; }
  [[nodiscard]] bool is_idle(std::size_t device) const { return held_[device].empty(); }
  [[nodiscard]] bool is_over() const {
    return queue_.empty() &&
           std::all_of(held_.begin(), held_.end(), [](const auto& held) { return held.empty(); });
  }

  /// Of the device that has claimed the task.
  [[nodiscard]] int units(std::size_t task) const { return units_on(tasks_[task].device, task); }

 private:
  static constexpr double never = std::numeric_limits<double>::infinity();

  enum class Stage { reading, waiting, solving, writing };

  struct Task {
    double size;
    std::size_t device = 0;
    Stage stage = Stage::reading;
    double started = 0;
    std::set<std::size_t> alone_on = {};
    std::set<std::size_t> too_large_for = {};
  };

  struct Forecast {
    double pace;
    /// Seconds until each unit has solved what the device holds, the soonest first.
    std::vector<double> free_in;
  };

  void enqueue(std::size_t task) {
    if (!has_device(task)) return;
    queue_.emplace(-tasks_[task].size, task);
    queued_size_ += tasks_[task].size;
  }

  void dequeue(std::size_t task) {
    queue_.erase({-tasks_[task].size, task});
    queued_size_ -= tasks_[task].size;
  }

  [[nodiscard]] bool can_run(std::size_t device, std::size_t task) const {
    return !retired_[device] && tasks_[task].too_large_for.count(device) == 0;
  }

  [[nodiscard]] bool has_device(std::size_t task) const {
    for (std::size_t device = 0; device < devices_.size(); ++device) {
      if (can_run(device, task)) return true;
    }
    return awaits_devices_;
  }

  [[nodiscard]] int units_on(std::size_t device, std::size_t task) const {
    const Device& on = devices_[device];
    return tasks_[task].alone_on.count(device) > 0 ? on.units : on.units_for(tasks_[task].size);
  }

  /// Bounds memory: of meshes that fill the device, one is read while one is solved and one is written.
  [[nodiscard]] bool has_room(std::size_t device) const {
    int held_units = 0;
    for (const std::size_t task : held_[device]) held_units += units(task);
    const Device& on = devices_[device];
    return held_units <= 2 * on.units && held_[device].size() < static_cast<std::size_t>(on.workers);
  }

  [[nodiscard]] Forecast forecast(std::size_t device, double now) const {
    Forecast result{paces_.of(device), std::vector<double>(devices_[device].units)};
    for (const Stage stage : {Stage::solving, Stage::waiting, Stage::reading}) {
      for (const std::size_t task : held_[device]) {
        if (tasks_[task].stage != stage) continue;
        const int count = units(task);
        const double spent = stage == Stage::solving ? now - tasks_[task].started : 0;
        // A task that is late is expected to be as late again.
        const double left = std::abs(result.pace * tasks_[task].size / count - spent);
        std::fill_n(result.free_in.begin(), count, result.free_in[count - 1] + left);
        std::sort(result.free_in.begin(), result.free_in.end());
      }
    }
    return result;
  }

  [[nodiscard]] std::vector<Forecast> forecast_all(double now) const {
    std::vector<Forecast> all;
    for (std::size_t device = 0; device < devices_.size(); ++device) all.push_back(forecast(device, now));
    return all;
  }

  /// When the batch would end if its work could be divided at will.
  [[nodiscard]] double end_if_shared_evenly(const std::vector<Forecast>& forecasts) const {
    double size = queued_size_;
    double size_per_second = 0;
    for (std::size_t device = 0; device < devices_.size(); ++device) {
      if (retired_[device]) continue;
      const auto& [pace, free_in] = forecasts[device];
      size += std::accumulate(free_in.begin(), free_in.end(), 0.0) / pace;
      size_per_second += std::min(devices_[device].units, devices_[device].workers) / pace;
    }
    return size / size_per_second;
  }

  [[nodiscard]] double end_on(std::size_t device, std::size_t task,
                              const std::vector<Forecast>& forecasts) const {
    if (!can_run(device, task)) return never;
    const int count = units_on(device, task);
    return forecasts[device].free_in[count - 1] + forecasts[device].pace * tasks_[task].size / count;
  }

  [[nodiscard]] double earliest_end(std::size_t task, const std::vector<Forecast>& forecasts) const {
    double earliest = never;
    for (std::size_t device = 0; device < devices_.size(); ++device) {
      earliest = std::min(earliest, end_on(device, task, forecasts));
    }
    return earliest;
  }

  bool awaits_devices_;
  std::vector<Device> devices_;
  Paces paces_;
  std::vector<Task> tasks_;
  /// Minus the size, then the task: the largest first, and equals in the order given.
  std::set<std::pair<double, std::size_t>> queue_;
  double queued_size_ = 0;
  /// For each device, in the order claimed.
  std::vector<std::vector<std::size_t>> held_;
  std::vector<bool> retired_;
};

}  // namespace flo::detail::batch
