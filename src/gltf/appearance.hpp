#pragma once

// Between glTF's colours and texture coordinates, and those of the other formats.

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "layout.hpp"

namespace flo::detail::gltf {

/// glTF's colours are linear, and flo's are sRGB.
inline double to_srgb(double linear) {
  const double value = linear > 0 ? std::min(linear, 1.0) : 0;
  return value <= 0.0031308 ? 12.92 * value : 1.055 * std::pow(value, 1 / 2.4) - 0.055;
}

inline double to_linear(double srgb) {
  const double value = srgb > 0 ? std::min(srgb, 1.0) : 0;
  return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
}

inline void append_color(const files::Color& color, Table& table) {
  table.values.insert(table.values.end(),
                      {to_linear(color[0]), to_linear(color[1]), to_linear(color[2]), color[3]});
}

/// The "Factor" or the "Texture" of a primitive's base colour. It may be absent.
inline Part base_color(const Part& primitive, const std::string& kind) {
  if (!primitive["material"]) return primitive["material"];
  const Part material = primitive["material"].follow("materials");
  const Part older_model = material["extensions"]["KHR_materials_pbrSpecularGlossiness"];
  return older_model ? older_model["diffuse" + kind] : material["pbrMetallicRoughness"]["baseColor" + kind];
}

/// From the numbers of an attribute to places in the base colour's image. In glTF v points down, and in flo
/// up.
struct UvMap {
  std::string attribute = "TEXCOORD_0";
  files::Uv offset{0, 0};
  files::Uv scale{1, 1};
  double angle = 0;

  bool operator<(const UvMap& other) const {
    return std::tie(attribute, offset, scale, angle) <
           std::tie(other.attribute, other.offset, other.scale, other.angle);
  }

  [[nodiscard]] files::Uv apply(files::Uv stored) const {
    const files::Uv turned = turn({scale[0] * stored[0], scale[1] * stored[1]}, angle);
    return {turned[0] + offset[0], 1 - (turned[1] + offset[1])};
  }

  void append_stored(files::Uv uv, Table& table) const {
    const files::Uv scaled = turn({uv[0] - offset[0], 1 - uv[1] - offset[1]}, -angle);
    for (int k = 0; k < 2; ++k)
      table.values.push_back(files::fits_float(scaled[k] / scale[k]) ? scaled[k] / scale[k] : 0);
  }

 private:
  static files::Uv turn(files::Uv uv, double by) {
    if (by == 0) return uv;
    return {std::cos(by) * uv[0] + std::sin(by) * uv[1], std::cos(by) * uv[1] - std::sin(by) * uv[0]};
  }
};

inline std::map<UvMap, std::vector<Primitive>> primitives_by_uv_map(const Document& document,
                                                                    const VertexSet& set,
                                                                    Warnings& warnings) {
  std::map<UvMap, std::vector<Primitive>> groups;
  for (const Primitive& primitive : set.primitives) {
    UvMap map;
    tolerating(warnings, "this material is left as it is", [&] {
      const Part texture = base_color(primitive.in(document), "Texture");
      const Part transform = texture["extensions"]["KHR_texture_transform"];
      map = {text("TEXCOORD_", transform["texCoord"].whole_or(texture["texCoord"].whole_or(0))),
             transform["offset"].numbers_or(map.offset), transform["scale"].numbers_or(map.scale),
             transform["rotation"].number_or(0)};
    });
    groups[map].push_back(primitive);
  }
  return groups;
}

/// By its first bytes. Null unless glTF, or an extension of it, has that kind of image.
inline const char* media_type(std::string_view image) {
  const auto has = [&](std::size_t at, std::string_view mark) {
    return image.size() > at && image.substr(at, mark.size()) == mark;
  };
  if (has(0, "\x89PNG")) return "image/png";
  if (has(0, "\xff\xd8\xff")) return "image/jpeg";
  if (has(8, "WEBP")) return "image/webp";
  if (has(4, "ftypavif")) return "image/avif";
  return has(1, "KTX 20") ? "image/ktx2" : nullptr;
}

}  // namespace flo::detail::gltf
