#include <cmath>
#include <cstddef>
#include <iomanip>
#include <map>
#include <optional>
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

constexpr std::string_view heading_of_version_1 =
    "subject,hemisphere,status,vertices,depth_correlation,curvature_correlation,rigid_depth_correlation,"
    "distortion,area_distortion,reason";
constexpr std::string_view added_columns = ",local_mismatch,local_offset,shrinkage,mended";
constexpr const char* no_added_figures = ",,,,";
constexpr std::string_view heading_of_regions =
    "subject,hemisphere,status,atlas,region,vertices,area,thickness,thickness_sd\n";

std::string heading() { return text(heading_of_version_1, added_columns, '\n'); }

/// The file's text, in today's columns if it has those of version 1.
std::optional<std::string> migrated(const fs::path& path) {
  std::optional<std::string> table = files::contents_if_readable(path);
  if (!table || !files::starts_with(*table, text(heading_of_version_1, '\n'))) return table;
  std::istringstream old(table->substr(heading_of_version_1.size() + 1));
  table = heading();
  for (std::string line; std::getline(old, line);) *table += line + no_added_figures + '\n';
  return table;
}

/// A spreadsheet would run a cell that starts like a formula.
std::string cell(const std::string& words) {
  std::string quoted = words.find_first_of("=+-@") == 0 ? "\"'" : "\"";
  for (const char c : on_one_line(words)) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string row(const Hemisphere& output, const char* status, const std::string& figures,
                const std::string& reason, const std::string& added = no_added_figures) {
  return text(cell(output.subject()), ',', output.side, ',', status, ',', figures, ',',
              reason.empty() ? "" : cell(reason), added, '\n');
}

}  // namespace

std::string figures_table(const Hemisphere& output, const Report& report, const std::string& mended) {
  const auto figure = [&](const char* name) {
    return report.figures.count(name) > 0 ? text(std::fixed, std::setprecision(4), report.figures.at(name))
                                          : "";
  };
  return heading() + row(output, report.converged() ? "good" : "doubtful",
                         text(report.vertices, ',', figure("correlation_1"), ',', figure("correlation_2"),
                              ',', figure("rigid_correlation_1"), ',', std::fixed, std::setprecision(4),
                              report.distortion, ',', figure("area_distortion")),
                         report.reason,
                         text(',', figure("local_mismatch"), ',', figure("local_offset"), ',',
                              figure("shrinkage"), ',', mended.empty() ? "" : cell(mended)));
}

RegionTable::RegionTable(const Hemisphere& output, bool is_good)
    : start_of_rows_(
          detail::text(cell(output.subject()), ',', output.side, is_good ? ",good," : ",doubtful,")),
      text_(heading_of_regions) {}

void RegionTable::add(const std::string& annotation, const std::map<double, std::string>& regions,
                      const std::vector<double>& keys, const std::vector<double>& areas,
                      const VertexData* thickness) {
  struct Totals {
    Index vertices = 0;
    double area = 0;
    double measured = 0;
    double sum = 0;
    double squares = 0;
  };
  std::map<double, Totals> all;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (areas[i] == 0 || std::isnan(keys[i])) continue;
    Totals& own = all[keys[i]];
    ++own.vertices, own.area += areas[i];
    const double value = thickness != nullptr ? thickness->values[i * thickness->columns] : NAN;
    if (std::isfinite(value)) ++own.measured, own.sum += value, own.squares += value * value;
  }
  const auto number = [](bool is_known, double value) {
    return is_known ? detail::text(std::setprecision(6), value) : "";
  };
  for (const auto& [key, region] : regions) {
    const Totals& own = all[key];
    const double mean = own.sum / greater(own.measured, 1.0);
    const double variance = greater(own.squares - own.sum * mean, 0.0) / greater(own.measured - 1, 1.0);
    text_ += detail::text(start_of_rows_, cell(annotation), ',', cell(region), ',', own.vertices, ',',
                          number(true, own.area), ',', number(own.measured > 0, mean), ',',
                          number(own.measured > 1, std::sqrt(variance)), '\n');
  }
}

std::string StudyTable::cell_for(const Hemisphere& output) { return cell(output.subject()); }

StudyTable::StudyTable(fs::path folder) : folder_(std::move(folder)) {
  std::error_code absent;
  const fs::file_time_type written = last_write_time(folder_ / name, absent);
  std::set<Key> are_newer;
  for (const auto& entry : fs::directory_iterator(folder_, absent)) {
    for (const char* side : {"lh", "rh"}) {
      const Hemisphere& output = with_folders_.emplace_back(Hemisphere{entry.path().filename(), side});
      const std::string table = migrated(folder_ / figures_of(output)).value_or("");
      if (!files::starts_with(table, heading())) continue;
      figures_[{cell_for(output), side}] = table.substr(heading().size());
      if (last_write_time(folder_ / figures_of(output), absent) > written)
        are_newer.emplace(cell_for(output), side);
    }
  }
  rows_ = figures_;
  std::istringstream old(migrated(folder_ / name).value_or(heading()));
  std::string line;
  looks_own_ = std::getline(old, line) && line + '\n' == heading();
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
  if (const auto other = record.objection_to_replacing(RegionTable::name))
    throw OptionError(batch::refusal_of({*other}));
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

std::string StudyTable::regions() const {
  std::map<Key, std::string> own;
  for (const Hemisphere& output : with_folders_) {
    const Key key(cell_for(output), output.side);
    const std::string table = files::contents_if_readable(folder_ / regions_of(output)).value_or("");
    const bool is_current =
        rows_.count(key) > 0 && figures_.count(key) > 0 && rows_.at(key) == figures_.at(key);
    if (is_current && files::starts_with(table, heading_of_regions))
      own[key] = table.substr(heading_of_regions.size());
  }
  std::string all(heading_of_regions);
  for (const auto& entry : own) all += entry.second;
  return all;
}

void StudyTable::write(bool force) const {
  if (!force) refuse_if_foreign();
  io::AllOrNone outputs;
  files::AtomicFile table(folder_ / name);
  table.write(heading());
  for (const auto& entry : rows_) table.write(entry.second);
  table.commit();
  files::AtomicFile of_regions(folder_ / RegionTable::name);
  of_regions.write(regions());
  of_regions.commit();
  batch::Record(folder_, name).renew("study\n", outputs, "", /*force=*/true);
  outputs.commit();
}

}  // namespace flo::detail::cortex
