#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "document.hpp"

namespace flo::detail::gltf {

/// The constants of OpenGL, by which glTF names them.
enum ComponentType : std::size_t {
  int8 = 5120,
  uint8 = 5121,
  int16 = 5122,
  uint16 = 5123,
  uint32 = 5125,
  float32 = 5126
};

struct Table {
  std::size_t columns = 3;
  std::vector<double> values = {};

  [[nodiscard]] std::size_t rows() const { return values.size() / columns; }
  [[nodiscard]] double at(std::size_t row, std::size_t column) const {
    return values[row * columns + column];
  }
  [[nodiscard]] Vec3 vector(std::size_t row) const { return {at(row, 0), at(row, 1), at(row, 2)}; }
  void set(std::size_t row, Vec3 vector) {
    std::copy_n(files::components(vector).begin(), 3, &values[row * columns]);
  }
};

inline std::string type_name(std::size_t columns) {
  return columns == 1 ? "SCALAR" : "VEC" + std::to_string(columns);
}

inline std::size_t columns_of(const Part& accessor) {
  const std::string& type = accessor["type"].string();
  for (std::size_t size = 1; size <= 4; ++size) {
    if (type == type_name(size)) return size;
    if (type == "MAT" + std::to_string(size)) return size * size;
  }
  accessor["type"].fail(files::quote(type) + " is no type of glTF");
}

inline std::size_t component_bytes(const Part& type) {
  const std::size_t code = type.whole();
  if (code == int8 || code == uint8) return 1;
  if (code == int16 || code == uint16) return 2;
  if (code != uint32 && code != float32) type.fail(text(code, " is no component type of glTF"));
  return 4;
}

/// Where rows of numbers lie in a buffer.
struct Rows {
  std::size_t buffer, begin, stride, width, count;

  [[nodiscard]] std::size_t end() const { return count == 0 ? begin : begin + (count - 1) * stride + width; }
};

/// `holder` has the "bufferView" and the "byteOffset".
inline Rows rows_of(const Document& document, const Part& holder, std::size_t width, std::size_t count) {
  const Part view = holder["bufferView"].follow("bufferViews");
  for (const char* extension : {"EXT_meshopt_compression", "KHR_meshopt_compression"}) {
    if (view["extensions"][extension])
      view.fail(
          text("it is compressed with ", extension, ", which flo cannot read; export without compression"));
  }
  const std::size_t size = document.bytes_of(view).size();
  const std::size_t given_stride = view["byteStride"].whole_or(0);
  constexpr std::size_t widest = 4096;
  if (given_stride > widest || (given_stride != 0 && given_stride < width))
    view["byteStride"].fail(text(given_stride, " does not suit rows of ", width, " bytes"));
  Rows rows{view["buffer"].whole(), holder["byteOffset"].whole_or(0),
            given_stride == 0 ? width : given_stride, width, count};
  if (rows.end() > size)
    holder.fail(text("its ", count, " rows need ", rows.end(), " bytes, but ", view.place(), " has ", size,
                     "; a count or an offset is wrong"));
  rows.begin += view["byteOffset"].whole_or(0);
  return rows;
}

inline Rows rows_of(const Document& document, const Part& accessor) {
  return rows_of(document, accessor, columns_of(accessor) * component_bytes(accessor["componentType"]),
                 accessor["count"].whole());
}

template <class Number>
std::vector<double> numbers_in(std::string_view buffer, const Rows& rows, bool is_normalized) {
  std::vector<double> values;
  values.reserve(rows.count * rows.width / sizeof(Number));
  for (std::size_t row = 0; row < rows.count; ++row) {
    for (std::size_t at = 0; at < rows.width; at += sizeof(Number))
      values.push_back(files::load<Number>(buffer.data() + rows.begin + row * rows.stride + at));
  }
  if (!is_normalized) return values;
  // In float, as a renderer has them, so that they can be stored again without loss.
  for (double& value : values)
    value = std::max(static_cast<float>(value / std::numeric_limits<Number>::max()), -1.0F);
  return values;
}

inline std::vector<double> numbers_in(const Document& document, const Rows& rows, const Part& type,
                                      bool is_normalized) {
  const std::string_view buffer = document.buffer(rows.buffer);
  switch (type.whole()) {
    case int8:
      return numbers_in<std::int8_t>(buffer, rows, is_normalized);
    case uint8:
      return numbers_in<std::uint8_t>(buffer, rows, is_normalized);
    case int16:
      return numbers_in<std::int16_t>(buffer, rows, is_normalized);
    case uint16:
      return numbers_in<std::uint16_t>(buffer, rows, is_normalized);
    case uint32:
      return numbers_in<std::uint32_t>(buffer, rows, is_normalized);
    default:
      return numbers_in<float>(buffer, rows, false);
  }
}

inline void apply_sparse(const Document& document, const Part& accessor, Table& table) {
  const Part sparse = accessor["sparse"];
  const auto read = [&](const Part& holder, const Part& type, std::size_t columns, bool is_normalized) {
    const Rows rows = rows_of(document, holder, columns * component_bytes(type), sparse["count"].whole());
    return numbers_in(document, rows, type, is_normalized);
  };
  const std::vector<double> places = read(sparse["indices"], sparse["indices"]["componentType"], 1, false);
  const std::vector<double> values =
      read(sparse["values"], accessor["componentType"], table.columns, accessor["normalized"].is_true());
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (!(places[i] >= 0 && places[i] < static_cast<double>(table.rows())))
      sparse.fail(text("index ", places[i], " is out of range: the accessor has ", table.rows(), " rows"));
    std::copy_n(&values[i * table.columns], table.columns,
                &table.values[static_cast<std::size_t>(places[i]) * table.columns]);
  }
}

/// The same for accessors that read the same numbers.
inline std::string identity_of(const Part& accessor) {
  if (!accessor["bufferView"] || accessor["sparse"]) return accessor.place();
  return text(accessor["bufferView"].whole(), ' ', accessor["byteOffset"].whole_or(0), ' ',
              accessor["count"].whole(), ' ', accessor["componentType"].whole(), ' ',
              accessor["type"].string(), accessor["normalized"].is_true());
}

/// One that `is_kept` counts towards the limit of the whole file.
inline Table read_table(const Document& document, const Part& accessor, std::size_t fewest_columns,
                        std::size_t most_columns, bool is_kept = true) {
  Table table{columns_of(accessor)};
  if (table.columns < fewest_columns || table.columns > most_columns ||
      accessor["type"].string() != type_name(table.columns))
    accessor.fail("it is " + accessor["type"].string() + ", where " + type_name(most_columns) + " is needed");
  const std::optional<Rows> rows =
      accessor["bufferView"] ? std::optional(rows_of(document, accessor)) : std::nullopt;
  const std::size_t count = accessor["count"].whole();
  if (!rows && count > document.total_bytes())
    accessor.fail(text("it claims ", count, " rows, but has no \"bufferView\" to hold them"));
  if (is_kept) document.count_rows(accessor, identity_of(accessor));
  table.values =
      rows ? numbers_in(document, *rows, accessor["componentType"], accessor["normalized"].is_true())
           : std::vector<double>(count * table.columns);
  if (accessor["sparse"]) apply_sparse(document, accessor, table);
  return table;
}

}  // namespace flo::detail::gltf
