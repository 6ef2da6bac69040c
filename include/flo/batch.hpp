#pragma once

// One job on many files, over all devices; see docs/batch.md. Needs the compiled library.

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "flo/file_job.hpp"

namespace flo {

enum class FileState { done, skipped, stalled, failed, cancelled };

/// The enumerator's name.
const char* name_of(FileState state);

/// One input of a batch, and what has become of it.
struct BatchFile {
  std::filesystem::path input;
  std::filesystem::path output;
  FileState state = FileState::cancelled;
  /// What the job would have exited with on this file alone. Unless that is `done`, the reason says why.
  Exit exit = Exit::stopped_short;
  std::string reason = "interrupted";
  /// If the output was written in this run.
  std::optional<FileReport> report = {};
};

struct BatchOptions {
  /// For the outputs. It is created if need be.
  std::filesystem::path folder;
  /// Keeps the inputs' folders below this one.
  std::optional<std::filesystem::path> relative_to = {};
  /// The outputs' extension, or empty for that of each input.
  std::string format = {};
  /// Redoes what an earlier run has done, and replaces files that are not that run's own.
  bool force = false;
  /// The most meshes in hand on each device; 0 leaves the number to flo.
  int workers = 0;
  /// Hears of each file that this run ends, and of how many it set out to do. It is called on the batch's
  /// threads, one at a time.
  std::function<void(const BatchFile&, std::size_t planned)> on_file = nullptr;
};

struct DeviceUse {
  std::string name;
  /// For which it had a mesh in hand.
  double seconds = 0;
  /// Why it was retired, if it was.
  std::optional<std::string> failure;
};

struct BatchSummary {
  /// In the order given.
  std::vector<BatchFile> files;
  std::vector<DeviceUse> devices;
  double seconds = 0;
  /// Each of them, also passed to the job's `on_warning`, names its file or device.
  std::vector<std::string> warnings;
};

/// The job's `device` may be a list with commas, and "auto" is every usable device. Its `interrupt` and
/// `progress` are called on many threads at once; a mesh that they cancel is not written. A bad file fails
/// alone. Throws OptionError if outputs clash with each other, with inputs or with files that flo cannot
/// vouch for, InputError if the folder cannot be used, and DeviceError if a device that was named cannot.
BatchSummary run_batch(const FileJob& job, const std::vector<std::filesystem::path>& inputs,
                       const BatchOptions& options);

/// A failure outranks a stall, so that a script that accepts a stall does not miss one.
Exit exit_of(const std::vector<BatchFile>& files);

/// Lists the files that did not reach the goal, and why.
std::string complaint_about(const std::vector<BatchFile>& files);

}  // namespace flo
