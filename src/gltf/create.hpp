#pragma once

// A new document, for a mesh from another format.

#include <iterator>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "flo/version.hpp"
#include "picture/materials.hpp"
#include "split_vertices.hpp"

namespace flo::detail::gltf {

/// A mesh far from the origin, as a surveyed one is, would lose its detail in floats. Its node then holds the
/// offset.
inline Frame frame_for(const Coordinates& positions) {
  const auto corner = [](const auto& row) { return Vec3{row(0), row(1), row(2)}; };
  const Vec3 low = corner(positions.colwise().minCoeff());
  const Vec3 high = corner(positions.colwise().maxCoeff());
  constexpr double most_sizes_away = 100;
  Frame frame;
  frame.is_identity = !(norm(low) > most_sizes_away * norm(high - low));
  if (!frame.is_identity) frame.origin = low;
  return frame;
}

inline Coordinates positions_as_created(Coordinates positions) {
  const Frame frame = frame_for(positions);
  for (Index vertex = 0; vertex < positions.rows(); ++vertex) {
    const Vec3 stored = frame.point(in_float(frame.own_point(files::point(positions, vertex))));
    positions.row(vertex) << stored.x, stored.y, stored.z;
  }
  return positions;
}

class Creator {
 public:
  explicit Creator(const files::Outgoing& outgoing)
      : outgoing_(outgoing),
        document_(Json{{"asset", {{"version", "2.0"}, {"generator", text("flo ", version)}}}, {"scene", 0}}) {
  }

  Document create() && {
    const Source& source = outgoing_.source;
    const Frame frame = frame_for(outgoing_.positions);
    const SplitVertices vertices(outgoing_, frame);
    files::warn_of_crushing(
        "glTF", files::count_crushed(source, outgoing_.positions, positions_as_created(outgoing_.positions)),
        outgoing_.warnings);
    files::warn_of_loss(!source.vertex_colors.empty() && !source.face_colors.empty(), "glTF",
                        "the colours of faces beside those of vertices", outgoing_.warnings);
    Json attributes;
    for (const auto& [name, table] : {std::pair{"POSITION", &vertices.points},
                                      {"NORMAL", &vertices.normals},
                                      {"TEXCOORD_0", &vertices.uvs},
                                      {"COLOR_0", &vertices.colors}}) {
      if (table->values.empty()) continue;
      Json accessor = Json::object();
      give_own_view(document_, accessor, *table);
      if (table == &vertices.points) set_bounds(accessor, *table);
      attributes[name] = document_.add("accessors", std::move(accessor));
    }
    Json node{{"mesh", document_.add("meshes", {{"primitives", primitives(attributes, vertices)}})}};
    if (!frame.is_identity) node["translation"] = files::components(frame.origin);
    document_.add("scenes", {{"nodes", Json::array({document_.add("nodes", std::move(node))})}});
    if (!source.space.empty()) document_.json["asset"]["extras"]["comment"] = source.space;
    return std::move(document_);
  }

 private:
  /// One for each run of triangles of one material, so that their order is kept.
  Json primitives(const Json& attributes, const SplitVertices& vertices) {
    const Source& source = outgoing_.source;
    const picture::Materials materials = drawing::materials_in_text(source, outgoing_.warnings);
    std::vector<Json> numbers;
    numbers.reserve(materials.list.size());
    for (const picture::Material& material : materials.list) numbers.push_back(add_material(material));
    Json all;
    for (auto run = materials.changes.begin(); run != materials.changes.end(); ++run) {
      const Index end = std::next(run) == materials.changes.end() ? source.polygons.triangle_count()
                                                                  : std::next(run)->first;
      std::vector<Index> indices;
      for (Index i = 3 * run->first; i < 3 * end; ++i)
        indices.push_back(vertices.vertex_at[source.corner(i / 3, i % 3)]);
      all.push_back({{"attributes", attributes},
                     {"indices", add_indices(document_, indices)},
                     {"mode", triangle_list}});
      if (!numbers[run->second].is_null()) all.back()["material"] = numbers[run->second];
    }
    return all;
  }

  /// Null for one that says nothing.
  Json add_material(const picture::Material& material) {
    Json look{{"metallicFactor", 0}};
    const picture::Triple& color = material.color;
    if (const Json texture = texture_of(material.image); !texture.is_null()) {
      look["baseColorTexture"]["index"] = texture;
    } else if (color != picture::Material().color) {
      look["baseColorFactor"] = {to_linear(color[0]), to_linear(color[1]), to_linear(color[2]), 1.0};
    } else {
      return {};
    }
    return document_.add("materials", {{"pbrMetallicRoughness", std::move(look)}});
  }

  Json texture_of(const std::filesystem::path& image) {
    if (image.empty() || outgoing_.source.uvs.empty()) return {};
    const auto [entry, is_new] = textures_.try_emplace(image);
    if (!is_new) return entry->second;
    const std::optional<std::string> bytes = files::contents_if_readable(image);
    const char* found = media_type(bytes.value_or(""));
    const std::string type = found == nullptr ? "" : found;
    if (type != "image/png" && type != "image/jpeg") {
      outgoing_.warnings.push_back("the image " + image.string() + " was left out, as " +
                                   (bytes ? "glTF takes only PNG and JPEG" : "it cannot be read"));
      return {};
    }
    const std::size_t number =
        document_.add("images", {{"bufferView", document_.add_view(*bytes)}, {"mimeType", type}});
    return entry->second = document_.add("textures", {{"source", number}});
  }

  const files::Outgoing& outgoing_;
  Document document_;
  std::map<std::filesystem::path, Json> textures_;
};

}  // namespace flo::detail::gltf
