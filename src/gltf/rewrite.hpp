#pragma once

// Puts new positions, and what follows from them, into a document that was read.

#include <utility>
#include <vector>

#include "appearance.hpp"
#include "editor.hpp"
#include "flo/io/detail/format.hpp"
#include "instances.hpp"
#include "tangents.hpp"

namespace flo::detail::gltf {

inline Vec3 in_float(Vec3 v) {
  if (!files::fits_float(v.x) || !files::fits_float(v.y) || !files::fits_float(v.z))
    throw InputError("a coordinate is too large for glTF's single precision; write PLY, OBJ or OFF");
  // GCC 12's vectorizer drops a conversion to float and back.
  const auto rounded = [](double value) {
    const volatile auto stored = static_cast<float>(value);
    return double{stored};
  };
  return {rounded(v.x), rounded(v.y), rounded(v.z)};
}

/// New positions as a document will hold them.
struct Placed {
  /// For each set of vertices, in the mesh's own coordinates.
  std::vector<Table> points;
  /// As they will be read back.
  Coordinates in_scene;

  Placed(const Layout& layout, const Source& source, Coordinates positions) : in_scene(std::move(positions)) {
    for (const VertexSet& set : layout.sets) {
      Table& table = points.emplace_back(set.points);
      for (Index vertex = set.first; vertex < set.first + set.count(); ++vertex) {
        const Vec3 wanted = files::point(in_scene, vertex);
        if (files::same_bits(wanted, files::point(source.positions, vertex))) continue;
        const Index row = vertex - set.first;
        const Vec3 own = in_float(unmorphed_point(layout.frame(vertex).own_point(wanted), set.offsets, row));
        const Vec3 stored = layout.frame(vertex).point(morphed(own, set.offsets, row));
        table.set(row, own);
        in_scene.row(vertex) << stored.x, stored.y, stored.z;
      }
    }
  }
};

class Rewriter {
 public:
  Rewriter(Document& document, const files::Outgoing& outgoing)
      : document_(document),
        outgoing_(outgoing),
        layout_(layout_of(document)),
        placed_(layout_, outgoing.source, outgoing.positions),
        editor_(document) {}

  void apply() {
    files::warn_of_crushing("glTF",
                            files::count_crushed(outgoing_.source, outgoing_.positions, placed_.in_scene),
                            outgoing_.warnings);
    // All is read before anything is stored.
    std::vector<Layer> normals = turn_normals();
    std::vector<Layer> tangents = std::move(tangents_).finish();
    for (const VertexSet& set : layout_.sets) {
      if (moved(set).values != set.points.values) editor_.store(set.primitives, "POSITION", moved(set));
    }
    for (Layer& layer : normals) store_directions(layer, "NORMAL");
    for (Layer& layer : tangents) store_directions(layer, "TANGENT");
    if (outgoing_.changes(Element::vertex, "color")) store_colors();
    if (outgoing_.changes(Element::corner, "uv")) store_uvs();
    files::warn_of_loss(!outgoing_.source.face_colors.empty(), "glTF", "the colours of faces",
                        outgoing_.warnings);
  }

 private:
  [[nodiscard]] const Table& moved(const VertexSet& set) const {
    return placed_.points[&set - layout_.sets.data()];
  }

  /// Returns the layers that have changed, and passes their tangents on.
  std::vector<Layer> turn_normals() {
    const Source& source = outgoing_.source;
    const std::vector<Vec3> updated =
        files::updated_normals(source, source.normals, outgoing_.positions, outgoing_.warnings);
    Warnings given_on_reading;
    std::vector<Layer> changed;
    std::size_t next = 0;
    for (Layer& layer : normal_layers(document_, layout_, given_on_reading)) {
      const VertexSet& set = *layer.set;
      const Table old = layer.table;
      bool has_changed = false;
      for (Index row = 0; row < set.count(); ++row, ++next) {
        if (files::same_bits(updated[next], source.normals.values[next])) continue;
        layer.table.set(row, unmorphed_normal(layout_.frame(set.first + row).own_normal(updated[next]),
                                              layer.offsets, row));
        has_changed = true;
      }
      for (Layer& tangents :
           layers_of(document_, set, layer.primitives, "TANGENT", {4, 4}, outgoing_.warnings))
        tangents_.add(std::move(tangents), moved(set), old, layer.table, layout_);
      if (has_changed) changed.push_back(std::move(layer));
    }
    return changed;
  }

  /// Those that were quantized, or not finite, must be of unit length as floats.
  void store_directions(Layer& layer, const char* attribute) {
    for (std::size_t row = 0; row < layer.table.rows(); ++row) {
      const Vec3 vector = layer.table.vector(row);
      if (!(std::abs(norm(vector) - 1) < 1e-4)) layer.table.set(row, first_direction({vector}));
    }
    editor_.store(layer.primitives, attribute, layer.table);
  }

  void store_colors() {
    const std::vector<files::Color>& colors = outgoing_.source.vertex_colors;
    for (const VertexSet& set : layout_.sets) {
      if (colors.empty()) {
        for (const Primitive& primitive : set.primitives) editor_.attributes_of(primitive).erase("COLOR_0");
        continue;
      }
      Table table{4};
      for (Index row = 0; row < set.count(); ++row) append_color(colors[set.first + row], table);
      editor_.store(set.primitives, "COLOR_0", table);
    }
  }

  void store_uvs() {
    const std::vector<files::Uv> uvs = files::vertex_uvs(outgoing_.source);
    if (uvs.empty()) {
      outgoing_.warnings.emplace_back(outgoing_.source.uvs.empty()
                                          ? "the texture coordinates stay, since materials may need them"
                                          : "the new texture coordinates were left out, as glTF has one for "
                                            "each vertex; OBJ or PLY would keep them");
      return;
    }
    Warnings given_on_reading;
    for (const VertexSet& set : layout_.sets) {
      for (const auto& [map, primitives] : primitives_by_uv_map(document_, set, given_on_reading)) {
        Table table{2};
        for (Index row = 0; row < set.count(); ++row) map.append_stored(uvs[set.first + row], table);
        editor_.store(primitives, map.attribute, table);
      }
    }
  }

  Document& document_;
  const files::Outgoing& outgoing_;
  Layout layout_;
  Placed placed_;
  Editor editor_;
  TangentCarrier tangents_;
};

}  // namespace flo::detail::gltf
