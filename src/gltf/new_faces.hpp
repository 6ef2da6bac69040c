#pragma once

// Gives each primitive new faces, and carries all its attributes and morph targets to them.

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <vector>

#include "flo/detail/remesh/carry.hpp"
#include "rewrite.hpp"
#include "unused.hpp"

namespace flo::detail::gltf {

inline bool starts_with(const std::string& name, std::string_view start) {
  return name.compare(0, start.size(), start) == 0;
}

/// Directions are left out, since they are made anew, and would make a seam of each hard edge.
inline NamedArray seam_keys(const Document& document, const Layout& layout, const Source& source) {
  NamedArray keys{Element::corner, "attributes", std::vector<double>(layout.corners.size())};
  Warnings given_on_reading;
  for (const VertexSet& set : layout.sets) {
    for (const Primitive& primitive : set.primitives) {
      for (const auto& entry : primitive.in(document)["attributes"].json().items()) {
        if (entry.key() == "POSITION" || entry.key() == "NORMAL" || entry.key() == "TANGENT") continue;
        for (Layer& layer : layers_of(document, set, {primitive}, entry.key(), {1, 4}, given_on_reading)) {
          const NamedArray rows{Element::vertex, "", std::move(layer.table.values),
                                static_cast<int>(layer.table.columns)};
          for (Index corner = primitive.begin; corner < primitive.end; ++corner) {
            double& key = keys.values[corner];
            key = static_cast<double>(remeshing::hashed(static_cast<std::uint64_t>(key), rows,
                                                        source.polygons.vertices[corner] - set.first) >>
                                      11U);
          }
        }
      }
    }
  }
  return keys;
}

class FaceReplacer {
 public:
  /// `mesh` has the new faces and their normals.
  FaceReplacer(Document& document, const Source& source, const Source& mesh, const NewMesh& made,
               Warnings& warnings)
      : document_(document),
        layout_(layout_of(document)),
        source_(source),
        mesh_(mesh),
        made_(made),
        warnings_(warnings) {}

  void replace() {
    std::multimap<Index, Index> faces_by_origin;
    for (Index f = 0; f < static_cast<Index>(made_.faces.size()); ++f)
      faces_by_origin.emplace(made_.of_faces[f], f);
    std::map<std::size_t, std::map<std::size_t, Json>> replaced;
    for (const VertexSet& set : layout_.sets) {
      for (const Primitive& primitive : set.primitives) {
        if (primitive.shown.first == primitive.shown.second) continue;
        std::vector<Index> faces;
        const auto end = faces_by_origin.lower_bound(primitive.shown.second / 3);
        for (auto own = faces_by_origin.lower_bound(primitive.shown.first / 3); own != end; ++own)
          faces.push_back(own->second);
        std::sort(faces.begin(), faces.end());
        replaced[primitive.mesh][primitive.index] = faces.empty() ? Json() : remade(set, primitive, faces);
      }
    }
    for (auto& [mesh, primitives] : replaced) {
      Json& list = document_.json["meshes"][mesh]["primitives"];
      for (auto own = primitives.rbegin(); own != primitives.rend(); ++own) {
        if (!own->second.is_null()) {
          list[own->first] = std::move(own->second);
        } else if (list.size() > 1) {
          list.erase(own->first);
        }
      }
    }
  }

 private:
  /// A vertex of the new primitive.
  struct Use {
    Index vertex;
    Origin origin;
    Vec3 normal;
  };

  [[nodiscard]] static int heaviest(const Origin& origin) {
    return static_cast<int>(std::max_element(origin.weights, origin.weights + 3) - origin.weights);
  }

  [[nodiscard]] Use use_at(const Primitive& primitive, Index face, int c) const {
    const Index corner = 3 * face + c;
    Origin origin = made_.of_corners[corner];
    // Primitives of a few faces have no seams between them.
    if (3 * origin.triangle < primitive.shown.first || 3 * origin.triangle >= primitive.shown.second)
      origin = {made_.of_faces[face], {1.0 / 3, 1.0 / 3, 1.0 / 3}};
    const files::Attribute<Vec3>& normals = mesh_.normals;
    return {made_.faces[face][c], origin,
            normals.empty() ? Vec3{} : normals.values[normals.index(mesh_.polygons, face, corner)]};
  }

  /// Joints, their weights and other whole numbers are those of the nearest vertex.
  [[nodiscard]] Table carried(const VertexSet& set, const Table& old, const std::vector<Use>& uses,
                              bool takes_nearest) const {
    Table table{old.columns};
    for (const Use& use : uses) {
      for (std::size_t column = 0; column < old.columns; ++column) {
        const auto at = [&](int c) {
          return old.at(source_.vertex(use.origin.triangle, c) - set.first, column);
        };
        const double* w = use.origin.weights;
        table.values.push_back(takes_nearest ? at(heaviest(use.origin))
                                             : w[0] * at(0) + w[1] * at(1) + w[2] * at(2));
      }
    }
    return table;
  }

