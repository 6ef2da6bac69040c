#pragma once

#include <filesystem>
#include <functional>

#include "flo/file_job.hpp"
#include "flo/io/outputs.hpp"

namespace flo::detail {

struct FileJobAccess {
  static const Recipe& recipe(const FileJob& job) { return job.recipe_; }
  static Solution solve(const FileJob& job, const FileTask& task) { return job.solve_(task); }
};

/// Stands between reading and writing, and calls the job. That is how a batch makes a mesh wait for its
/// device.
using Solve = std::function<Solution(FileTask&)>;

/// Is called once the outputs are written, and before they take their places.
using OnWritten = std::function<void(const FileReport&, const io::AllOrNone&)>;

FileReport run_file(const FileJob& job, const std::filesystem::path& input,
                    const std::filesystem::path& output, const Solve& solve,
                    const OnWritten& on_written = nullptr);

/// The job's held vertices, with those of its index files.
Held read_held(const FileJob& job, Index vertex_count, const std::function<void(const std::string&)>& warn);

/// The index files, and those of the job's own.
std::vector<std::filesystem::path> side_files(const FileJob& job);

}  // namespace flo::detail
