#pragma once

#include <CLI/CLI.hpp>
#include <vector>

#include "arguments.hpp"

namespace flo::cli {

struct JobEntry {
  const char* name;
  const char* summary;
  /// Null for a job that `batch` does not take.
  const char* batch_summary;
  /// Adds the job's own options, and has the command set `arguments.job` once they are parsed.
  void (*describe)(CLI::App& command, Arguments& arguments);
  bool has_frames = false;
};

const std::vector<JobEntry>& jobs();

}  // namespace flo::cli
