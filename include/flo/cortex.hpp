#pragma once

// From white surfaces to an atlas, for a whole study; see docs/cortex.md. Needs the compiled library.

#include <filesystem>
#include <string>
#include <vector>

#include "flo/batch.hpp"

namespace flo {

struct CortexOptions : Options {
  std::filesystem::path template_folder;
  std::string hemisphere = {};
  double strength = 1;
  /// A file, or the name of one that each subject has; see docs/cortex.md.
  std::string mask = {};
};

inline JobTable table_of(CortexOptions& own) {
  // The template's own files are recorded for each hemisphere.
  constexpr Option::Role chooses = Option::Role::chooses_inputs;
  return {
      "cortex",
      "Register each subject's cortex to an atlas",
      {{"template", &own.template_folder, "DIR", "A folder such as fsaverage or fs_LR", {}, chooses},
       {"hemi", &own.hemisphere, "lh|rh", "By default, those that each subject has", {}, chooses},
       {"strength",
        &own.strength,
        "S",
        "As for register: more gives a closer match and more distortion",
        {0, 100}},
       {"mask", &own.mask, "NAME", "The vertices that count: a file, or a subject's label/lh.NAME.label"}}};
}

/// Runs `FileJob(options)`, or a copy with callbacks, as a batch of the subjects' hemispheres, and writes the
/// study's table. Throws as run_batch does.
BatchSummary run_cortex(const FileJob& job, const CortexOptions& options,
                        const std::vector<std::filesystem::path>& subjects, const BatchOptions& batch);

/// What run_cortex does before and after its batch, for a front end that runs the batch itself.
class Study {
 public:
  /// Throws InputError or OptionError.
  Study(const CortexOptions& options, const std::vector<std::filesystem::path>& subjects,
        std::filesystem::path folder, bool force);

  /// The batch's inputs. A subject that has no white surface gets the name of one, so that it fails alone.
  [[nodiscard]] const std::vector<std::filesystem::path>& white_surfaces() const { return white_surfaces_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  /// Writes the study's tables, and sets aside the results that no longer hold.
  void finish(const std::vector<BatchFile>& files) const;

 private:
  void find_surfaces(const std::vector<std::filesystem::path>& subjects,
                     const std::vector<std::string>& sides);

  std::filesystem::path template_folder_;
  std::filesystem::path folder_;
  bool force_;
  std::vector<std::filesystem::path> white_surfaces_;
  /// The names of those among the subjects that are templates.
  std::vector<std::string> left_out_;
  std::vector<std::string> warnings_;
};

detail::LayOut layout_of(const CortexOptions& options);

namespace detail {
Solution solve_file(const FileTask& task, const CortexOptions& options);
}  // namespace detail
}  // namespace flo
