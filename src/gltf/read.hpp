#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "appearance.hpp"
#include "flo/io/detail/flaws.hpp"
#include "instances.hpp"

namespace flo::detail::gltf {

/// Any other might change what the positions mean.
inline bool leaves_geometry(std::string_view extension) {
  constexpr std::array starts{"KHR_materials_",
                              "EXT_materials_",
                              "KHR_texture_",
                              "EXT_texture_",
                              "MSFT_texture_",
                              "MSFT_packing_",
                              "KHR_lights_",
                              "EXT_lights_",
                              "KHR_techniques_",
                              "KHR_xmp",
                              "KHR_animation_pointer",
                              "KHR_node_visibility",
                              "KHR_mesh_quantization",
                              "EXT_mesh_gpu_instancing",
                              "CESIUM_RTC"};
  return std::any_of(starts.begin(), starts.end(),
                     [&](std::string_view start) { return extension.substr(0, start.size()) == start; });
}

inline void check_supported(const Part& root) {
  const Part version = root["asset"]["version"];
  if (version.string().substr(0, 2) != "2.")
    version.fail("this is glTF " + files::quote(version.string()) +
                 ", and flo reads glTF 2; convert the file");
  for (const Part& extension : root["extensionsRequired"].items()) {
    const std::string& name = extension.string();
    if (leaves_geometry(name)) continue;
    const bool is_draco = name == "KHR_draco_mesh_compression";
    throw InputError(text("the file needs ", is_draco ? "Draco, " : "", "the extension ", files::quote(name),
                          ", which flo cannot read; export without ",
                          name.find("compression") == std::string::npos ? "it" : "compression"));
  }
}

inline void read_positions(const Document& document, const Layout& layout, Source& source) {
  source.positions.resize(layout.vertex_count(), 3);
  for (const VertexSet& set : layout.sets) {
    for (Index row = 0; row < set.count(); ++row) {
      const Vec3 point = layout.frame(set.first + row).point(set.shown(row));
      if (!files::is_finite(point))
        set.primitives[0].in(document).fail(
            text("the position of its vertex ", row, " is not a finite number; mend or remove it"));
      source.positions.row(set.first + row) << point.x, point.y, point.z;
    }
  }
  close_seams(layout, source.positions);
}

/// Gives the layer's corners their values, which are value_of(row).
template <class Value, class ValueOf>
void add_layer(const Layout& layout, const Layer& layer, files::Attribute<Value>& attribute,
               const ValueOf& value_of) {
  files::check_limit(static_cast<std::int64_t>(attribute.values.size()) + layer.set->count(),
                     3 * max_triangles, "normals or texture coordinates");
  const Index shift = static_cast<Index>(attribute.values.size()) - layer.set->first;
  attribute.binding = Element::corner;
  attribute.of_corner.resize(layout.corners.size(), -1);
  for (const Primitive& primitive : layer.primitives) {
    for (Index corner = primitive.begin; corner < primitive.end; ++corner)
      attribute.of_corner[corner] = layout.corners[corner] + shift;
  }
  for (Index row = 0; row < layer.set->count(); ++row) attribute.values.push_back(value_of(row));
}

inline void read_uvs(const Document& document, const Layout& layout, const VertexSet& set, Source& source) {
  for (const auto& group : primitives_by_uv_map(document, set, source.warnings)) {
    const UvMap& map = group.first;
    for (const Layer& layer : layers_of(document, set, group.second, map.attribute, {2, 2}, source.warnings))
      add_layer(layout, layer, source.uvs, [&](Index row) {
        return map.apply({layer.table.at(row, 0), layer.table.at(row, 1)});
      });
  }
}

inline void read_colors(const Document& document, const Layout& layout, const VertexSet& set,
                        Source& source) {
  const std::vector<Layer> layers =
      layers_of(document, set, set.primitives, "COLOR_0", {3, 4}, source.warnings);
  if (layers.empty()) return;
  const Table& table = layers[0].table;
  source.vertex_colors.resize(layout.vertex_count(), {1, 1, 1, 1});
  for (Index row = 0; row < set.count(); ++row) {
    files::Color& color = source.vertex_colors[set.first + row];
    for (int k = 0; k < 3; ++k) color[k] = static_cast<float>(to_srgb(table.at(row, k)));
    if (table.columns == 4) color[3] = std::min(files::color_channel(table.at(row, 3)), 1.0F);
  }
}

inline bool has_other_scenes(const Layout& layout) {
  return !std::all_of(layout.placements.begin(), layout.placements.end(),
                      [](const Placement& one) { return one.is_read(); });
}

inline std::vector<std::string> own_content(const Document& document, const Layout& layout) {
  const Json& json = document.json;
  std::vector<std::string> content;
  bool has_instances = layout.has_repeats;
  for (const Part& node : document.root()["nodes"].items())
    has_instances |= node && node.json().contains(Json::json_pointer("/extensions/EXT_mesh_gpu_instancing"));
  if (has_instances) content.emplace_back("the further instances of meshes");
  if (has_other_scenes(layout)) content.emplace_back("the other scenes");
  if (layout.has_points_or_lines) content.emplace_back("points and lines");
  for (const char* list : {"materials", "images", "animations", "skins"}) {
    if (json.contains(list) && !json[list].empty()) content.emplace_back(list);
  }
  std::set<std::string> of_primitives;
  for (const VertexSet& set : layout.sets) {
    for (const Primitive& primitive : set.primitives) {
      const Part part = primitive.in(document);
      if (part["targets"]) of_primitives.insert("morph targets");
      for (const auto& attribute : part["attributes"].json().items()) {
        const std::string& name = attribute.key();
        if (name[0] == '_' || name == "TEXCOORD_1" || name == "COLOR_1")
          of_primitives.insert("the attribute " + files::quote(name));
      }
    }
  }
  content.insert(content.end(), of_primitives.begin(), of_primitives.end());
  return content;
}

inline void read(Source& source) {
  Document document(source, &source);
  check_supported(document.root());
  Layout layout = layout_of(document);
  if (has_other_scenes(layout))
    source.warnings.emplace_back("only the default scene is read; the meshes of the others stay as they are");
  if (layout.has_unchecked_repeats)
    source.warnings.emplace_back(
        "there are too many instances to look for seams between them, and any such seam may open");
  read_positions(document, layout, source);
  for (std::size_t i = 0; i < document.buffer_count(); ++i)
    tolerating(source.warnings, "the triangles do not need it",
               [&] { static_cast<void>(document.buffer(i)); });
  for (const Layer& layer : normal_layers(document, layout, source.warnings))
    add_layer(layout, layer, source.normals, [&](Index row) {
      return layout.frame(layer.set->first + row)
          .normal(morphed(layer.table.vector(row), layer.offsets, row));
    });
  for (const VertexSet& set : layout.sets) {
    read_uvs(document, layout, set, source);
    read_colors(document, layout, set, source);
  }
  files::zero_unsound_uvs(source);
  source.own_content = own_content(document, layout);
  source.space = files::space_named_in(document.json["asset"].dump());
  source.may_be_split = true;
  source.polygons.vertices = std::move(layout.corners);
  source.polygons.group_in_threes();
  files::bind_to_vertices_if_possible(source, source.normals);
  files::bind_to_vertices_if_possible(source, source.uvs);
}

}  // namespace flo::detail::gltf
