#pragma once

// The figures of each hemisphere, and the table of the study that gathers them.

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "flo/batch.hpp"
#include "flo/types/report.hpp"
#include "flo/types/vertex_data.hpp"
#include "layout.hpp"

namespace flo::detail::cortex {

/// A table of one row. `mended` is the account of what was.
std::string figures_table(const Hemisphere& output, const Report& report, const std::string& mended);

/// The area and thickness of one hemisphere's regions.
class RegionTable {
 public:
  /// The study's, which has the rows of all its hemispheres.
  static constexpr const char* name = "regions.csv";

  RegionTable(const Hemisphere& output, bool is_good);

  /// Vertices without area do not count. The thickness may be null.
  void add(const std::string& annotation, const std::map<double, std::string>& regions,
           const std::vector<double>& keys, const std::vector<double>& areas, const VertexData* thickness);
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string start_of_rows_;
  std::string text_;
};

/// study.csv. It is about every subject in the folder, since several runs may share a study. Its hemispheres
/// have folders that are relative to the study's.
class StudyTable {
 public:
  static constexpr const char* name = "study.csv";

  /// Has each hemisphere's own figures, unless the table that is there tells of a later failure.
  explicit StudyTable(fs::path folder);

  /// Throws OptionError unless the tables that are there are as flo wrote them.
  void refuse_if_foreign() const;

  void note(const BatchFile& file);
  void remove(const Hemisphere& output) { rows_.erase({cell_for(output), output.side}); }
  /// Of those that have a folder.
  [[nodiscard]] std::vector<Hemisphere> failed() const;
  /// With the table of regions.
  void write(bool force) const;

 private:
  /// The subject's cell, and the side.
  using Key = std::pair<std::string, std::string>;
  static std::string cell_for(const Hemisphere& output);
  [[nodiscard]] std::string regions() const;

  fs::path folder_;
  std::vector<Hemisphere> with_folders_;
  std::map<Key, std::string> figures_;
  std::map<Key, std::string> rows_;
  /// Whether the table that is there has only rows that flo could have written.
  bool looks_own_ = true;
};

}  // namespace flo::detail::cortex
