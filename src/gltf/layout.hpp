#pragma once

// How the primitives of a document make one mesh.

#include <algorithm>
#include <iomanip>
#include <map>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "accessor.hpp"
#include "flo/io/detail/strip.hpp"
#include "morphs.hpp"
#include "scene.hpp"

namespace flo::detail::gltf {

enum Mode : std::size_t { triangle_list = 4, triangle_strip = 5, triangle_fan = 6 };

struct Primitive {
  std::size_t mesh;
  std::size_t index;
  /// Its range of the mesh's corners. Points and lines have none, and nor has a repeat of an earlier
  /// primitive.
  Index begin = 0;
  Index end = 0;
  /// For a repeat, the range of the earlier one. Otherwise its own.
  std::pair<Index, Index> shown = {};

  [[nodiscard]] Part in(const Document& document) const {
    return document.root()["meshes"].item(mesh)["primitives"].item(index);
  }
};

/// The vertices of one POSITION accessor, however many primitives use it.
struct VertexSet {
  Index first;
  /// In the mesh's own coordinates.
  Table points;
  /// What the morph targets of its first primitive add to them.
  Table offsets = {};
  /// That of the integers that hold the points, or 0 for floats.
  double step = 0;
  std::vector<Primitive> primitives = {};

  [[nodiscard]] Index count() const { return static_cast<Index>(points.rows()); }
  [[nodiscard]] Vec3 shown(Index row) const { return morphed(points.vector(row), offsets, row); }
};

class Layout {
 public:
  std::vector<Placement> placements;
  std::vector<VertexSet> sets;
  /// Three vertices for each triangle, wound as the scene shows them.
  std::vector<Index> corners;
  bool has_repeats = false;
  /// There were too many repeats to see whether any continue each other.
  bool has_unchecked_repeats = false;
  bool has_points_or_lines = false;

  explicit Layout(const Document& document) : placements(placements_of(document.root())) {
    std::vector<Primitive> others;
    for (const Placement& placement : placements) {
      const std::size_t mesh = frames_.size();
      frames_.push_back(placement.lead() != nullptr ? placement.lead()->frame.value_or(Frame()) : Frame());
      if (!placement.is_read()) continue;
      has_repeats |= placement.instances.size() > 1;
      const Part primitives = document.root()["meshes"].item(mesh)["primitives"];
      for (std::size_t i = 0; i < primitives.size(); ++i) {
        const Part primitive = primitives.item(i);
        if (!primitive["attributes"]["POSITION"]) continue;
        if (primitive["mode"].whole_or(triangle_list) < triangle_list) {
          others.push_back({mesh, i});
        } else {
          add_surface(document, {mesh, i});
        }
      }
    }
    has_points_or_lines = !others.empty();
    for (const Primitive& other : others) {
      const auto shared = set_numbers_.find(identity_of(positions_of(other.in(document))));
      if (shared != set_numbers_.end()) sets[shared->second].primitives.push_back(other);
    }
    for (const VertexSet& set : sets) {
      const auto first = mesh_of_vertex_.begin() + set.first;
      std::replace(first, first + set.count(), unclaimed, static_cast<Index>(set.primitives[0].mesh));
    }
    known_surfaces_.clear();
  }

  [[nodiscard]] Index vertex_count() const { return static_cast<Index>(mesh_of_vertex_.size()); }
  [[nodiscard]] const Frame& frame(Index vertex) const { return frames_[mesh_of_vertex_[vertex]]; }
  [[nodiscard]] Index mesh_of(Index vertex) const { return mesh_of_vertex_[vertex]; }

  [[nodiscard]] const VertexSet& set_of(Index vertex) const {
    return *std::partition_point(sets.begin(), sets.end(),
                                 [&](const VertexSet& set) { return set.first + set.count() <= vertex; });
  }

