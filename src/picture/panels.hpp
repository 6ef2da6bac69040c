#pragma once

// Draws meshes side by side, at one scale.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "lettering.hpp"
#include "materials.hpp"
#include "rasterizer.hpp"
#include "skin.hpp"

namespace flo::detail::drawing {

class Textures {
 public:
  /// Throws InputError.
  explicit Textures(Materials materials = {}) : materials_(std::move(materials)) {
    for (const Material& material : materials_.list) {
      const std::filesystem::path& path = material.image;
      image_of_.push_back(path.empty()
                              ? nullptr
                              : &images_.try_emplace(path, path, material.image_bytes.get()).first->second);
    }
  }
  Textures(const Textures&) = delete;
  Textures& operator=(const Textures&) = delete;
  ~Textures() = default;

  [[nodiscard]] std::vector<std::filesystem::path> paths() const {
    std::vector<std::filesystem::path> all;
    for (const auto& entry : images_) all.push_back(entry.first);
    return all;
  }

  [[nodiscard]] Color at(Index triangle, double u, double v) const {
    const std::size_t material = std::prev(materials_.changes.upper_bound(triangle))->second;
    return image_of_[material] != nullptr ? image_of_[material]->sample(u, v)
                                          : to_vector(materials_.list[material].color);
  }

 private:
  Materials materials_;
  std::map<std::filesystem::path, Image> images_;
  std::vector<const Image*> image_of_;
};

struct Panel {
  std::string caption;
  Coordinates positions;
  Placement placement = {};
  Points points = {};
  std::shared_ptr<const Skin> skin = {};
  bool has_legend = true;
};

struct Scene {
  const Corners& triangles;
  const Stars& stars;
  const Textures& textures;
  Camera camera;
};

inline Vec3 blended(const CornerValues& values, Index t, Vec3 weights) {
  return weights.x * widen(values[3 * t]) + weights.y * widen(values[3 * t + 1]) +
         weights.z * widen(values[3 * t + 2]);
}

inline Color surface_color(const Skin& skin, const Textures& textures, Index t, Vec3 weights) {
  if (skin.coloring == Coloring::shaded) return color_at(skin, 0);
  if (skin.coloring == Coloring::labels) {
    const int nearest = weights.x >= std::max(weights.y, weights.z) ? 0 : weights.y >= weights.z ? 1 : 2;
    return widen(skin.corners[3 * t + nearest]);
  }
  const Vec3 value = blended(skin.corners, t, weights);
  if (skin.legend || skin.coloring == Coloring::intersections) return color_at(skin, value.x);
  if (skin.coloring == Coloring::texture) return textures.at(t, value.x, value.y);
  const bool is_dark = static_cast<std::int64_t>(std::floor(value.x) + std::floor(value.y)) % 2 == 0;
  return is_dark ? color_at(skin, value.z) : to_vector(picture::light_square);
}

/// `to_pixels` takes a point in the camera's axes.
template <class ToPixels>
void draw_panel(const Scene& scene, const Panel& panel, const ToPixels& to_pixels, Image& image) {
  const auto axes = axes_of(scene.camera);
  Points points = panel.points;
  for (Vec3& p : points) p = seen_along(axes, p);
  const CornerValues normals = corner_normals(points, scene.triangles, scene.stars);
  for (Vec3& p : points) p = to_pixels(p);
  Rasterizer(std::move(points), scene.triangles, image).draw([&](Index t, Vec3 weights, bool is_front) {
    const picture::Light light = light_on((is_front ? 1 : -1) * normalized(blended(normals, t, weights)));
    return light.diffuse * surface_color(*panel.skin, scene.textures, t, weights) +
           light.gloss * Color{1, 1, 1};
  });
}

inline Box box_as_seen(const Scene& scene, const Points& points) {
  const auto axes = axes_of(scene.camera);
  Box box = empty_box();
  for (Index v = 0; v < static_cast<Index>(points.size()); ++v) {
    if (scene.stars.at(v).begin() != scene.stars.at(v).end()) box = grown(box, seen_along(axes, points[v]));
  }
  return box;
}

/// Text is left out if `bare`, or if it would crowd out the meshes.
inline void draw_panels(const Scene& scene, const std::vector<Panel>& panels, bool bare, Image& image) {
  Lettering lettering(image);
  const bool has_text = !bare && image.height() >= 3 * lettering.legend_height();
  const bool has_captions = has_text && panels.size() > 1;
  const bool has_legend = has_text && panels.back().has_legend && panels.back().skin->legend;
  const int width = image.width() / static_cast<int>(panels.size());
  const int height = image.height() - (has_captions ? lettering.caption_height() : 0) -
                     (has_legend ? lettering.legend_height() : 0);

  std::vector<Box> boxes;
  double zoom = 1e9;
  for (const Panel& panel : panels) {
    const Vec3 half = boxes.emplace_back(box_as_seen(scene, panel.points)).half();
    zoom = std::min({zoom, 0.45 * width / std::max(half.x, 1e-9), 0.45 * height / std::max(half.y, 1e-9)});
  }
  for (int i = 0; i < static_cast<int>(panels.size()); ++i) {
    const double middle = (i + 0.5) * width;
    const auto to_pixels = [&, centre = boxes[i].centre()](Vec3 p) {
      return Vec3{middle + zoom * (p.x - centre.x), height / 2.0 - zoom * (p.y - centre.y), p.z - centre.z};
    };
    draw_panel(scene, panels[i], to_pixels, image);
    if (has_captions) lettering.write(panels[i].caption, static_cast<int>(middle), height, width * 9 / 10);
  }
  if (has_legend) lettering.draw_legend(*panels.back().skin->legend, *panels.back().skin);
}

}  // namespace flo::detail::drawing
