#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "flo/detail/mesh/polygons.hpp"
#include "flo/types/errors.hpp"
#include "flo/types/named_array.hpp"
#include "flo/types/vertex_data.hpp"

namespace flo::detail::files {

using triangulation::area_vector;
using triangulation::point;
using triangulation::Polygons;

using Warnings = std::vector<std::string>;
/// The bytes of other files that hold parts of a mesh, by the names that its file gives them.
using LinkedBytes = std::map<std::string, std::string>;
using Folders = std::vector<std::filesystem::path>;
using Uv = std::array<double, 2>;

/// Normals or texture coordinates, shared as the file shares them.
template <class Value>
struct Attribute {
  Element binding = Element::vertex;
  std::vector<Value> values;
  /// With Element::corner, each corner's place in `values`, or -1 where it has none.
  std::vector<Index> of_corner;

  [[nodiscard]] bool empty() const { return values.empty(); }
  [[nodiscard]] Index index(const Polygons& polygons, Index face, Index corner) const {
    if (binding == Element::corner) return of_corner[corner];
    return binding == Element::face ? face : polygons.vertices[corner];
  }
};

/// Red, green, blue and opacity from 0 to 1. While a file is read: on its scale, and -1 where not given.
using Color = std::array<float, 4>;
inline constexpr Color no_color{-1, -1, -1, -1};

inline float color_channel(double value) {
  return value > 0 ? static_cast<float>(std::min(value, 65535.0)) : 0;
}

/// Text formats do not say whether colours run to 1 or to 255, so the largest value decides.
inline void finish_colors(std::vector<Color>& colors, std::size_t count) {
  if (colors.empty()) return;
  colors.resize(count, no_color);
  float brightest = 0;
  float most_opaque = 0;
  for (const Color& color : colors) {
    brightest = std::max({brightest, color[0], color[1], color[2]});
    most_opaque = std::max(most_opaque, color[3]);
  }
  for (Color& color : colors) {
    for (int k = 0; k < 4; ++k) {
      const float full = (k < 3 ? brightest : most_opaque) >= 2 ? 255 : 1;
      color[k] = color[k] < 0 ? 1 : std::min(color[k] / full, 1.0F);
    }
  }
}

/// A run of whole records that one thread can read or write.
struct Block {
  std::size_t begin = 0;
  std::size_t end = 0;
  /// The number of its first vertex, or facet, or PLY row.
  Index first = 0;
  /// In OBJ, the numbers of its first normal and texture coordinate.
  Index first_normal = 0;
  Index first_uv = 0;
  /// In PLY, the element that it belongs to.
  std::size_t element = 0;
};

inline constexpr Index rows_per_block = 8192;

struct Format;

/// A file as it came, and what it means.
struct Source {
  /// Null where no file gave the mesh.
  const Format* format = nullptr;
  std::string name;
  /// Absolute, so that the files that it names are found from any working folder.
  std::filesystem::path path;
  /// Further folders in which those files may lie, without links.
  Folders allowed_folders;
  std::string bytes;
  LinkedBytes linked_bytes;
  /// Where those were read from.
  std::vector<std::filesystem::path> linked_files;
  /// The parts of `bytes` that hold positions or normals, in order.
  std::vector<Block> blocks;

  Coordinates positions;
  Polygons polygons;
  /// Three corners of `polygons` for each triangle; empty where every face is a triangle.
  std::vector<Index> triangle_corners;
  Attribute<Vec3> normals;
  /// PLY can hold these beside the normals of its vertices.
  Attribute<Vec3> face_normals{Element::face, {}, {}};
  Attribute<Uv> uvs;
  std::vector<Color> vertex_colors;
  std::vector<Color> face_colors;
  Warnings warnings;
  /// The file numbers no vertices, so they were found by joining corners.
  bool is_welded = false;
  /// Writing this format adds copies of vertices, so its count may differ from that of the mesh that it came
  /// from.
  bool may_be_split = false;
  /// "SPACE=RAS" or "SPACE=LPS", by which medical programs name the axes; or empty.
  std::string space;
  /// What else the file holds that no other format gets, such as "animation".
  std::vector<std::string> own_content;
  /// What the formats for brains pass on to each other, such as the volume geometry.
  Metadata metadata;
  /// What the format's reader keeps for itself, so that it need not parse the bytes again.
  std::shared_ptr<const void> parsed;

  [[nodiscard]] Index vertex_count() const { return static_cast<Index>(positions.rows()); }
  [[nodiscard]] Index corner(Index triangle, int k) const {
    return triangle_corners.empty() ? 3 * triangle + k : triangle_corners[3 * triangle + k];
  }
  [[nodiscard]] Index vertex(Index triangle, int k) const { return polygons.vertices[corner(triangle, k)]; }

  /// The polygon that a triangle was cut from.
  [[nodiscard]] Index face_of(Index triangle) const {
    if (polygons.all_triangles()) return triangle;
    const auto next = std::upper_bound(polygons.starts.begin(), polygons.starts.end(), corner(triangle, 0));
    return static_cast<Index>(next - polygons.starts.begin()) - 1;
  }

  /// Notes that `row` lies in [begin, end), which starts a block or extends the last.
  void add_row(Index row, std::size_t begin, std::size_t end, std::size_t element = 0) {
    if (row % rows_per_block == 0) blocks.push_back({begin, end, row, 0, 0, element});
    blocks.back().end = end;
  }
};

inline std::string space_named_in(std::string_view text) {
  for (const char* space : {"SPACE=RAS", "SPACE=LPS"}) {
    if (text.find(space) != std::string_view::npos) return space;
  }
  return {};
}

/// The commonest way to store normals is also much the cheapest to update.
template <class Value>
void bind_to_vertices_if_possible(const Source& source, Attribute<Value>& attribute) {
  if (attribute.values.size() != static_cast<std::size_t>(source.vertex_count())) return;
  if (attribute.of_corner != source.polygons.vertices) return;
  attribute.binding = Element::vertex;
  attribute.of_corner = std::vector<Index>();
}

/// Such as "a, b and c".
inline std::string listed(const std::vector<std::string>& items, const char* last_joint = " and ") {
  std::string list;
  for (const std::string& item : items)
    list += (list.empty() ? "" : &item == &items.back() ? last_joint : ", ") + item;
  return list;
}

inline std::string counted(std::int64_t count, const char* one, const char* many) {
  return std::to_string(count) + ' ' + (count == 1 ? one : many);
}

inline void check_limit(std::int64_t count, Index limit, const char* things) {
  if (count <= limit) return;
  throw InputError(std::to_string(count) + ' ' + things + " are more than the limit of " +
                   std::to_string(limit) + "; split or simplify the mesh");
}

/// Refuses a face before its corners are stored.
inline void check_room_for_face(const Polygons& polygons, std::int64_t corners) {
  check_limit(polygons.triangle_count() + corners - 2, max_triangles, "triangles");
}

inline std::string too_few_corners(std::int64_t corners) {
  return "a face needs at least 3 corners, but this has " + std::to_string(corners);
}

inline std::string index_out_of_range(const std::string& index, Index vertex_count) {
  return "vertex index " + index + " is out of range: the file has " +
         counted(vertex_count, "vertex", "vertices") + ", numbered from 0";
}

}  // namespace flo::detail::files
