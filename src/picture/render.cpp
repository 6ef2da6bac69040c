#include <algorithm>
#include <array>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "flo/io/outputs.hpp"
#include "flo/render.hpp"

#include "flo/io/detail/atomic_file.hpp"
#include "intersections.hpp"
#include "panels.hpp"
#include "render_options.hpp"
#include "values.hpp"

namespace flo {
namespace detail::drawing {
namespace {

std::string name_of(const Sitter& sitter) { return sitter.origin ? sitter.origin->name + ": " : ""; }

/// The one whose triangles are drawn. It lends its texture coordinates to one that has none.
const Sitter& lead_of(const std::vector<Sitter>& sitters, Coloring coloring) {
  const bool needs_uvs = coloring == Coloring::checker || coloring == Coloring::texture;
  return needs_uvs && !sitters.back().uvs.empty() ? sitters.back() : sitters.front();
}

Materials find_materials(const std::vector<Sitter>& sitters, const Sitter& lead, const RenderOptions& options,
                         std::vector<std::string>& shown) {
  if (lead.uvs.empty())
    throw InputError(name_of(sitters.back()) +
                     "the mesh has no texture coordinates; --color checker needs none");
  if (options.texture) return one_image(*options.texture);
  // A result that was written to another folder has left its material files behind, beside the original.
  std::vector<std::string> warnings;
  for (auto sitter = sitters.rbegin(); sitter != sitters.rend(); ++sitter) {
    shown.clear();
    Materials materials = materials_of(sitter->origin.get(), shown);
    if (has_image(materials)) return materials;
    warnings.insert(warnings.end(), shown.begin(), shown.end());
  }
  throw InputError(
      (warnings.empty() ? name_of(sitters.back()) + "it names no texture image" : warnings.front()) +
      "; give one with --texture IMAGE");
}

files::MeshInMemory in_memory(const Sitter& sitter) {
  return {{sitter.positions.data(), sitter.positions.rows(), 3},
          {sitter.triangles.data(), sitter.triangles.rows(), 3},
          sitter.origin.get()};
}

/// Two shapes of one file are told apart by their roles alone.
std::string caption_of(const Sitter& sitter, const std::vector<Sitter>& sitters) {
  std::string role = &sitter == &sitters.back() ? "after" : "before";
  if (!sitter.origin || sitters.front().origin == sitters.back().origin) return role;
  return role + ": " + std::filesystem::path(sitter.origin->name).filename().string();
}

std::vector<Panel> panels_of(const std::vector<Sitter>& sitters, const Sitter& lead) {
  std::vector<Panel> panels;
  for (const Sitter& sitter : sitters) {
    Panel panel{
        caption_of(sitter, sitters),
        &sitter == &lead ? lead.positions : files::matching_positions(in_memory(lead), in_memory(sitter))};
    panel.placement = placement_of(panel.positions, lead.triangles);
    if (!panels.empty()) panel.placement = placement_beside(panels.front().placement, panel.placement);
    panel.points = placed(panel.positions, panel.placement);
    panels.push_back(std::move(panel));
  }
  return panels;
}

void color_by_curvature(std::vector<Panel>& panels, const Corners& F, std::optional<double> limit) {
  std::vector<std::vector<double>> values;
  double usual = 0;
  for (const Panel& panel : panels) {
    values.push_back(curvatures(panel.positions, F, panel.placement));
    usual = std::max(usual, curvature_limit(values.back()));
  }
  for (std::size_t i = 0; i < panels.size(); ++i) {
    panels[i].skin = std::make_shared<Skin>(curvature_skin(values[i], F, limit.value_or(usual)));
  }
}

void color_panels(std::vector<Panel>& panels, const Scene& scene, Coloring coloring,
                  const std::vector<Sitter>& sitters, const RenderOptions& options) {
  const std::optional<double> limit = options.limit;
  if (coloring == Coloring::curvature) return color_by_curvature(panels, scene.triangles, limit);
  if (coloring == Coloring::intersections) {
    for (Panel& panel : panels)
      panel.skin = std::make_shared<Skin>(intersection_skin(panel.positions, scene.triangles));
    return;
  }
  const Points& before = panels.front().points;
  const auto skin = std::make_shared<Skin>();
  if (coloring == Coloring::distortion)
    *skin = distortion_skin(before, panels.back().points, scene.triangles, limit);
  if (options.values) *skin = data_skin(*options.values, scene.triangles, limit);
  for (Panel& panel : panels) panel.skin = skin;
  if (coloring != Coloring::checker && coloring != Coloring::texture) return;
  for (std::size_t i = 0; i < panels.size(); ++i) {
    const Uvs& uvs = sitters[i].uvs.empty() ? lead_of(sitters, coloring).uvs : sitters[i].uvs;
    panels[i].skin = std::make_shared<Skin>(coloring == Coloring::texture
                                                ? texture_skin(uvs)
                                                : checker_skin(before, scene.triangles, scene.stars, uvs));
  }
}

Sitter read_sitter(const std::filesystem::path& path, const RenderOptions& options,
                   std::vector<std::string>& warnings) {
  const auto source = std::make_shared<const files::Source>(
      files::read_source(path, options.threads, options.allowed_folders));
  warnings.insert(warnings.end(), source->warnings.begin(), source->warnings.end());
  return {source->positions, files::triangles_of<Corners>(*source), source,
          source->uvs.empty() ? Uvs() : files::read_array(*source, Element::corner, "uv").value().values};
}

}  // namespace

Picture draw(const std::vector<Sitter>& sitters, const RenderOptions& options) {
  check_options(options, sitters.size() > 1);
  const ThreadLimit limit(options.threads);
  for (const Sitter& sitter : sitters) check_sitter(sitter);
  const Coloring coloring = coloring_of(options);
  const Sitter& lead = lead_of(sitters, coloring);
  std::vector<std::string> warnings;
  if (options.values) check_data(*options.values, lead.positions.rows());
  if (options.values && options.values->columns > 1)
    warnings.push_back(
        text("the values have ", options.values->columns, " columns, of which the first is drawn"));
  const Textures textures(coloring == Coloring::texture ? find_materials(sitters, lead, options, warnings)
                                                        : Materials{});
  const Stars stars(lead.triangles, lead.positions.rows());
  const Scene scene{lead.triangles, stars, textures, camera_of(options)};
  std::vector<Panel> panels = panels_of(sitters, lead);
  color_panels(panels, scene, coloring, sitters, options);

  const auto [width, height] = options.size.value_or(std::array{sitters.size() > 1 ? 1600 : 900, 900});
  Image image(width, height, options.transparent);
  draw_panels(scene, panels, options.bare, image);
  return {
      width,    height,          image.channels(), image.take_pixels(), coloring, panels.back().skin->legend,
      warnings, textures.paths()};
}

}  // namespace detail::drawing

std::string Picture::png() const {
  if (width < 1 || height < 1 || channels < 3 || channels > 4 ||
      pixels.size() != std::size_t{1} * width * height * channels)
    throw InputError("the picture's pixels do not match its size");
  return detail::drawing::encode_png(pixels.data(), width, height, channels);
}

std::vector<std::string> Picture::write(const std::filesystem::path& path) const {
  detail::drawing::check_picture_name(path);
  io::refuse_replacing({path}, textures);
  detail::files::AtomicFile file(path);
  file.write(png());
  return file.commit();
}

Picture render_file(const std::optional<std::filesystem::path>& before, const std::filesystem::path& input,
                    const std::filesystem::path& output, const RenderOptions& options) {
  namespace drawing = detail::drawing;
  drawing::check_options(options, before.has_value());
  drawing::check_picture_name(output);
  { const detail::files::AtomicFile trial(output); }
  std::vector<std::string> warnings;
  std::vector<drawing::Sitter> sitters;
  if (before) sitters.push_back(drawing::read_sitter(*before, options, warnings));
  sitters.push_back(drawing::read_sitter(input, options, warnings));
  std::vector<std::filesystem::path> inputs{input, before.value_or(input)};
  for (const drawing::Sitter& sitter : sitters) {
    std::vector<std::string> given_on_drawing;
    for (const picture::Material& material :
         drawing::materials_of(sitter.origin.get(), given_on_drawing).list)
      inputs.push_back(material.image);
  }
  io::refuse_replacing({output}, inputs);
  Picture picture = drawing::draw(sitters, options);
  picture.warnings.insert(picture.warnings.begin(), warnings.begin(), warnings.end());
  for (std::string& warning : picture.write(output)) picture.warnings.push_back(std::move(warning));
  return picture;
}

}  // namespace flo
