#pragma once

// A job from file to file, as the tool runs it. Needs the compiled library.

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "flo/detail/file_job/task.hpp"
#include "flo/types/options.hpp"

namespace flo {

namespace detail {
struct FileJobAccess;
}

/// The tool's exit status.
enum class Exit { done = 0, bad_file = 1, wrong_usage = 2, stopped_short = 3, device_failure = 4 };

struct Failure {
  Exit exit;
  std::string message;
};

/// Of the exception that is being handled.
Failure current_failure();

/// Any job with its options.
class FileJob {
 public:
  /// From the options of a job, such as FairOptions, or from SpinFileOptions. Include that job's header too.
  template <class JobOptions>
  explicit FileJob(JobOptions own)
      : options(own),
        recipe_(table_of(own), layout_of(own)),
        solve_([own](const detail::FileTask& task) { return solve_file(task, own); }) {
    if (const Held* own_held = table_of(own).held) held = *own_held;
  }

  [[nodiscard]] const std::string& name() const { return recipe_.name; }

  /// These two start as the job's own.
  Options options;
  Held held;
  /// Index files. The pins are added to those of `held`, and the region replaces its region.
  std::vector<std::filesystem::path> pin_files;
  std::optional<std::filesystem::path> region_file;
  /// If `held` was made from a mask, its length. A mesh with another number of vertices is refused.
  std::optional<Index> mask_size;
  /// Where the files that a model names may lie, beside its own folder.
  std::vector<std::filesystem::path> allowed_folders;
  /// A folder for the input and the mesh after each step, as frame_0000, frame_0001 and so on.
  std::optional<std::filesystem::path> frames;

  /// Stands in for that of `options`.
  std::function<bool()> interrupt;
  /// Hears each warning once, as it arises.
  std::function<void(const std::string&)> on_warning;
  /// Hears "reading", "setting up" and "writing".
  std::function<void(const std::string&)> on_stage;

 private:
  friend struct detail::FileJobAccess;

  detail::Recipe recipe_;
  std::function<detail::Solution(const detail::FileTask&)> solve_;
};

struct FileReport {
  Report report;
  /// Polygons as stored.
  Index faces = 0;
  double read_seconds = 0;
  /// With the frames.
  double write_seconds = 0;
  /// Of reading, of the job and of writing.
  std::vector<std::string> warnings;

  [[nodiscard]] Exit exit() const {
    return report.status == Status::stalled || report.status == Status::cancelled ? Exit::stopped_short
                                                                                  : Exit::done;
  }
};

/// Checks the output, reads the input, runs the job, and writes the best mesh with the job's arrays. The
/// output may be the input, but no other file that the job reads. Throws InputError, OptionError or
/// DeviceError, and then leaves the output untouched.
FileReport run_file(const FileJob& job, const std::filesystem::path& input,
                    const std::filesystem::path& output);

}  // namespace flo