  [[nodiscard]] Table morph_offsets(const Document& document, const Primitive& primitive,
                                    const char* attribute, std::size_t rows) const {
    return gltf::morph_offsets(document, document.root()["meshes"].item(primitive.mesh),
                               placements[primitive.mesh].lead(), primitive.in(document), attribute, rows);
  }

 private:
  static constexpr Index unclaimed = -1;

  static Part positions_of(const Part& primitive) {
    return primitive["attributes"]["POSITION"].follow("accessors");
  }

  static double step_of(const Part& accessor) {
    const std::size_t type = accessor["componentType"].whole();
    if (type == float32 || !accessor["normalized"].is_true()) return type == float32 ? 0 : 1;
    return 1.0 / (type == int8 ? 127 : type == uint8 ? 255 : type == int16 ? 32767 : 65535);
  }

  VertexSet& set_for(const Document& document, const Primitive& primitive) {
    const Part accessor = positions_of(primitive.in(document));
    const auto [entry, is_new] = set_numbers_.emplace(identity_of(accessor), sets.size());
    if (!is_new) return sets[entry->second];
    check_count(accessor, mesh_of_vertex_.size() + accessor["count"].whole(), max_vertices, "vertices");
    VertexSet& set = sets.emplace_back(VertexSet{vertex_count(), read_table(document, accessor, 3, 3)});
    set.offsets = morph_offsets(document, primitive, "POSITION", set.points.rows());
    set.step = step_of(accessor);
    mesh_of_vertex_.resize(set.first + set.count(), unclaimed);
    return set;
  }

  static void check_count(const Part& place, std::size_t count, Index limit, const char* things) {
    try {
      files::check_limit(static_cast<std::int64_t>(count), limit, things);
    } catch (const InputError& error) {
      place.fail(error.what());
    }
  }

  static std::vector<Index> indices_of(const Document& document, const Part& primitive,
                                       const VertexSet& set) {
    if (!primitive["indices"]) {
      std::vector<Index> all(set.count());
      std::iota(all.begin(), all.end(), set.first);
      return all;
    }
    const Part accessor = primitive["indices"].follow("accessors");
    check_count(accessor, accessor["count"].whole() / 3, max_triangles, "triangles");
    std::vector<Index> indices;
    for (const double index : read_table(document, accessor, 1, 1).values) {
      if (!(index >= 0 && index < set.count() && index == std::floor(index))) {
        primitive.fail(text("entry ", indices.size(), " of its indices is ", std::setprecision(10), index,
                            ", but it has ", set.count(), " vertices, numbered from 0"));
      }
      indices.push_back(set.first + static_cast<Index>(index));
    }
    return indices;
  }

  static std::vector<Index> triangles_of(const Part& primitive, std::vector<Index> indices) {
    const std::size_t mode = primitive["mode"].whole_or(triangle_list);
    if (mode > triangle_fan) primitive["mode"].fail(text(mode, " is no mode of glTF"));
    if (mode == triangle_list) {
      if (indices.size() % 3 != 0)
        primitive.fail(text("its ", indices.size(), " corners do not make whole triangles"));
      return indices;
    }
    std::vector<Index> triangles;
    files::Strip strip;
    for (std::size_t i = 0; i < indices.size(); ++i) {
      if (mode == triangle_strip) strip.add(indices[i], triangles);
      if (mode == triangle_fan && i >= 2)
        triangles.insert(triangles.end(), {indices[0], indices[i - 1], indices[i]});
    }
    return triangles;
  }

  void add_surface(const Document& document, Primitive primitive) {
    const Part part = primitive.in(document);
    if (part["extensions"]["KHR_draco_mesh_compression"])
      part.fail(
          "it is compressed with Draco (KHR_draco_mesh_compression), which flo cannot read; export without "
          "compression");
    VertexSet& set = set_for(document, primitive);
    primitive.begin = static_cast<Index>(corners.size());
    const auto [known, is_new] =
        known_surfaces_.emplace(triangles_of(part, indices_of(document, part, set)), primitive.begin);
    const std::vector<Index>& triangles = known->first;
    if (is_new) {
      const std::size_t count = (corners.size() + triangles.size()) / 3;
      check_count(part, count, max_triangles, "triangles");
      if (count > document.most_rows())
        part.fail(text("with it there are ", count, " triangles, but the buffers have only ",
                       document.total_bytes(), " bytes"));
      add_triangles(triangles, static_cast<Index>(primitive.mesh));
    }
    has_repeats |= !is_new && !triangles.empty();
    primitive.end = static_cast<Index>(corners.size());
    primitive.shown = {known->second, known->second + static_cast<Index>(triangles.size())};
    set.primitives.push_back(primitive);
  }

