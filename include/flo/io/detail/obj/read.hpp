#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "flo/io/detail/parallel.hpp"
#include "flo/io/detail/scanner.hpp"
#include "flo/io/detail/source.hpp"

namespace flo::detail::files {

struct ObjCounts {
  std::int64_t vertices = 0;
  std::int64_t uvs = 0;
  std::int64_t normals = 0;
  std::int64_t faces = 0;
};

inline ObjCounts count_obj_statements(Scanner text) {
  ObjCounts counts;
  for (; text.more(); text.skip_line()) {
    const std::string_view keyword = text.word();
    if (keyword == "v") ++counts.vertices;
    if (keyword == "vt") ++counts.uvs;
    if (keyword == "vn") ++counts.normals;
    if (keyword == "f") ++counts.faces;
  }
  return counts;
}

/// What a block holds that cannot go straight to its place in the source.
struct ObjPart {
  Polygons polygons;
  std::vector<Index> corner_uvs;
  std::vector<Index> corner_normals;
  std::vector<Color> colors;
};

class ObjBlockReader {
 public:
  ObjBlockReader(Source& source, const Scanner& file, const Block& block)
      : source_(source),
        text_(file.part(block.begin, block.end)),
        first_vertex_(block.first),
        vertices_(block.first),
        uvs_(block.first_uv),
        normals_(block.first_normal) {}

  ObjPart read(std::size_t face_count) && {
    part_.polygons.starts.reserve(face_count + 1);
    part_.polygons.vertices.reserve(3 * face_count);
    for (; text_.more(); text_.skip_line()) {
      const std::string_view keyword = text_.word();
      if (keyword == "v") {
        read_vertex();
      } else if (keyword == "f") {
        read_face();
      } else if (keyword == "vt") {
        source_.uvs.values[uvs_++] = {text_.number(), text_.more_on_line() ? text_.number() : 0};
      } else if (keyword == "vn") {
        source_.normals.values[normals_++] = {text_.any_number(), text_.any_number(), text_.any_number()};
      } else {
        check_other(keyword);
      }
    }
    return std::move(part_);
  }

 private:
  /// Statements that flo does not know are kept, but a damaged vertex or face must not pass for one.
  void check_other(std::string_view keyword) const {
    const auto is_letter = [](char c) { return lower(c) >= 'a' && lower(c) <= 'z'; };
    const auto is_plain = [&](char c) { return is_letter(c) || c == '_' || (c >= '0' && c <= '9'); };
    const bool is_name = is_letter(keyword[0]) && std::all_of(keyword.begin(), keyword.end(), is_plain);
    const bool is_garbled = (lower(keyword[0]) == 'v' || lower(keyword[0]) == 'f') &&
                            (keyword.size() == 1 || !is_letter(keyword[1]));
    if (is_name && !is_garbled) return;
    text_.fail(quote(keyword) + " is not an OBJ statement such as \"v\" or \"f\"; start a comment with #");
  }

  void read_vertex() {
    for (int k = 0; k < 3; ++k) source_.positions(vertices_, k) = text_.number();
    Color color = no_color;
    std::size_t extras = 0;
    for (; text_.more_on_line(); ++extras) {
      const double value = text_.number();
      if (extras < color.size()) color[extras] = color_channel(value);
    }
    if (extras >= 3) {
      part_.colors.resize(vertices_ - first_vertex_, no_color);
      part_.colors.push_back(color);
    }
    ++vertices_;
  }

  void read_face() {
    Polygons& polygons = part_.polygons;
    std::int64_t size = 0;
    std::array<bool, 2> first_form{};
    for (; text_.more_on_line(); ++size) {
      const auto [vertex, uv, normal] = read_corner();
      const std::array<bool, 2> form{uv >= 0, normal >= 0};
      if (size == 0) first_form = form;
      if (form != first_form)
        text_.fail("the corners of this face differ in form; the line may be cut short");
      if (size > max_triangles) check_limit(size, max_triangles, "triangles");
      polygons.vertices.push_back(vertex);
      if (!source_.uvs.empty()) part_.corner_uvs.push_back(uv);
      if (!source_.normals.empty()) part_.corner_normals.push_back(normal);
    }
    if (size < 3) text_.fail(too_few_corners(size));
    polygons.starts.push_back(polygons.corner_count());
  }

  /// The vertex, texture coordinate and normal, from 0, and -1 for those not given.
  std::array<Index, 3> read_corner() {
    const std::size_t start = text_.offset();
    std::array<Index, 3> corner{read_index(vertices_, source_.positions.rows(), "v"), -1, -1};
    if (text_.take('/')) corner[1] = read_index(uvs_, source_.uvs.values.size(), "vt");
    if (text_.take('/')) corner[2] = read_index(normals_, source_.normals.values.size(), "vn");
    if (corner[0] < 0 || !text_.at_word_end()) {
      text_.part(start, source_.bytes.size()).fail_expecting("a corner such as 7, 7/2, 7//3 or 7/2/3");
    }
    return corner;
  }

