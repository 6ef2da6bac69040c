#pragma once

// From white surfaces to an atlas, for a whole study; see docs/cortex.md. Needs the compiled library.

#include <filesystem>
#include <string>
#include <vector>

#include "flo/batch.hpp"

namespace flo {

struct CortexOptions : Options {
  /// Laid out like FreeSurfer's fsaverage.
  std::filesystem::path template_folder;
  /// "lh" or "rh", or empty for those that each subject has.
  std::string hemisphere = {};
  /// As in RegisterOptions.
  double strength = 1;
};

/// Runs `FileJob(options)`, or a copy with callbacks, as a batch of the subjects' hemispheres, and writes the
/// study's table. Throws as run_batch does.
BatchSummary run_cortex(const FileJob& job, const CortexOptions& options,
                        const std::vector<std::filesystem::path>& subjects, const BatchOptions& batch);

/// What run_cortex does before and after its batch, for a front end that runs the batch itself. A subject
/// that has no white surface gets the name of one, so that it fails alone.
std::vector<std::filesystem::path> white_surfaces(const CortexOptions& options,
                                                  const std::vector<std::filesystem::path>& subjects,
                                                  const std::filesystem::path& folder);
void write_study_table(const std::filesystem::path& folder, const std::vector<BatchFile>& files);

namespace detail {

template <>
struct FromFile<CortexOptions> {
  static Recipe recipe(const CortexOptions& options);
  static Solution solve(const FileTask& task, const CortexOptions& options);
};

}  // namespace detail
}  // namespace flo
