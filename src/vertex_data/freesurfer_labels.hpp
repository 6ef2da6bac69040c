#pragma once

// FreeSurfer's annotations, which know each vertex's region by its colour, and its labels, which list one
// region.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "flo/io/detail/scanner.hpp"
#include "freesurfer_values.hpp"

namespace flo::detail::vertex_data {

/// The key of the vertices that an annotation leaves out.
inline constexpr int unlabelled = -1;

inline std::int32_t packed_color(const Label& label) {
  const auto byte = [&](int c) { return static_cast<std::int32_t>(std::lround(255 * label.color[c])); };
  return byte(0) | byte(1) << 8 | byte(2) << 16;
}

inline std::string read_name(files::Cursor& cursor) {
  const std::string_view name = cursor.take(cursor.count("letters in a name"), "a name in the colour table");
  return std::string(name.substr(0, name.find('\0')));
}

inline void read_color_table(files::Cursor& cursor, VertexData& data) {
  // The first version starts with the number of its entries, and the second with -2.
  const auto first = cursor.number<std::int32_t>("the colour table");
  if (first < 0 && first != -2)
    throw InputError(text("the colour table has the unknown version ", -std::int64_t{first}));
  if (first < 0) cursor.take(4, "the colour table");
  data.metadata["ColorTable"] = read_name(cursor);
  const Index entries = first < 0 ? cursor.count("labels") : first;
  for (Index entry = 0; entry < entries; ++entry) {
    Label& label = data.labels.emplace_back();
    label.key =
        first < 0 ? cursor.count("as the number of a label", std::numeric_limits<Index>::max()) : entry;
    label.name = read_name(cursor);
    for (double& channel : label.color) channel = (cursor.number<std::int32_t>("a colour") & 255) / 255.0;
    label.color[3] = 1 - label.color[3];
  }
}

inline VertexData read_annotation(std::string_view bytes) {
  files::Cursor cursor(bytes);
  const Index vertices = cursor.count("vertices");
  files::Cursor pairs(cursor.take(std::uint64_t{8} * vertices, text("its ", vertices, " vertices")));
  VertexData data{std::vector<double>(vertices, unlabelled), 1, true};
  if (cursor.number<std::int32_t>("the colour table") != 1)
    throw InputError("the annotation has no colour table");
  read_color_table(cursor, data);
  std::map<std::int32_t, int> keys;
  for (const Label& label : data.labels) keys.emplace(packed_color(label), label.key);
  for (Index row = 0; row < vertices; ++row) {
    const auto vertex = pairs.number<std::int32_t>("");
    const auto key = keys.find(pairs.number<std::int32_t>(""));
    if (vertex < 0 || vertex >= vertices)
      throw InputError(text("entry ", row, ": ", files::index_out_of_range(text(vertex), vertices)));
    if (key != keys.end()) data.values[vertex] = key->second;
  }
  return data;
}

/// The table is numbered in order, since nibabel misreads one with gaps. Each label gets a colour of its own.
inline std::string annotation_bytes(const VertexData& data) {
  if (!data.is_labels || data.columns != 1)
    throw InputError("an annotation holds one column of labels, and no other values");
  const auto put_name = [](files::Buffer& to, const std::string& name) {
    to.binary(static_cast<Index>(name.size() + 1), ByteOrder::big).text(name).binary('\0');
  };
  files::Buffer table;
  Index entries = 0;
  std::map<double, std::int32_t> colors;
  std::set<std::int32_t> taken;
  for (const Label& label : data.labels) {
    if (label.key == unlabelled && label.name == "???") continue;
    std::int32_t color = packed_color(label);
    // Black stands for no label, which suits only the first.
    while ((color == 0 && entries > 0) || !taken.insert(color).second) color = (color + 1) & 0xffffff;
    colors.emplace(label.key, color);
    put_name(table.binary(entries++, ByteOrder::big), label.name);
    for (const int channel : {color & 255, color >> 8 & 255, color >> 16,
                              static_cast<int>(std::lround(255 * (1 - label.color[3])))})
      table.binary(channel, ByteOrder::big);
  }
  files::Buffer out;
  out.binary(data.rows(), ByteOrder::big);
  for (Index vertex = 0; vertex < data.rows(); ++vertex)
    out.binary(vertex, ByteOrder::big).binary(colors[data.values[vertex]], ByteOrder::big);
  for (const Index number : {1, -2, entries}) out.binary(number, ByteOrder::big);
  put_name(out, data.metadata.count("ColorTable") > 0 ? data.metadata.at("ColorTable") : "NOFILE");
  return std::string(out.binary(entries, ByteOrder::big).text(table.bytes()).bytes());
}

/// After a comment and a count, each line has a vertex, its position and a value.
inline std::vector<Index> read_label_vertices(std::string_view bytes, Index vertex_count) {
  files::Scanner lines(bytes);
  const auto whole = [&](const char* what, Index most) {
    if (!lines.more()) lines.fail(text("the file is cut short: it ends before ", what));
    const std::string_view word = lines.word();
    const double value = files::to_number(word).value_or(-1);
    if (!(value >= 0 && value <= most && value == std::floor(value)))
      lines.fail(text(files::quote(word), " is not ", what, " from 0 to ", most));
    while (lines.more_on_line()) lines.word();
    return static_cast<Index>(value);
  };
  std::vector<Index> vertices;
  for (Index left = whole("a count", max_vertices); left > 0; --left)
    vertices.push_back(whole("a vertex", vertex_count - 1));
  return vertices;
}

inline VertexData read_label(std::string_view bytes, Index vertex_count) {
  if (vertex_count == 0)
    throw InputError("a label file does not say how many vertices its surface has; give that number");
  VertexData data{std::vector<double>(vertex_count),
                  1,
                  true,
                  {{0, "???", {1, 1, 1, 0}}, {1, "region", {0.8, 0.2, 0.2, 1}}}};
  for (const Index vertex : read_label_vertices(bytes, vertex_count)) data.values[vertex] = 1;
  return data;
}

/// The vertices whose value is not 0. Their positions are not known here, and are 0.
inline std::string label_bytes(const VertexData& data) {
  std::set<double> kinds(data.values.begin(), data.values.end());
  kinds.erase(0);
  if (data.columns != 1 || (data.is_labels && kinds.size() > 1))
    throw InputError("a label file holds one region; end the name in .annot or .label.gii");
  files::Buffer out;
  out.text("#!ascii label, written by flo\n")
      .number(data.rows() - std::count(data.values.begin(), data.values.end(), 0.0))
      .text("\n");
  for (Index vertex = 0; vertex < data.rows(); ++vertex) {
    if (data.values[vertex] != 0) out.number(vertex).text(" 0 0 0").spaced(data.values[vertex]).text("\n");
  }
  return std::string(out.bytes());
}

}  // namespace flo::detail::vertex_data
