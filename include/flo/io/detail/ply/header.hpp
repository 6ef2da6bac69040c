#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "flo/io/detail/binary.hpp"
#include "flo/io/detail/scanner.hpp"
#include "flo/io/detail/source.hpp"

namespace flo::detail::files {

enum class PlyType { int8, uint8, int16, uint16, int32, uint32, int64, uint64, float32, float64 };

inline bool is_integer(PlyType type) { return type < PlyType::float32; }

inline std::size_t size_of(PlyType type) {
  constexpr std::array<std::size_t, 10> sizes{1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
  return sizes[static_cast<std::size_t>(type)];
}

struct PlyProperty {
  std::string_view name;
  PlyType type = PlyType::float32;
  /// The type as the header spells it, in the file's bytes.
  std::string_view type_word;
  /// Its whole line of the header, with the line break.
  std::string_view line;
  bool is_list = false;
  PlyType count_type = PlyType::uint8;
};

struct PlyElement {
  std::string_view name;
  std::int64_t count = 0;
  std::vector<PlyProperty> properties;

  /// The place of the first scalar property, or else list, that has one of the names; -1 without any.
  [[nodiscard]] int find(std::initializer_list<std::string_view> names, bool is_list = false) const {
    for (const std::string_view wanted : names) {
      for (std::size_t i = 0; i < properties.size(); ++i) {
        if (properties[i].is_list == is_list && is_keyword(properties[i].name, wanted))
          return static_cast<int>(i);
      }
    }
    return -1;
  }
  [[nodiscard]] std::array<int, 3> coordinates() const { return {find({"x"}), find({"y"}), find({"z"})}; }
  [[nodiscard]] std::array<int, 3> normal() const {
    return {find({"nx", "normal_x"}), find({"ny", "normal_y"}), find({"nz", "normal_z"})};
  }
  [[nodiscard]] std::array<int, 4> color() const {
    return {find({"red", "diffuse_red", "r"}), find({"green", "diffuse_green", "g"}),
            find({"blue", "diffuse_blue", "b"}), find({"alpha", "diffuse_alpha", "a"})};
  }
  [[nodiscard]] bool has_color() const {
    const std::array<int, 4> places = color();
    return places[0] >= 0 && places[1] >= 0 && places[2] >= 0;
  }
  [[nodiscard]] std::array<int, 2> uv() const {
    return {find({"s", "u", "texture_u", "texture_s"}), find({"t", "v", "texture_v", "texture_t"})};
  }
  [[nodiscard]] int corner_vertices() const {
    return find({"vertex_indices", "vertex_index"}, /*is_list=*/true);
  }
  [[nodiscard]] bool holds_strips() const { return is_keyword(name, "tristrips"); }
  [[nodiscard]] int corner_uvs() const { return find({"texcoord", "texcoords"}, /*is_list=*/true); }
};

template <std::size_t Size>
bool all_found(const std::array<int, Size>& places) {
  return std::all_of(places.begin(), places.end(), [](int place) { return place >= 0; });
}

struct PlyHeader {
  bool is_text = false;
  ByteOrder order = ByteOrder::little;
  std::vector<PlyElement> elements;
  std::size_t vertex_element = 0;
  /// That of the strips, if there are only those.
  std::size_t face_element = 0;
  bool has_strips = false;
  /// Where the data start.
  std::size_t size = 0;
};

inline PlyType read_ply_type(Scanner& text) {
  constexpr std::array<std::string_view, 20> names{
      "char", "int8",   "uchar", "uint8", "short", "int16",  "ushort", "uint16",  "int",    "int32",
      "uint", "uint32", "long",  "int64", "ulong", "uint64", "float",  "float32", "double", "float64"};
  Scanner start = text;
  const std::string_view word = text.word();
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (is_keyword(word, names[i])) return static_cast<PlyType>(i / 2);
  }
  start.fail_expecting("a PLY type such as uchar, int, float or double");
}

inline PlyProperty read_ply_property(Scanner& text) {
  PlyProperty property;
  const char* keyword = text.last().data();
  property.is_list = is_keyword(Scanner(text).word(), "list");
  if (property.is_list) {
    text.word();
    property.count_type = read_ply_type(text);
  }
  property.type = read_ply_type(text);
  property.type_word = text.last();
  property.name = text.word();
  if (property.name.empty()) text.fail_expecting("the name of the property");
  Scanner rest = text;
  rest.skip_raw_line();
  property.line = {keyword, static_cast<std::size_t>(rest.last().data() + rest.last().size() - keyword)};
  return property;
}

inline void read_ply_format(Scanner& text, PlyHeader& header) {
  Scanner start = text;
  const std::string_view format = text.word();
  header.is_text = is_keyword(format, "ascii");
  header.order = is_keyword(format, "binary_big_endian") ? ByteOrder::big : ByteOrder::little;
  if (!header.is_text && header.order == ByteOrder::little && !is_keyword(format, "binary_little_endian")) {
    start.fail_expecting("ascii, binary_little_endian or binary_big_endian");
  }
}

inline std::size_t find_ply_element(const PlyHeader& header, const char* name, Index limit,
                                    const char* plural) {
  for (std::size_t i = 0; i < header.elements.size(); ++i) {
    if (!is_keyword(header.elements[i].name, name)) continue;
    check_limit(header.elements[i].count, limit, plural);
    return i;
  }
  throw InputError(std::string("the header has no \"") + name + "\" element, so the file has no " + plural +
                   "; flo needs a surface of triangles or polygons");
}

inline PlyHeader read_ply_header(Scanner text) {
  text.more();
  if (!is_keyword(Scanner(text).word(), "ply")) text.fail_expecting("\"ply\" at the start of a PLY file");
  PlyHeader header;
  bool has_format = false;
  for (text.skip_raw_line();; text.skip_raw_line()) {
    if (!text.more()) text.fail_expecting("\"end_header\"");
    const std::string_view keyword = text.word();
    if (is_keyword(keyword, "end_header")) break;
    if (is_keyword(keyword, "format")) {
      read_ply_format(text, header);
      has_format = true;
    } else if (is_keyword(keyword, "element")) {
      header.elements.push_back({text.word(), text.count(), {}});
    } else if (is_keyword(keyword, "property") && !header.elements.empty()) {
      header.elements.back().properties.push_back(read_ply_property(text));
    } else if (!header.is_text && !is_keyword(keyword.substr(0, 7), "comment") &&
               !is_keyword(keyword, "obj_info")) {
      // Text may have stray remarks, as its rows would show up a misspelt property. Binary data would not.
      text.fail(quote(keyword) + " does not belong here in a PLY header; start a remark with \"comment\"");
    }
  }
  if (!has_format) text.fail("the header has no \"format\" line");
  text.skip_raw_line();
  header.size = text.offset();
  header.vertex_element = find_ply_element(header, "vertex", max_vertices, "vertices");
  bool has_faces = false;
  for (const PlyElement& element : header.elements) {
    has_faces |= is_keyword(element.name, "face");
    header.has_strips |= element.holds_strips() && element.count > 0;
  }
  header.face_element = find_ply_element(header, header.has_strips && !has_faces ? "tristrips" : "face",
                                         max_triangles, "faces");
  return header;
}

/// Refuses counts that the rest of the file cannot hold, before anything is allocated for them.
inline void check_ply_size(const PlyHeader& header, std::size_t file_size) {
  // The last line of text may lack its line break.
  std::size_t left = file_size - header.size + (header.is_text ? 1 : 0);
  for (const PlyElement& element : header.elements) {
    std::size_t least = 0;
    for (const PlyProperty& property : element.properties) {
      least += header.is_text ? 2 : size_of(property.is_list ? property.count_type : property.type);
    }
    if (least == 0) continue;
    if (static_cast<std::uint64_t>(element.count) > left / least) {
      throw InputError("the header claims " + std::to_string(element.count) + " of element " +
                       quote(element.name) + ", but the file has room for at most " +
                       std::to_string(left / least) + "; it is cut short, or the count is wrong");
    }
    left -= least * static_cast<std::size_t>(element.count);
  }
}

}  // namespace flo::detail::files