  void follow_shape(const VertexSet& set, const std::string& name, const std::vector<Use>& uses,
                    Table& table) const {
    const Table offsets = set.offsets.values.empty() ? Table() : carried(set, set.offsets, uses, false);
    for (std::size_t row = 0; row < uses.size(); ++row) {
      const Use& use = uses[row];
      const Frame& frame = layout_.frame(source_.vertex(use.origin.triangle, 0));
      const Vec3 normal = frame.own_normal(use.normal);
      if (name == "POSITION")
        table.set(row, in_float(unmorphed_point(frame.own_point(files::point(mesh_.positions, use.vertex)),
                                                offsets, static_cast<Index>(row))));
      if (name == "NORMAL") table.set(row, first_direction({normal, table.vector(row)}));
      if (name != "TANGENT" || table.columns != 4) continue;
      table.set(row, first_direction({table.vector(row) - dot(table.vector(row), normal) * normal}));
      table.values[4 * row + 3] = table.at(row, 3) < 0 ? -1 : 1;
    }
  }

  std::size_t store(const std::string& name, const Table& table) {
    Json accessor = Json::object();
    give_own_view(document_, accessor, table);
    if (name == "POSITION") set_bounds(accessor, table);
    if (starts_with(name, "JOINTS_")) {
      files::Buffer bytes;
      for (const double joint : table.values) bytes.binary(static_cast<std::uint16_t>(joint));
      accessor.update({{"bufferView", document_.add_view(bytes.bytes(), {{"target", vertex_target}})},
                       {"componentType", uint16}});
    }
    return document_.add("accessors", std::move(accessor));
  }

  Json carried(const VertexSet& set, const Part& attributes, const std::vector<Use>& uses, bool is_morph) {
    std::map<std::string, Table> tables;
    for (const auto& entry : attributes.json().items()) {
      const std::string& name = entry.key();
      tolerating(warnings_, "it is left out", [&] {
        const Part accessor = attributes[name].follow("accessors");
        const Table old = read_table(document_, accessor, name == "POSITION" || name == "NORMAL" ? 3 : 1, 4,
                                     /*is_kept=*/false);
        if (old.rows() != set.points.rows())
          accessor.fail(text("it has ", old.rows(), " rows for ", set.count(), " vertices"));
        const bool is_whole = name[0] == '_' && accessor["componentType"].whole() != float32 &&
                              !accessor["normalized"].is_true();
        tables[name] = carried(set, old, uses,
                               is_whole || starts_with(name, "JOINTS_") || starts_with(name, "WEIGHTS_"));
      });
    }
    Json all = Json::object();
    for (auto& [name, table] : tables) {
      if (!is_morph && (name == "POSITION" || name == "NORMAL" || name == "TANGENT"))
        follow_shape(set, name, uses, table);
      all[name] = store(name, table);
    }
    return all;
  }

  Json remade(const VertexSet& set, const Primitive& primitive, const std::vector<Index>& faces) {
    const bool is_mirrored = layout_.frame(layout_.corners[primitive.shown.first]).volume() < 0;
    std::vector<Use> corners;
    for (const Index face : faces) {
      for (const int c : {0, is_mirrored ? 2 : 1, is_mirrored ? 1 : 2})
        corners.push_back(use_at(primitive, face, c));
    }
    std::vector<Use> uses;
    std::vector<Index> indices;
    const auto key = [&](Index k) {
      const Use& use = corners[k];
      return std::array<Vec3, 2>{
          {{1.0 * use.vertex, 1.0 * source_.vertex(use.origin.triangle, heaviest(use.origin)), 0},
           use.normal}};
    };
    for (const Index first : files::first_copies(static_cast<Index>(corners.size()), key)) {
      const bool is_first = first == static_cast<Index>(indices.size());
      indices.push_back(is_first ? static_cast<Index>(uses.size()) : indices[first]);
      if (is_first) uses.push_back(corners[first]);
    }
    const Part old = primitive.in(document_);
    Json result = old.json();
    result.update({{"attributes", carried(set, old["attributes"], uses, false)},
                   {"indices", add_indices(document_, indices)},
                   {"mode", triangle_list}});
    for (std::size_t k = 0; k < old["targets"].size(); ++k)
      result["targets"][k] = carried(set, old["targets"].item(k), uses, true);
    // Its outlines name the old vertices.
    if (result.contains("extensions") && result["extensions"].is_object() &&
        result["extensions"].erase("CESIUM_primitive_outline") > 0)
      warnings_.emplace_back("the outlines are left out");
    return result;
  }

  Document& document_;
  Layout layout_;
  const Source& source_;
  const Source& mesh_;
  const NewMesh& made_;
  Warnings& warnings_;
};

}  // namespace flo::detail::gltf
