#include <algorithm>
#include <array>

#include "flo/batch_plan.hpp"
#include "flo/text.hpp"
#include "message.hpp"

namespace flo {

const char* name_of(FileState state) {
  constexpr std::array names{"done", "skipped", "stalled", "failed", "cancelled"};
  return names.at(static_cast<std::size_t>(state));
}

std::string naming(const BatchFile& file, const std::string& warning) {
  const auto names = [&](const std::filesystem::path& path) {
    return warning.rfind(path.string() + ": ", 0) == 0;
  };
  return on_one_line(names(file.input) || names(file.output) ? warning
                                                             : file.input.string() + ": " + warning);
}

Exit exit_of(const std::vector<BatchFile>& files) {
  for (const Exit exit : {Exit::device_failure, Exit::wrong_usage, Exit::bad_file, Exit::stopped_short}) {
    if (std::any_of(files.begin(), files.end(), [&](const BatchFile& file) { return file.exit == exit; }))
      return exit;
  }
  return Exit::done;
}

std::string complaint_about(const std::vector<BatchFile>& files) {
  using detail::text;
  std::string lines;
  std::size_t unfinished = 0;
  std::size_t cancelled = 0;
  for (const BatchFile& file : files) {
    if (file.exit == Exit::done) continue;
    ++unfinished;
    if (file.state == FileState::cancelled) {
      ++cancelled;
      continue;
    }
    const std::string prefix = file.input.string() + ": ";
    const std::string cause = file.reason.substr(file.reason.rfind(prefix, 0) == 0 ? prefix.size() : 0);
    lines +=
        "\n  " + on_one_line(text(prefix, file.state == FileState::failed ? "" : "stopped short: ", cause));
  }
  if (cancelled > 0)
    lines += text("\n  interrupted with ", cancelled, " left; the same command goes on from here");
  return text(unfinished, " of ", files.size(), " meshes did not reach the goal:", lines);
}

}  // namespace flo