  Index read_index(Index so_far, std::size_t total, const char* keyword) {
    std::int64_t written = 0;
    if (!text_.take_number(written)) return -1;
    const std::int64_t index = written < 0 ? so_far + written : written - 1;
    if (static_cast<std::uint64_t>(index) >= total)
      fail_range(written, written < 0 ? so_far : total, keyword);
    return static_cast<Index>(index);
  }

  [[noreturn]] void fail_range(std::int64_t written, std::size_t available, const char* keyword) const {
    text_.fail("index " + std::to_string(written) + " is out of range: the file has " +
               std::to_string(available) + " \"" + keyword + "\" lines" +
               (written < 0 ? " before this one" : ", numbered from 1"));
  }

  Source& source_;
  Scanner text_;
  ObjPart part_;
  Index first_vertex_;
  Index vertices_;
  Index uvs_;
  Index normals_;
};

/// Cuts the file into blocks, numbers their statements, and makes room for them.
inline std::vector<ObjCounts> survey_obj(Source& source, const Scanner& file) {
  constexpr std::size_t block_bytes = 1U << 18U;
  const std::size_t size = source.bytes.size();
  for (std::size_t begin = file.offset(); begin < size; begin = source.blocks.back().end) {
    Scanner rest = file.part(std::min(size, begin + block_bytes), size);
    rest.skip_to_statement();
    source.blocks.push_back({begin, rest.offset()});
  }
  std::vector<ObjCounts> counts(source.blocks.size());
  in_parallel(counts.size(), [&](std::size_t i) {
    counts[i] = count_obj_statements(file.part(source.blocks[i].begin, source.blocks[i].end));
  });
  ObjCounts total;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    source.blocks[i].first = static_cast<Index>(total.vertices);
    source.blocks[i].first_uv = static_cast<Index>(total.uvs);
    source.blocks[i].first_normal = static_cast<Index>(total.normals);
    total = {total.vertices + counts[i].vertices, total.uvs + counts[i].uvs,
             total.normals + counts[i].normals, total.faces + counts[i].faces};
  }
  check_limit(total.vertices, max_vertices, "vertices");
  check_limit(total.faces, max_triangles, "faces");
  check_limit(std::max(total.uvs, total.normals), 3 * max_triangles, "normals or texture coordinates");
  source.positions.resize(total.vertices, 3);
  source.uvs = {Element::corner, std::vector<Uv>(total.uvs), {}};
  source.normals = {Element::corner, std::vector<Vec3>(total.normals), {}};
  return counts;
}

inline void join_obj_parts(Source& source, std::vector<ObjPart>& parts) {
  std::int64_t faces = 0;
  std::int64_t corners = 0;
  for (const ObjPart& part : parts) {
    faces += part.polygons.count();
    corners += part.polygons.corner_count();
  }
  check_limit(corners - 2 * faces, max_triangles, "triangles");
  Polygons& polygons = source.polygons;
  polygons.starts.reserve(faces + 1);
  polygons.vertices.reserve(corners);
  const auto append = [](auto& all, const auto& more) { all.insert(all.end(), more.begin(), more.end()); };
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const ObjPart part = std::move(parts[i]);
    for (Index face = 1; face <= part.polygons.count(); ++face) {
      polygons.starts.push_back(polygons.corner_count() + part.polygons.starts[face]);
    }
    append(polygons.vertices, part.polygons.vertices);
    append(source.uvs.of_corner, part.corner_uvs);
    append(source.normals.of_corner, part.corner_normals);
    if (!part.colors.empty()) source.vertex_colors.resize(source.blocks[i].first, no_color);
    append(source.vertex_colors, part.colors);
  }
}

/// The commonest way to store normals is also much the cheapest to update.
template <class Value>
void bind_to_vertices_if_possible(const Source& source, Attribute<Value>& attribute) {
  if (attribute.values.size() != static_cast<std::size_t>(source.vertex_count())) return;
  if (attribute.of_corner != source.polygons.vertices) return;
  attribute.binding = Element::vertex;
  attribute.of_corner = std::vector<Index>();
}

inline void read_obj(Source& source) {
  const Scanner file(source.bytes);
  const std::vector<ObjCounts> counts = survey_obj(source, file);
  std::vector<ObjPart> parts(counts.size());
  in_parallel(parts.size(), [&](std::size_t i) {
    parts[i] = ObjBlockReader(source, file, source.blocks[i]).read(counts[i].faces);
  });
  join_obj_parts(source, parts);
  bind_to_vertices_if_possible(source, source.normals);
  const std::vector<Index>& uvs = source.uvs.of_corner;
  if (std::all_of(uvs.begin(), uvs.end(), [](Index uv) { return uv < 0; })) source.uvs = {};
}

}  // namespace flo::detail::files
