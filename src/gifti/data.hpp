#pragma once

// Values, time series and labels in GIFTI: an array for each column.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "data_array.hpp"
#include "flo/io/detail/freesurfer/names.hpp"

namespace flo::detail::gifti {

inline constexpr std::array<const char*, 4> channel_names{"Red", "Green", "Blue", "Alpha"};

inline std::vector<Label> read_labels(const Document& document) {
  std::vector<Label> labels;
  for (const Node* entry : children(document.root()->first_node("LabelTable"), "Label")) {
    // Early files call it Index.
    const std::string_view word =
        attribute(entry, entry->first_attribute("Key") != nullptr ? "Key" : "Index");
    const double key = files::to_number(word).value_or(NAN);
    if (!are_whole({key}))
      throw InputError(
          text("label ", labels.size(), " has the key ", files::quote(word), ", which is no whole number"));
    Label& label = labels.emplace_back(Label{static_cast<int>(key), text_of(entry)});
    for (std::size_t c = 0; c < 4; ++c) {
      const double channel = files::to_number(attribute(entry, channel_names[c])).value_or(1);
      label.color[c] = channel > 0 ? std::min(channel, 1.0) : 0;
    }
  }
  return labels;
}

/// A sparse file lists its vertices in an array of their own. The others get 0.
inline VertexData spread_out(const VertexData& listed, const Table& vertices, Index vertex_count) {
  if (vertex_count == 0)
    throw InputError("the file has values for only some vertices, and does not say how many there are");
  if (static_cast<Index>(vertices.values.size()) != listed.rows())
    throw InputError(
        text("the file lists ", vertices.values.size(), " vertices for ", listed.rows(), " values"));
  VertexData data = listed;
  const std::size_t columns = data.columns;
  data.values.assign(columns * vertex_count, 0);
  for (std::size_t row = 0; row < vertices.values.size(); ++row) {
    const double vertex = vertices.values[row];
    if (!(vertex >= 0 && vertex < vertex_count))
      throw InputError(text("the file lists vertex ", vertex, ", but the surface has ", vertex_count));
    std::copy_n(&listed.values[columns * row], columns,
                &data.values[columns * static_cast<std::size_t>(vertex)]);
  }
  return data;
}

inline void join_columns(const std::vector<Table>& tables, VertexData& data) {
  const std::size_t width = data.column_metadata.size();
  data.columns = static_cast<int>(width);
  data.values.resize(width * tables[0].rows);
  std::size_t first = 0;
  for (const Table& table : tables) {
    for (std::size_t row = 0; row < static_cast<std::size_t>(table.rows); ++row)
      std::copy_n(table.values.data() + row * table.columns, table.columns,
                  data.values.data() + row * width + first);
    first += table.columns;
  }
}

inline VertexData data_in(const Document& document, const ExternalFiles& external, Index vertex_count) {
  const std::vector<Node*> arrays = document.arrays();
  VertexData data{{}, 1, true, {}, metadata_of(document.root())};
  std::vector<Table> tables;
  std::optional<Table> listed;
  for (std::size_t number = 0; number < arrays.size(); ++number) {
    const Node* array = arrays[number];
    if (has_intent(array, "POINTSET") || has_intent(array, "TRIANGLE")) continue;
    Table table = read_table(array, number, external);
    if (has_intent(array, "NODE_INDEX")) {
      listed = std::move(table);
      continue;
    }
    if (table.values.empty()) throw InputError(text("array ", number, " is empty"));
    if (!tables.empty() && table.rows != tables[0].rows)
      throw InputError(
          text("array ", number, " has ", table.rows, " rows, but those before it have ", tables[0].rows));
    Metadata own = metadata_of(array);
    own["Intent"] = attribute(array, "Intent");
    data.column_metadata.insert(data.column_metadata.end(), table.columns, own);
    data.is_labels = data.is_labels && has_intent(array, "LABEL");
    tables.push_back(std::move(table));
  }
  if (tables.empty()) throw InputError("the file has no values for vertices");
  join_columns(tables, data);
  if (data.is_labels) data.labels = read_labels(document);
  return listed ? spread_out(data, *listed, vertex_count) : data;
}

inline void add_labels(Document& document, const std::vector<Label>& labels) {
  for (const Label& label : labels) {
    Node* entry = document.add(document.root()->first_node("LabelTable"), "Label", as_xml_text(label.name));
    document.set(entry, "Key", std::to_string(label.key));
    for (std::size_t c = 0; c < 4; ++c) document.set(entry, channel_names[c], text(label.color[c]));
  }
}

inline std::string intent_for(const VertexData& data, const std::string& given) {
  const bool is_sound = given.rfind("NIFTI_INTENT_", 0) == 0 &&
                        given.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == std::string::npos;
  if (data.is_labels) return "NIFTI_INTENT_LABEL";
  if (is_sound && !files::is_among(given.substr(13), {"LABEL", "POINTSET", "TRIANGLE", "NODE_INDEX"}))
    return given;
  return data.columns > 1 ? "NIFTI_INTENT_TIME_SERIES" : "NIFTI_INTENT_SHAPE";
}

inline std::string bytes_with(const VertexData& data) {
  Document document(Document::blank());
  for (const auto& [name, value] : data.metadata) document.set_metadata(document.root(), name, value);
  if (data.is_labels) add_labels(document, data.labels);
  for (std::size_t column = 0; column < static_cast<std::size_t>(data.columns); ++column) {
    Metadata own = column < data.column_metadata.size() ? data.column_metadata[column] : Metadata();
    const std::string intent = intent_for(data, own["Intent"]);
    own.erase("Intent");
    (data.is_labels ? write_table<std::int32_t>
                    : write_table<float>)(document, add_array(document, intent, own),
                                          data.values.data() + column, data.rows(), 1, data.columns);
  }
  return document.bytes();
}

}  // namespace flo::detail::gifti
