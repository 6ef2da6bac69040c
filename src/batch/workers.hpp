#pragma once

// The threads that carry out a Schedule. They know nothing of meshes or files.

#include <chrono>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

#include "flo/types/errors.hpp"
#include "schedule.hpp"

namespace flo::detail::batch {

/// A task in the hands of a worker.
struct Turn {
  std::size_t task;
  std::size_t device;
  /// By the estimated size.
  int units;
  /// Call it once, between reading and writing. Waits for the device, then calls `solver` with its units.
  std::function<void(double size, const std::function<void(int units)>& solver)> solve;
};

/// Unwinds a task that is to go back in the queue. It is no std::exception, so that handlers let it pass.
struct Withdrawn {};

struct Callbacks {
  /// Called on many threads at once. MemoryError moves the task, and any other DeviceError retires the device
  /// too. Other exceptions end the batch.
  std::function<void(const Turn&)> work;
  /// Once this is true no more tasks start.
  std::function<bool()> should_stop = [] { return false; };
  std::function<void(std::size_t device, const std::string& reason)> on_retired = [](auto, const auto&) {};
};

struct DeviceLog {
  /// For which it held a task.
  double seconds = 0;
  /// Why it was retired, if it was.
  std::optional<std::string> failure;
};

struct Log {
  std::vector<DeviceLog> devices;
  /// For each task, its last DeviceError.
  std::vector<std::string> device_errors;
};

class Workers {
 public:
  /// Returns when `work` has returned for every task that has a device left, or after a stop.
  static Log run(const std::vector<Device>& devices, const std::vector<double>& sizes, Callbacks callbacks) {
    Workers workers(devices, sizes, std::move(callbacks));
    std::vector<std::thread> threads;
    workers.keeping_error([&] {
      for (std::size_t device = 0; device < devices.size(); ++device) {
        for (std::size_t n = std::min<std::size_t>(devices[device].workers, sizes.size()); n > 0; --n) {
          threads.emplace_back([&workers, device] { workers.keeping_error([&] { workers.serve(device); }); });
        }
      }
    });
    for (std::thread& thread : threads) thread.join();
    if (workers.error_) std::rethrow_exception(workers.error_);
    return std::move(workers.log_);
  }

 private:
  Workers(const std::vector<Device>& devices, const std::vector<double>& sizes, Callbacks callbacks)
      : callbacks_(std::move(callbacks)),
        schedule_(devices, sizes),
        log_{std::vector<DeviceLog>(devices.size()), std::vector<std::string>(sizes.size())} {}

  [[nodiscard]] double now() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

  template <class Change>
  void change(const Change& apply) {
    const std::lock_guard lock(mutex_);
    apply();
    changed_.notify_all();
  }

  template <class Action>
  void keeping_error(const Action& action) {
    try {
      action();
    } catch (...) {
      change([&] { error_ = error_ ? error_ : std::current_exception(); });
    }
  }

  [[nodiscard]] bool must_leave(std::size_t device) const {
    return error_ || schedule_.is_retired(device) || callbacks_.should_stop();
  }

  void serve(std::size_t device) {
    while (const std::optional<Turn> turn = next_turn(device)) {
      try {
        callbacks_.work(*turn);
        end_turn(*turn, &Schedule::release);
      } catch (const Withdrawn&) {
        end_turn(*turn, &Schedule::hand_back);
      } catch (const MemoryError& error) {
        log_.device_errors[turn->task] = error.what();
        end_turn(*turn, &Schedule::lacked_memory);
      } catch (const DeviceError& error) {
        log_.device_errors[turn->task] = error.what();
        retire(device, error.what());
        end_turn(*turn, &Schedule::hand_back);
      }
    }
  }

  /// A worker stays until the batch is over, as a task may yet come back from another device.
  std::optional<Turn> next_turn(std::size_t device) {
    std::unique_lock lock(mutex_);
    for (; !must_leave(device) && !schedule_.is_over(); changed_.wait(lock)) {
      const bool was_idle = schedule_.is_idle(device);
      const std::optional<std::size_t> task = schedule_.claim(device, now());
      if (!task) continue;
      if (was_idle) log_.devices[device].seconds -= now();
      changed_.notify_all();
      return Turn{
          *task, device, schedule_.units(*task),
          [this, task, device](double size, const auto& solver) { solve(*task, device, size, solver); }};
    }
    // Nothing else tells those who wait that a stop was asked for.
    changed_.notify_all();
    return std::nullopt;
  }

  void solve(std::size_t task, std::size_t device, double size, const std::function<void(int)>& solver) {
    std::unique_lock lock(mutex_);
    schedule_.has_read(task, size);
    changed_.wait(lock, [&] { return must_leave(device) || schedule_.try_start(task, now()); });
    if (must_leave(device)) throw Withdrawn();
    const int units = schedule_.units(task);
    changed_.notify_all();
    lock.unlock();
    solver(units);
    change([&] { schedule_.has_solved(task, now()); });
  }

  void end_turn(const Turn& turn, void (Schedule::*ending)(std::size_t)) {
    change([&] {
      (schedule_.*ending)(turn.task);
      if (schedule_.is_idle(turn.device)) log_.devices[turn.device].seconds += now();
    });
  }

  void retire(std::size_t device, const std::string& reason) {
    bool is_first = false;
    change([&] {
      is_first = !schedule_.is_retired(device);
      if (is_first) log_.devices[device].failure = reason;
      schedule_.retire(device);
    });
    if (is_first) callbacks_.on_retired(device, reason);
  }

  const Callbacks callbacks_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  std::condition_variable changed_;
  Schedule schedule_;
  Log log_;
  std::exception_ptr error_;
};

}  // namespace flo::detail::batch
