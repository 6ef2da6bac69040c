#pragma once

// FreeSurfer's annotations, which know each vertex's region by its colour.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "flo/io/detail/freesurfer/names.hpp"
#include "flo/io/detail/scanner.hpp"
#include "freesurfer_values.hpp"

namespace flo::detail::vertex_data {

/// The key of the vertices that an annotation leaves out.
inline constexpr int unlabelled = -1;

/// Whether the label stands for the lack of a region.
inline bool is_background(const Label& label) {
  std::string name = label.name;
  std::transform(name.begin(), name.end(), name.begin(), files::lower);
  return label.key == unlabelled || (label.key == 0 && label.color[3] == 0 && name.empty()) ||
         files::is_among(name,
                         {"???", "unknown", "unlabeled", "unlabelled", "background", "none", "label_0"});
}

/// nibabel misreads a table whose keys have gaps, so entries of this name fill them.
inline std::string filler_name(int key) { return text("flo_unused_", key); }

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
    if (label.name == filler_name(label.key)) data.labels.pop_back();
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

/// Hands out each colour once, and as near as it can to the one that is asked for.
class Palette {
 public:
  std::int32_t take(std::int32_t wanted) {
    std::int32_t color = wanted;
    while (next_.count(color) > 0) color = next_[color];
    while (wanted != color) wanted = std::exchange(next_[wanted], color);
    next_[color] = (color + 1) & 0xffffff;
    return color;
  }

 private:
  /// For each colour that is taken, a later one to try.
  std::map<std::int32_t, std::int32_t> next_;
};

/// The labels keep their keys, and each gets a colour of its own.
inline std::string annotation_bytes(const VertexData& data) {
  constexpr int most_fillers = 100'000;
  if (data.columns != 1) throw InputError("an annotation holds one column of labels, and no other values");
  files::check_limit(static_cast<std::int64_t>(data.labels.size()), 1'000'000, "labels");
  std::map<int, Label> labels;
  for (const Label& label : data.labels) {
    if (label.key < unlabelled || label.key == std::numeric_limits<int>::max())
      throw InputError(text("an annotation cannot hold the key ", label.key, "; end the name in .label.gii"));
    if (label.key != unlabelled) labels.emplace(label.key, label);
  }
  // Black is what the vertices without a label have.
  Palette palette;
  if (labels.count(0) == 0 || !is_background(labels[0]) ||
      std::count(data.values.begin(), data.values.end(), unlabelled) > 0)
    palette.take(0);
  std::map<double, std::int32_t> colors;
  for (const auto& [key, label] : labels)
    colors[key] = palette.take(std::max(packed_color(label), key > 0 ? 1 : 0));
  const int keys = labels.empty() ? 0 : labels.rbegin()->first + 1;
  for (int key = 0; key < keys && keys <= most_fillers; ++key) {
    if (labels.emplace(key, Label{key, filler_name(key)}).second) colors[key] = palette.take(1);
  }

  files::Buffer out;
  const auto put = [&](std::initializer_list<Index> numbers) {
    for (const Index number : numbers) out.binary(number, ByteOrder::big);
  };
  const auto put_name = [&](const std::string& name) {
    out.binary(static_cast<Index>(name.size() + 1), ByteOrder::big).text(name).binary('\0');
  };
  put({data.rows()});
  for (Index vertex = 0; vertex < data.rows(); ++vertex) put({vertex, colors[data.values[vertex]]});
  put({1, -2, keys});
  put_name(data.metadata.count("ColorTable") > 0 ? data.metadata.at("ColorTable") : "NOFILE");
  put({static_cast<Index>(labels.size())});
  for (const auto& [key, label] : labels) {
    put({key});
    put_name(label.name);
    const std::int32_t color = colors[key];
    put({color & 255, color >> 8 & 255, color >> 16,
         static_cast<Index>(std::lround(255 * (1 - label.color[3])))});
  }
  return std::string(out.bytes());
}

}  // namespace flo::detail::vertex_data
