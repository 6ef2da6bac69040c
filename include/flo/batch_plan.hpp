#pragma once

// The parts of run_batch, for those who hand the files to other processes, as flo.distributed does.

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "flo/batch.hpp"

namespace flo {

/// All that a worker needs to know of its file. Only flo understands `origin`.
struct BatchTask {
  /// The file's place among the inputs.
  std::size_t file = 0;
  std::filesystem::path input;
  std::filesystem::path output;
  /// The batch's, and the output's name below it.
  std::filesystem::path folder;
  std::filesystem::path name;
  std::string origin;
  bool force = false;
};

/// Which file becomes which, and what an earlier run has done.
class BatchPlan {
 public:
  /// Touches nothing. Throws OptionError as run_batch does.
  BatchPlan(const FileJob& job, const std::vector<std::filesystem::path>& inputs,
            const BatchOptions& options);

  /// Each is `skipped`, or else `cancelled` and has a task.
  [[nodiscard]] const std::vector<BatchFile>& files() const { return files_; }
  [[nodiscard]] const std::vector<BatchTask>& tasks() const { return tasks_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  /// Creates the folder, and keeps batches that would write other results there away from the outputs, for as
  /// long as the returned object lives. Throws InputError if that fails, or such a batch is running.
  [[nodiscard]] std::shared_ptr<void> claim_outputs() const;

 private:
  std::filesystem::path folder_;
  std::vector<BatchFile> files_;
  std::vector<BatchTask> tasks_;
  std::vector<BatchTask> skipped_;
  std::vector<std::string> warnings_;
};

/// Runs the job on its device, and records the output as done. It throws nothing: the file fails instead.
/// With `may_use_host`, the host takes over from a GPU that fails.
BatchFile run_task(const FileJob& job, const BatchTask& task, bool may_use_host);

/// A warning about a file, on one line, that starts with its name.
std::string naming(const BatchFile& file, const std::string& warning);

struct BatchDevice {
  std::string name;
  int threads = 0;
};

/// The devices of a list such as "cuda,host", with the host threads that each should have when it takes one
/// mesh at a time. It takes none of any GPU's memory. Throws OptionError or DeviceError as run_batch does.
std::vector<BatchDevice> batch_devices(const std::string& list, int threads);

/// Throws OptionError unless each is a device's name.
std::vector<std::string> split_devices(const std::string& list);

/// Says which device should take which task next, as devices come and go. It learns their speeds.
class BatchSchedule {
 public:
  explicit BatchSchedule(const std::vector<BatchTask>& tasks);
  BatchSchedule(const BatchSchedule&) = delete;
  BatchSchedule& operator=(const BatchSchedule&) = delete;
  ~BatchSchedule();

  /// Returns its number.
  std::size_t add_device(const BatchDevice& device, int meshes_at_once);
  /// What it has claimed must still be finished or handed back.
  void remove_device(std::size_t device);

  /// Nothing if the device is busy, or would hold up the batch with any task that is left.
  std::optional<std::size_t> claim(std::size_t device);
  /// Only a mesh that was solved tells of its device's speed.
  void finish(std::size_t task, bool was_solved);
  /// The task can be claimed again.
  void hand_back(std::size_t task);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace flo
