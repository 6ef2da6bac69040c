#pragma once

// The figures of each hemisphere, and the table of the study that gathers them.

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "flo/batch.hpp"
#include "flo/types/report.hpp"
#include "layout.hpp"

namespace flo::detail::cortex {

/// Why a registration deserves a look, or nothing.
std::string doubt_about(const Report& report);

/// A table of one row.
std::string figures_table(const Hemisphere& output, const Report& report);

/// study.csv. It is about every subject in the folder, since several runs may share a study. Its hemispheres
/// have folders that are relative to the study's.
class StudyTable {
 public:
  static constexpr const char* name = "study.csv";

  /// Has each hemisphere's own figures, unless the table that is there tells of a later failure.
  explicit StudyTable(fs::path folder);

  /// Throws OptionError unless the table that is there is as flo wrote it.
  void refuse_if_foreign() const;

  void note(const BatchFile& file);
  void remove(const Hemisphere& output) { rows_.erase({cell_for(output), output.side}); }
  /// Of those that have a folder.
  [[nodiscard]] std::vector<Hemisphere> failed() const;
  void write(bool force) const;

 private:
  /// The subject's cell, and the side.
  using Key = std::pair<std::string, std::string>;
  static std::string cell_for(const Hemisphere& output);

  fs::path folder_;
  std::vector<Hemisphere> with_folders_;
  std::map<Key, std::string> figures_;
  std::map<Key, std::string> rows_;
  /// Whether the table that is there has only rows that flo could have written.
  bool looks_own_ = true;
};

}  // namespace flo::detail::cortex