  /// A vertex has one place, so triangles that share one with an earlier mesh go where that mesh is.
  void add_triangles(const std::vector<Index>& triangles, Index mesh) {
    const auto claimed = std::find_if(triangles.begin(), triangles.end(),
                                      [&](Index vertex) { return mesh_of_vertex_[vertex] != unclaimed; });
    if (claimed != triangles.end()) mesh = mesh_of_vertex_[*claimed];
    for (const Index vertex : triangles) {
      if (mesh_of_vertex_[vertex] == unclaimed) mesh_of_vertex_[vertex] = mesh;
    }
    const std::size_t second = frames_[mesh].volume() < 0 ? 2 : 1;
    for (std::size_t i = 0; i < triangles.size(); i += 3)
      corners.insert(corners.end(), {triangles[i], triangles[i + second], triangles[i + 3 - second]});
  }

  std::vector<Frame> frames_;
  std::vector<Index> mesh_of_vertex_;
  std::map<std::string, std::size_t> set_numbers_;
  /// With the first corner of each.
  std::map<std::vector<Index>, Index> known_surfaces_;
};

/// One accessor's values for a set of vertices, and the primitives that use them.
struct Layer {
  const VertexSet* set;
  Table table;
  std::vector<Primitive> primitives;
  /// For normals, what the morph targets add.
  Table offsets = {};
};

/// Those of an attribute such as NORMAL. An accessor that is not sound is left out, with a warning.
inline std::vector<Layer> layers_of(const Document& document, const VertexSet& set,
                                    const std::vector<Primitive>& primitives, const std::string& attribute,
                                    std::array<std::size_t, 2> columns, Warnings& warnings) {
  std::vector<Layer> layers;
  std::map<std::string, std::size_t> numbers;
  for (const Primitive& primitive : primitives) {
    tolerating(warnings, text("this ", attribute, " is left as it is").c_str(), [&] {
      const Part reference = primitive.in(document)["attributes"][attribute];
      if (!reference) return;
      const Part accessor = reference.follow("accessors");
      const std::string identity = identity_of(accessor);
      if (numbers.count(identity) == 0) {
        if (accessor["count"].whole() != set.points.rows())
          accessor.fail(text("it has ", accessor["count"].whole(), " rows for ", set.count(), " vertices"));
        Table table = read_table(document, accessor, columns[0], columns[1]);
        const auto same = std::find_if(layers.begin(), layers.end(), [&](const Layer& layer) {
          return layer.table.values == table.values;
        });
        numbers[identity] = same - layers.begin();
        if (same == layers.end()) layers.push_back({&set, std::move(table), {}});
      }
      layers[numbers[identity]].primitives.push_back(primitive);
    });
  }
  return layers;
}

/// In the order in which a Source lists their values.
inline std::vector<Layer> normal_layers(const Document& document, const Layout& layout, Warnings& warnings) {
  std::vector<Layer> all;
  for (const VertexSet& set : layout.sets) {
    for (Layer& layer : layers_of(document, set, set.primitives, "NORMAL", {3, 3}, warnings)) {
      tolerating(warnings, "the normals are read without it", [&] {
        layer.offsets = layout.morph_offsets(document, layer.primitives[0], "NORMAL", layer.table.rows());
      });
      all.push_back(std::move(layer));
    }
  }
  return all;
}

}  // namespace flo::detail::gltf
