#include <algorithm>
#include <cmath>
#include <filesystem>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "file_job/vertex_files.hpp"
#include "flo/detail/resample/regions.hpp"
#include "flo/io/detail/formats.hpp"
#include "flo/io/detail/freesurfer/names.hpp"
#include "flo/io/detail/freesurfer/volume_geometry.hpp"
#include "flo/io/outputs.hpp"
#include "flo/resample.hpp"
#include "message.hpp"
#include "vertex_data/data_file.hpp"

namespace flo {
namespace detail {
namespace {

struct SideOf {
  const std::filesystem::path& path;
  const Metadata& metadata;
};

/// Takes the hemisphere from the first file that tells one, and warns of each that tells the other.
std::string agreed_hemisphere(std::initializer_list<SideOf> all, std::vector<std::string>& warnings) {
  std::string agreed;
  std::string teller;
  for (const auto& [path, metadata] : all) {
    const std::string stated = files::entry_of(metadata, files::hemisphere_key);
    for (const std::string& side : {stated, files::hemisphere_named_in(path)}) {
      if (side != "CortexLeft" && side != "CortexRight") continue;
      if (agreed.empty()) std::tie(agreed, teller) = std::pair(side, path.string());
      if (side == agreed) continue;
      const auto word = [](const std::string& name) { return name == "CortexLeft" ? "left" : "right"; };
      warnings.push_back(text("the hemispheres disagree: ", teller, " is of the ", word(agreed), " one, but ",
                              path.string(), side == stated ? " is of the " : " is named for the ",
                              word(side)));
      break;
    }
  }
  return agreed;
}

}  // namespace
}  // namespace detail

inline namespace FLO_LINKAGE {

Report resample_file(const std::filesystem::path& data, const std::filesystem::path& output,
                     const std::filesystem::path& from, const std::filesystem::path& to,
                     const ResampleOptions& options, bool as_labels,
                     const std::vector<std::filesystem::path>& allowed_folders,
                     const std::optional<std::filesystem::path>& mask_file) {
  namespace files = detail::files;
  io::refuse_replacing({output}, {from, to});
  if (mask_file) io::refuse_replacing({output}, {detail::file_of_property(*mask_file).value_or(*mask_file)});
  std::vector<std::string> warnings;
  const auto note = [&](const std::vector<std::string>& more) {
    warnings.insert(warnings.end(), more.begin(), more.end());
  };
  const auto read_mesh = [&](const std::filesystem::path& path) {
    files::Source source = files::read_source(path, options.threads, allowed_folders);
    io::refuse_replacing({output}, source.linked_files);
    note(source.warnings);
    return source;
  };
  files::naming_file(data, [&] { files::refuse_unread_format(data, {}); });
  // Text may have a name like FreeSurfer's too.
  const files::Format* format = files::find_format_of(data);
  const bool is_surface = !io::is_data_file(data) && (files::is_freesurfer_surface(data) ||
                                                      (format != nullptr && format->extension != "surf"));
  if (is_surface && (options.sum || options.mask || mask_file))
    throw OptionError(data.string() + " is a surface, which takes neither a mask nor a sum");
  const std::optional<files::Source> surface = is_surface ? std::optional(read_mesh(data)) : std::nullopt;
  surface ? files::check_writable(output, surface->format) : detail::vertex_data::check_writable(output);
  const files::Source old_sphere = read_mesh(from);
  const files::Source new_sphere = read_mesh(to);

  VertexData given =
      surface
          ? VertexData{{surface->positions.data(), surface->positions.data() + surface->positions.size()}, 3}
          : io::read_data(data, old_sphere.vertex_count());
  note(given.warnings);
  given.is_labels =
      given.is_labels ||
      (!surface && (as_labels || options.labels.value_or(detail::vertex_data::holds_only_labels(output))));
  if (given.is_labels && !detail::resampling::are_whole(given.values))
    throw InputError(data.string() + ": it has values that are not whole, and so cannot be labels");
  if (surface) given.metadata = surface->metadata;
  Metadata of_data = given.metadata;
  if (!given.column_metadata.empty())
    of_data.insert(given.column_metadata[0].begin(), given.column_metadata[0].end());
  const std::string hemisphere = detail::agreed_hemisphere(
      {{to, new_sphere.metadata}, {from, old_sphere.metadata}, {data, of_data}, {output, {}}}, warnings);
  if (!hemisphere.empty()) {
    given.metadata[files::hemisphere_key] = hemisphere;
    for (Metadata& own : given.column_metadata) own.erase(files::hemisphere_key);
  }
  ResampleOptions own =
      surface ? ResampleOptions{static_cast<const Options&>(options), /*average=*/false, /*labels=*/false}
              : options;
  if (mask_file) {
    own.mask = detail::read_vertices(*mask_file, &old_sphere, old_sphere.vertex_count(),
                                     [&](const std::string& warning) { warnings.push_back(warning); });
  }
  Resampled result;
  try {
    result = resample(given, old_sphere.positions, files::triangles_of<detail::Corners>(old_sphere),
                      new_sphere.positions, files::triangles_of<detail::Corners>(new_sphere), own);
  } catch (const InputError& error) {
    throw InputError(
        detail::text(data.string(), ", from ", from.string(), " to ", to.string(), ": ", error.what()));
  }
  note(result.report.warnings);

  if (surface) {
    const std::vector<double>& values = result.data.values;
    const auto gap = std::find_if(values.begin(), values.end(), [](double x) { return std::isnan(x); });
    if (gap != values.end())
      throw InputError(detail::text(from.string(), " does not cover the sphere: vertex ",
                                    (gap - values.begin()) / 3, " of ", to.string(),
                                    " would have no position"));
    files::Source bare;
    bare.polygons = new_sphere.polygons;
    bare.triangle_corners = new_sphere.triangle_corners;
    bare.positions = detail::Coordinates::Map(result.data.values.data(), new_sphere.vertex_count(), 3);
    bare.metadata = given.metadata;
    note(files::write_source(output, bare, bare.positions, {}, options.threads,
                             &files::output_format(output, surface->format)));
  } else {
    note(io::write_data(output, result.data));
  }
  result.report.warnings = warnings;
  return result.report;
}

}  // namespace FLO_LINKAGE
}  // namespace flo
