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

#include "flo/io/detail/freesurfer/names.hpp"
#include "spaces.hpp"
#include "vertex_data/shape.hpp"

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

inline bool has_values(const Node* array) {
  return !has_intent(array, "POINTSET") && !has_intent(array, "TRIANGLE") && !has_intent(array, "NODE_INDEX");
}

/// Of all the arrays of values, side by side. Nothing is unpacked for it.
inline Table joint_shape(const std::vector<Node*>& arrays, Index vertex_count, bool is_sparse) {
  if (is_sparse && vertex_count == 0)
    throw InputError("the file has values for only some vertices, and does not say how many there are");
  Table all{0, 0, {}};
  for (std::size_t number = 0; number < arrays.size(); ++number) {
    if (!has_values(arrays[number]) && !has_intent(arrays[number], "NODE_INDEX")) continue;
    const Table shape = shape_of(arrays[number], number);
    if (shape.rows == 0 || shape.columns == 0) throw InputError(text("array ", number, " is empty"));
    if (all.rows != 0 && shape.rows != all.rows)
      throw InputError(
          text("array ", number, " has ", shape.rows, " rows, but those before it have ", all.rows));
    if (!has_values(arrays[number]) && shape.columns != 1)
      throw InputError(text("array ", number, " lists vertices in more than one column"));
    all = {shape.rows, all.columns + (has_values(arrays[number]) ? shape.columns : 0), {}};
    vertex_data::check_shape(is_sparse ? std::max(all.rows, vertex_count) : all.rows, all.columns,
                             vertex_count);
  }
  if (all.columns == 0) throw InputError("the file has no values for vertices");
  return all;
}

inline VertexData data_in(const Document& document, const ExternalFiles& external, Index vertex_count) {
  const std::vector<Node*> arrays = document.arrays();
  const std::size_t listing = find_array(arrays, "NODE_INDEX");
  const Table shape = joint_shape(arrays, vertex_count, listing < arrays.size());
  // The values are made room for only once the file has shown that it has them.
  std::vector<Table> tables;
  VertexData data{{}, shape.columns, true, {}, metadata_of(document.root())};
  for (std::size_t number = 0; number < arrays.size(); ++number) {
    if (!has_values(arrays[number])) continue;
    tables.push_back(read_table(arrays[number], number, external));
    data.column_metadata.emplace_back(metadata_with_spaces(arrays[number]))["Intent"] =
        attribute(arrays[number], "Intent");
    data.column_metadata.resize(data.column_metadata.size() + tables.back().columns - 1);
    data.is_labels = data.is_labels && has_intent(arrays[number], "LABEL");
  }
  data.values.reserve(std::size_t{1} * shape.rows * shape.columns);
  for (std::ptrdiff_t row = 0; row < shape.rows; ++row) {
    for (const Table& table : tables)
      data.values.insert(data.values.end(), table.values.begin() + row * table.columns,
                         table.values.begin() + (row + 1) * table.columns);
  }
  if (data.is_labels) data.labels = read_labels(document);
  if (const std::optional<std::string> miscount = document.miscount()) data.warnings.push_back(*miscount);
  return listing < arrays.size()
             ? spread_out(data, read_table(arrays[listing], listing, external), vertex_count)
             : data;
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
  for (const auto& [name, value] : data.metadata)
    document.add_metadata(document.root()->first_node("MetaData"), name, value);
  if (data.is_labels) add_labels(document, data.labels);
  std::string intent = intent_for(data, "");
  std::string time_step = files::entry_of(data.metadata, "TimeStep");
  for (std::size_t column = 0; column < static_cast<std::size_t>(data.columns); ++column) {
    Metadata own = column < data.column_metadata.size() ? data.column_metadata[column] : Metadata();
    // A column without metadata came from the array of the one before it.
    if (!own.empty()) intent = intent_for(data, own["Intent"]);
    own.erase("Intent");
    // FreeSurfer looks for the repetition time in each array.
    if (own.count("TimeStep") > 0) time_step = own["TimeStep"];
    if (files::to_number(time_step) && time_step.size() < 32) own["TimeStep"] = time_step;
    (data.is_labels ? write_table<std::int32_t>
                    : write_table<float>)(document, add_array(document, intent, own),
                                          data.values.data() + column, data.rows(), 1, data.columns);
  }
  return document.bytes();
}

}  // namespace flo::detail::gifti
