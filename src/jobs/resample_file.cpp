#include <filesystem>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include "flo/io/detail/formats.hpp"
#include "flo/resample.hpp"
#include "message.hpp"
#include "vertex_data/data_file.hpp"

namespace flo {
inline namespace FLO_LINKAGE {

Report resample_file(const std::filesystem::path& data, const std::filesystem::path& output,
                     const std::filesystem::path& from, const std::filesystem::path& to,
                     const ResampleOptions& options, bool as_labels) {
  namespace files = detail::files;
  for (const std::filesystem::path& sphere : {from, to}) {
    if (std::error_code absent; equivalent(sphere, output, absent))
      throw OptionError("the output would overwrite the sphere " + sphere.string());
  }
  std::vector<std::string> warnings;
  const auto note = [&](const std::vector<std::string>& more) {
    warnings.insert(warnings.end(), more.begin(), more.end());
  };
  const auto read_mesh = [&](const std::filesystem::path& path) {
    files::Source source = files::read_source(path, options.threads);
    note(source.warnings);
    return source;
  };
  // Text may have a name like FreeSurfer's too.
  const files::Format* format = files::find_format_of(data);
  const bool is_surface = !io::is_data_file(data) && (files::is_freesurfer_surface(data) ||
                                                      (format != nullptr && format->extension != "surf"));
  const std::optional<files::Source> surface = is_surface ? std::optional(read_mesh(data)) : std::nullopt;
  surface ? files::check_writable(output, surface->format) : detail::vertex_data::check_writable(output);
  const files::Source old_sphere = read_mesh(from);
  const files::Source new_sphere = read_mesh(to);

  VertexData given =
      surface
          ? VertexData{{surface->positions.data(), surface->positions.data() + surface->positions.size()}, 3}
          : io::read_data(data, old_sphere.vertex_count());
  given.is_labels = given.is_labels || (as_labels && !surface);
  ResampleOptions own = options;
  own.average = options.average && !surface;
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
    files::Source bare;
    bare.polygons = new_sphere.polygons;
    bare.triangle_corners = new_sphere.triangle_corners;
    bare.positions = detail::Coordinates::Map(result.data.values.data(), new_sphere.vertex_count(), 3);
    bare.metadata = surface->metadata;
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
