#include "rho_files.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <vector>

#include "flo/io/detail/formats.hpp"
#include "message.hpp"
#include "tables/table.hpp"

namespace flo::detail {
namespace {

std::string word_for(std::optional<Element> per, const char* either) {
  return !per ? either : *per == Element::vertex ? "vertex" : "face";
}

/// Without `per` it goes by the count.
Rho fitted(std::vector<double> values, std::optional<Element> per, const files::Source& mesh,
           const std::string& name) {
  const auto count = static_cast<Index>(values.size());
  const bool fits_vertices = per != Element::face && count == mesh.vertex_count();
  const bool fits_faces = per != Element::vertex && count == mesh.polygons.count();
  if (fits_vertices == fits_faces) {
    throw InputError(text(name, ": it has ", count, " values, and the mesh has ", mesh.vertex_count(),
                          " vertices and ", mesh.polygons.count(), " faces; ",
                          fits_faces ? "say which they belong to with --per vertex or --per face"
                                     : "give one for each " + word_for(per, "vertex or for each face")));
  }
  if (fits_vertices) return {std::move(values), false};
  Rho rho{{}, true};
  for (Index triangle = 0; triangle < mesh.polygons.triangle_count(); ++triangle)
    rho.values.push_back(values[mesh.face_of(triangle)]);
  return rho;
}

Rho read_property(const SpinFileOptions& options, const FileTask& task) {
  const files::Source source = files::read_source(options.rho, task.options.threads);
  for (const std::string& warning : source.warnings) task.warn(warning);
  const std::string property = options.property.value_or("rho");
  std::vector<NamedArray> found;
  for (const Element element : {Element::vertex, Element::face}) {
    if (options.per.value_or(element) != element) continue;
    std::optional<NamedArray> array = files::read_array(source, element, property);
    if (array && array->columns == 1) found.push_back(std::move(*array));
  }
  if (found.size() > 1) {
    throw InputError(text(source.name, ": both vertices and faces have the property '", property,
                          "'; choose with --per vertex or --per face"));
  }
  if (found.empty()) {
    throw InputError(text(source.name, ": there is no ", word_for(options.per, "vertex or face"),
                          " property '", property, "'; name the one to use with --property"));
  }
  std::vector<double>& values = found[0].values;
  const auto bad = std::find_if(values.begin(), values.end(), [](double x) { return !std::isfinite(x); });
  if (bad != values.end()) {
    throw InputError(text(source.name, ": '", property, "' is not finite at ", word_for(found[0].element, ""),
                          ' ', bad - values.begin()));
  }
  return fitted(std::move(values), found[0].element, task.source, source.name);
}

}  // namespace

Rho read_rho(const SpinFileOptions& options, const FileTask& task) {
  if (options.per == Element::corner) throw OptionError("rho belongs to vertices or faces, not to corners");
  // Also those that cannot be decoded, so that their message speaks of images.
  const std::set<std::string> images{".png", ".jpg",  ".jpeg", ".bmp", ".tga", ".gif",
                                     ".tif", ".tiff", ".webp", ".exr", ".pgm", ".ppm"};
  std::string extension = options.rho.extension().string();
  std::transform(extension.begin(), extension.end(), extension.begin(), files::lower);
  const files::Format* format = files::find_format_of(options.rho);
  if (format != nullptr && format->read_array != nullptr) return read_property(options, task);
  if (options.property) throw OptionError("--property needs a PLY file for --rho, which may be IN");
  if (images.count(extension) > 0) return {read_rho_image(options.rho, task), true};
  return fitted(tables::read_values(options.rho, {task.source.vertex_count(), task.source.polygons.count()}),
                options.per, task.source, options.rho.string());
}

}  // namespace flo::detail
