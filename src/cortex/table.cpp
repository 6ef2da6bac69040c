#include <iomanip>
#include <map>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "table.hpp"

#include "flo/cortex.hpp"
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

}  // namespace flo::detail::cortex

// From every subject in the folder, since several runs may share a study.
void flo::write_study_table(const std::filesystem::path& folder, const std::vector<BatchFile>& files) {
  using detail::cortex::heading;
  using detail::cortex::Hemisphere;
  std::map<std::pair<std::string, std::string>, std::string> rows;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
    for (const char* side : {"lh", "rh"}) {
      const Hemisphere output{entry.path(), side};
      const std::string table = detail::files::contents_if_readable(figures_of(output)).value_or("");
      if (detail::files::starts_with(table, heading))
        rows[{output.subject(), side}] = table.substr(heading.size());
    }
  }
  for (const BatchFile& file : files) {
    const Hemisphere output = Hemisphere::of(file.output);
    if (file.state == FileState::failed || file.state == FileState::cancelled)
      rows[{output.subject(), output.side}] =
          detail::cortex::row(output, name_of(file.state), ",,,,,", file.reason);
  }
  detail::files::AtomicFile table(folder / "study.csv");
  table.write(heading);
  for (const auto& entry : rows) table.write(entry.second);
  table.commit();
}
