// A study as a batch: which files each hemisphere reads and writes.

#include <cstddef>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "batch/records.hpp"
#include "flo/cortex.hpp"
#include "layout.hpp"
#include "message.hpp"

namespace flo {
namespace detail::cortex {
namespace {

std::vector<std::string> sides_of(const CortexOptions& options) {
  if (options.hemisphere.empty()) return {"lh", "rh"};
  if (options.hemisphere != "lh" && options.hemisphere != "rh")
    throw OptionError("the hemisphere must be lh or rh, not '" + options.hemisphere + "'");
  return {options.hemisphere};
}

Bundle bundle_for(const fs::path& white, const fs::path& template_folder) {
  const Hemisphere subject = Hemisphere::of(white);
  const Hemisphere output{subject.subject(), subject.side};
  const Template atlas({template_folder, subject.side});
  Bundle bundle{output.file("surf", "sphere.reg"), {}, {figures_of(output)}};
  const std::optional<fs::path> thickness = subject.find("thickness");
  for (const auto& input : {atlas.sphere, atlas.depth, atlas.curvature, thickness}) {
    if (input) bundle.inputs.push_back(*input);
  }
  for (const char* name : {"inflated", "sulc", "curv", "sphere"})
    bundle.outputs.push_back(output.file("surf", name));
  if (thickness) bundle.outputs.push_back(output.file("surf", "thickness." + atlas.name));
  for (const auto& [name, path] : atlas.annotations) {
    bundle.inputs.push_back(path);
    bundle.outputs.push_back(output.file("label", name + ".annot"));
  }
  return bundle;
}

}  // namespace
}  // namespace detail::cortex

detail::LayOut layout_of(const CortexOptions& options) {
  return [folder = options.template_folder](const std::filesystem::path& white) {
    return detail::cortex::bundle_for(white, folder);
  };
}

namespace fs = std::filesystem;

std::vector<fs::path> white_surfaces(const CortexOptions& options, const std::vector<fs::path>& subjects,
                                     const fs::path& folder) {
  using detail::cortex::Hemisphere;
  using detail::cortex::Template;
  const std::vector<std::string> sides = detail::cortex::sides_of(options);
  check_ranges(options);
  if (!Template({options.template_folder, sides.front()}).is_usable() &&
      !Template({options.template_folder, sides.back()}).is_usable())
    throw InputError(Template::complaint({options.template_folder, sides.front()}));
  std::set<fs::path> read{detail::batch::resolved(options.template_folder / "surf")};
  for (const fs::path& subject : subjects) {
    if (subject.empty()) throw OptionError("one of the subjects has an empty name");
    read.insert(detail::batch::resolved(subject / "surf"));
  }
  std::vector<fs::path> surfaces;
  for (const fs::path& subject : subjects) {
    const fs::path written = folder / detail::cortex::whole_folder(subject).filename();
    if (read.count(detail::batch::resolved(written / "surf")) > 0)
      throw OptionError("the results would overwrite the files in " + written.string() +
                        "; give --out another folder");
    const std::size_t before = surfaces.size();
    for (const std::string& side : sides) {
      if (const std::optional<fs::path> white = Hemisphere{subject, side}.find("white"))
        surfaces.push_back(*white);
    }
    if (surfaces.size() == before)
      surfaces.push_back(Hemisphere{subject, sides.front()}.file("surf", "white"));
  }
  return surfaces;
}

BatchSummary run_cortex(const FileJob& job, const CortexOptions& options,
                        const std::vector<std::filesystem::path>& subjects, const BatchOptions& batch) {
  BatchSummary summary = run_batch(job, white_surfaces(options, subjects, batch.folder), batch);
  if (!summary.files.empty()) write_study_table(batch.folder, summary.files);
  return summary;
}

}  // namespace flo
