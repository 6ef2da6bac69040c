#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <iomanip>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "commands.hpp"
#include "flo/cortex.hpp"
#include "job.hpp"
#include "text.hpp"

namespace flo::cli {
namespace {

/// Of the meshes written by one device, or by any.
Json throughput(const BatchSummary& summary, const std::optional<std::string>& device, double seconds) {
  std::int64_t meshes = 0;
  std::int64_t vertices = 0;
  for (const BatchFile& file : summary.files) {
    if (!file.report || (device && file.report->report.device != *device)) continue;
    ++meshes;
    vertices += file.report->report.vertices;
  }
  const auto rate = [&](std::int64_t count) {
    return seconds > 0 ? static_cast<double>(count) / seconds : 0;
  };
  return {{"meshes", meshes},
          {"vertices", vertices},
          {"seconds", seconds},
          {"meshes_per_second", rate(meshes)},
          {"vertices_per_second", rate(vertices)}};
}

Json to_json(const DeviceUse& device, const BatchSummary& summary) {
  Json json{{"name", device.name}};
  json.update(throughput(summary, device.name, device.seconds));
  if (device.failure) json["failure"] = *device.failure;
  return json;
}

Json to_json(const BatchFile& file) {
  Json json{{"input", file.input.string()},
            {"output", file.output.string()},
            {"state", name_of(file.state)},
            {"exit_code", static_cast<int>(file.exit)}};
  if (file.exit != Exit::done) json["reason"] = file.reason;
  if (file.report) json["report"] = cli::to_json(*file.report);
  return json;
}

Json to_json(const std::string& job, const BatchSummary& summary) {
  Json json{{"job", job}, {"exit_code", static_cast<int>(exit_of(summary.files))}};
  for (const FileState state :
       {FileState::done, FileState::skipped, FileState::stalled, FileState::failed, FileState::cancelled}) {
    json["counts"][name_of(state)] =
        std::count_if(summary.files.begin(), summary.files.end(),
                      [&](const BatchFile& file) { return file.state == state; });
  }
  json["total"] = throughput(summary, std::nullopt, summary.seconds);
  json["devices"] = Json::array();
  for (const DeviceUse& device : summary.devices) json["devices"].push_back(to_json(device, summary));
  for (const BatchFile& file : summary.files) json["files"].push_back(to_json(file));
  json["warnings"] = summary.warnings;
  return json;
}

template <class... Cells>
std::string line(const std::string& name, const Cells&... cells) {
  return text(std::left, std::setw(8), name) + (text(std::setw(12), cells) + ...);
}

std::string row(const std::string& name, const Json& figures) {
  return line(name, figures.at("meshes").dump(), figures.at("vertices").dump(),
              fixed(figures.at("seconds"), 2), fixed(figures.at("meshes_per_second"), 2),
              fixed(figures.at("vertices_per_second"), 0)) +
         (figures.contains("failure") ? "  retired\n" : "\n");
}

std::string device_table(const Json& summary) {
  if (summary.at("devices").empty()) return "";
  std::string lines = line("device", "meshes", "vertices", "seconds", "meshes/s", "vertices/s") + '\n';
  for (const Json& device : summary.at("devices")) lines += row(device.at("name"), device);
  return lines + row("all", summary.at("total"));
}

std::string counts_line(const Json& counts) {
  std::string words;
  for (const auto& [name, count] : counts.items()) {
    if (count != 0) words += text(words.empty() ? "" : ", ", count.dump(), ' ', name);
  }
  return words + '\n';
}

/// run(job, inputs, options) is the batch.
template <class Run>
Outcome watch_batch(const Arguments& arguments, Console& console, Run run) {
  BatchOptions options = arguments.batch;
  std::size_t ended = 0;
  std::size_t failed = 0;
  options.on_file = [&](const BatchFile& file, std::size_t planned) {
    failed += file.state == FileState::failed ? 1 : 0;
    console.show_status(
        text(++ended, " of ", planned, " meshes", failed > 0 ? text(", ", failed, " failed") : ""));
  };
  console.show_status("starting");
  const BatchSummary summary =
      run(job_of(arguments, console),
          std::vector<std::filesystem::path>(arguments.batch_inputs.begin(), arguments.batch_inputs.end()),
          options);
  Json json = to_json(arguments.job->table().name, summary);
  std::string shown = arguments.quiet ? "" : device_table(json) + counts_line(json.at("counts"));
  return {std::move(json), std::move(shown), exit_of(summary.files), complaint_about(summary.files)};
}

}  // namespace

Outcome run_batch_command(const Arguments& arguments, Console& console) {
  if (!arguments.job) throw OptionError("no job was given; see 'flo batch --help'");
  return watch_batch(arguments, console, run_batch);
}

Outcome run_cortex_command(const Arguments& arguments, Console& console) {
  return watch_batch(arguments, console,
                     [&](const FileJob& job, const auto& subjects, const BatchOptions& options) {
                       return run_cortex(job, arguments.job->as<CortexOptions>(), subjects, options);
                     });
}

}  // namespace flo::cli
