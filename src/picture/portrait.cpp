#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "portrait.hpp"

#include "flo/io/detail/formats.hpp"
#include "picture/panels.hpp"
#include "picture/values.hpp"

namespace flo::detail::cortex {

std::vector<std::string> Portrait::write(const std::filesystem::path& path) const {
  namespace d = drawing;
  const ThreadLimit limit(threads);
  const auto triangles = files::triangles_of<Corners>(white);
  const d::Points points = placed(inflated, d::placement_of(inflated, triangles));
  std::vector<d::Panel> panels;
  const auto add = [&](const char* caption, const VertexData& data) {
    panels.push_back({caption, {}, {}, points, std::make_shared<d::Skin>(d::data_skin(data, triangles, {}))});
    // The two depths have different units, and only their patterns matter.
    panels.back().has_legend = false;
  };
  add("depth (sulci are red)", depth);
  add("the template's depth", depth_of_template);
  if (labels) add("the template's labels", *labels);

  constexpr int height = 380;
  Picture picture;
  picture.width = 520 * static_cast<int>(panels.size());
  picture.height = 2 * height;
  const d::Stars stars(triangles, inflated.rows());
  const d::Textures plain;
  try {
    for (const double azimuth : {-90, 90}) {
      d::Image image(picture.width, height, false);
      draw_panels({triangles, stars, plain, {side == "lh" ? azimuth : -azimuth, 0, true}}, panels, false,
                  image);
      const std::vector<std::uint8_t> pixels = image.take_pixels();
      picture.pixels.insert(picture.pixels.end(), pixels.begin(), pixels.end());
    }
  } catch (const InputError& no_lettering) {
    return {path.string() + " was left out: " + no_lettering.what()};
  }
  return picture.write(path);
}

}  // namespace flo::detail::cortex
