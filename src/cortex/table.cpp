#include <iomanip>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "batch/records.hpp"
#include "table.hpp"

#include "flo/io/detail/links.hpp"
#include "flo/text.hpp"
#include "message.hpp"

namespace flo::detail::cortex {
namespace {

constexpr std::string_view heading =
    "subject,hemisphere,status,vertices,depth_correlation,curvature_correlation,rigid_depth_correlation,"
    "distortion,area_distortion,reason\n";

/// A spreadsheet would run a cell that starts like a formula.
std::string cell(const std::string& words) {
  std::string quoted = words.find_first_of("=+-@") == 0 ? "\"'" : "\"";
  for (const char c : on_one_line(words)) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string row(const Hemisphere& output, const char* status, const std::string& figures,
                const std::string& reason) {
  return text(cell(output.subject()), ',', output.side, ',', status, ',', figures, ',',
              reason.empty() ? "" : cell(reason), '\n');
}

}  // namespace

// Sound hemispheres lie well inside these limits, and a right one taken for a left one well outside.
std::string doubt_about(const Report& report) {
  const auto shown = [&](const char* name) { return text(std::setprecision(2), report.figures.at(name)); };
  if (report.figures.at("rigid_correlation_1") < 0.3)
    return "no rotation fits the template (the best correlates " + shown("rigid_correlation_1") +
           "); is it the other hemisphere, or a mirror image?";
  if (report.figures.at("correlation_1") < 0.7)
    return "its depth correlates only " + shown("correlation_1") + " with the template's";
  if (report.figures.at("area_distortion") > 0.7) return "its area distortion is " + shown("area_distortion");
  return {};
}

std::string figures_table(const Hemisphere& output, const Report& report) {
  const auto figure = [&](const char* name) {
    return report.figures.count(name) > 0 ? text(std::fixed, std::setprecision(4), report.figures.at(name))
                                          : "";
  };
  return std::string(heading) +
         row(output, report.converged() ? "good" : "doubtful",
             text(report.vertices, ',', figure("correlation_1"), ',', figure("correlation_2"), ',',
                  figure("rigid_correlation_1"), ',', std::fixed, std::setprecision(4), report.distortion,
                  ',', figure("area_distortion")),
             report.reason);
}

std::string StudyTable::cell_for(const Hemisphere& output) { return cell(output.subject()); }

StudyTable::StudyTable(fs::path folder) : folder_(std::move(folder)) {
  std::error_code absent;
  const fs::file_time_type written = last_write_time(folder_ / name, absent);
  std::set<Key> are_newer;
  for (const auto& entry : fs::directory_iterator(folder_, absent)) {
    for (const char* side : {"lh", "rh"}) {
      const Hemisphere& output = with_folders_.emplace_back(Hemisphere{entry.path().filename(), side});
      const std::string table = files::contents_if_readable(folder_ / figures_of(output)).value_or("");
      if (!files::starts_with(table, heading)) continue;
      figures_[{cell_for(output), side}] = table.substr(heading.size());
      if (last_write_time(folder_ / figures_of(output), absent) > written)
        are_newer.emplace(cell_for(output), side);
    }
  }
  rows_ = figures_;
  std::istringstream old(files::contents_if_readable(folder_ / name).value_or(std::string(heading)));
  std::string line;
  looks_own_ = std::getline(old, line) && line + '\n' == heading;
  while (std::getline(old, line)) {
    // Quotes within the subject's cell are doubled, so an odd one ends it.
    std::size_t end = line.find('"', 1);
    while (end != std::string::npos && line[end + 1] == '"') end = line.find('"', end + 2);
    const bool is_row = end != std::string::npos && line.size() > end + 5;
    const Key key = is_row ? Key(line.substr(0, end + 1), line.substr(end + 2, 2)) : Key();
    const std::string rest = is_row ? line.substr(end + 5) : "";
    const bool has_no_figures =
        files::starts_with(rest, "failed,,,,,,,") || files::starts_with(rest, "cancelled,,,,,,,");
    if (are_newer.count(key) > 0) continue;
    if (has_no_figures) rows_[key] = line + '\n';
    looks_own_ = looks_own_ && is_row && (rows_.count(key) == 0 || rows_[key] == line + '\n');
  }
}

void StudyTable::refuse_if_foreign() const {
  // Studies of version 1 have no record of their table.
  const batch::Record record(folder_, name);
  const std::optional<std::string> objection = record.objection_to_replacing(name);
  if (objection && !(record.is_empty() && looks_own_)) throw OptionError(batch::refusal_of({*objection}));
}

void StudyTable::note(const BatchFile& file) {
  const Hemisphere output = Hemisphere::of(file.output);
  const Key key(cell_for(output), output.side);
  if (file.state == FileState::failed || file.state == FileState::cancelled) {
    rows_[key] = row(output, name_of(file.state), ",,,,,", file.reason);
  } else if (figures_.count(key) > 0) {
    rows_[key] = figures_[key];
  }
}

std::vector<Hemisphere> StudyTable::failed() const {
  std::vector<Hemisphere> found;
  for (const Hemisphere& output : with_folders_) {
    const auto entry = rows_.find({cell_for(output), output.side});
    if (entry != rows_.end() &&
        files::starts_with(entry->second, text(cell_for(output), ',', output.side, ",failed,")))
      found.push_back(output);
  }
  return found;
}

void StudyTable::write(bool force) const {
  if (!force) refuse_if_foreign();
  io::AllOrNone outputs;
  files::AtomicFile table(folder_ / name);
  table.write(heading);
  for (const auto& entry : rows_) table.write(entry.second);
  table.commit();
  batch::Record(folder_, name).renew("study\n", outputs, "", /*force=*/true);
  outputs.commit();
}

}  // namespace flo::detail::cortex
