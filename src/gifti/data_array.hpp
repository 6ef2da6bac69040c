#pragma once

// The numbers of one DataArray, in any of GIFTI's four encodings.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "document.hpp"
#include "encoding/base64.hpp"
#include "encoding/deflate.hpp"
#include "flo/io/detail/links.hpp"

namespace flo::detail::gifti {

struct Table {
  Index rows = 0;
  Index columns = 1;
  /// Row after row.
  std::vector<double> values;
};

inline bool has_intent(const Node* array, std::string_view intent) {
  return attribute(array, "Intent") == "NIFTI_INTENT_" + std::string(intent);
}

inline std::size_t find_array(const std::vector<Node*>& arrays, std::string_view intent) {
  return std::find_if(arrays.begin(), arrays.end(),
                      [&](const Node* array) { return has_intent(array, intent); }) -
         arrays.begin();
}

/// By the standard's name. Older versions of nibabel wrote the names of the C library's constants.
inline std::string_view encoding_of(const Node* array) {
  const std::string_view name = attribute(array, "Encoding");
  if (name == "GIFTI_ENCODING_ASCII") return "ASCII";
  if (name == "GIFTI_ENCODING_B64BIN") return "Base64Binary";
  if (name == "GIFTI_ENCODING_B64GZ") return "GZipBase64Binary";
  return name == "GIFTI_ENCODING_EXTBIN" ? "ExternalFileBinary" : name;
}

inline std::string_view endian_of(const Node* array) {
  const std::string_view name = attribute(array, "Endian");
  return name == "BigEndian" || name == "GIFTI_ENDIAN_BIG" ? "BigEndian" : "LittleEndian";
}

/// Whether an array can go into the output as it is. It must not depend on the input's folder, and Connectome
/// Workbench refuses names and types that the standard lacks.
inline bool is_portable(const Node* array) {
  const std::string_view encoding = attribute(array, "Encoding");
  const std::string_view type = attribute(array, "DataType");
  return encoding == encoding_of(array) && encoding != "ExternalFileBinary" &&
         attribute(array, "Endian") == endian_of(array) &&
         (type == "NIFTI_TYPE_FLOAT32" || type == "NIFTI_TYPE_INT32" || type == "NIFTI_TYPE_UINT8");
}

inline std::int64_t whole_attribute(const Node* array, const std::string& name, double most) {
  const std::string_view word = attribute(array, name.c_str());
  const double value = files::to_number(word).value_or(-1);
  if (value >= 0 && value <= most && value == std::floor(value)) return static_cast<std::int64_t>(value);
  throw InputError(text(name, " is ", files::quote(word), ", but must be a whole number from 0 to ",
                        static_cast<std::int64_t>(most)));
}

struct NumberType {
  std::string_view name;
  std::size_t size;
  double (*load)(const char*, files::ByteOrder);
};

template <class Number>
constexpr NumberType number_type(std::string_view name) {
  return {name, sizeof(Number), [](const char* at, files::ByteOrder order) {
            return static_cast<double>(files::load<Number>(at, order));
          }};
}

/// The standard has only the first three, but programs write the others too.
inline NumberType type_of(const Node* array) {
  for (const NumberType type :
       {number_type<float>("FLOAT32"), number_type<std::int32_t>("INT32"), number_type<std::uint8_t>("UINT8"),
        number_type<double>("FLOAT64"), number_type<std::int8_t>("INT8"), number_type<std::int16_t>("INT16"),
        number_type<std::uint16_t>("UINT16"), number_type<std::uint32_t>("UINT32"),
        number_type<std::int64_t>("INT64"), number_type<std::uint64_t>("UINT64")}) {
    if (attribute(array, "DataType") == "NIFTI_TYPE_" + std::string(type.name)) return type;
  }
  throw InputError("there is no DataType " + files::quote(attribute(array, "DataType")));
}

/// The files beside a GIFTI file. Each is read once, and its bytes are kept.
struct ExternalFiles {
  files::Source& source;

  std::string_view bytes_of(const Node* array, std::size_t size) const {
    const std::string name(attribute(array, "ExternalFileName"));
    if (source.linked_bytes.count(name) == 0) {
      // The standard puts it in the document's folder, so only a link leads elsewhere.
      const std::filesystem::path path =
          source.path.parent_path() / files::statements::beside(source.path, name).filename();
      if (const auto reason = files::why_barred(source, path, files::Content::numbers))
        throw InputError("its data are in " + files::quote(name) + ", which " + *reason);
      std::optional<std::string> bytes = files::contents_if_readable(path);
      if (!bytes)
        throw InputError("its data are in " + files::quote(name) + ", which cannot be read beside this file");
      source.linked_bytes[name] = std::move(*bytes);
      source.linked_files.push_back(path);
    }
    const std::string_view all = source.linked_bytes[name];
    const std::size_t offset = attribute(array, "ExternalFileOffset").empty()
                                   ? 0
                                   : whole_attribute(array, "ExternalFileOffset", 1e15);
    if (offset + size > all.size())
      throw InputError(text(files::quote(name), " is cut short: it has ", all.size(),
                            " bytes, but the array would end at ", offset + size));
    return all.substr(offset, size);
  }
};

inline constexpr std::string_view blanks = " \t\r\n";

inline std::vector<double> numbers_in(std::string_view words) {
  std::vector<double> values;
  for (std::size_t start = words.find_first_not_of(blanks); start < words.size();) {
    const std::string_view word = words.substr(start, words.find_first_of(blanks, start) - start);
    const std::optional<double> value = files::to_number(word);
    if (!value)
      throw InputError(text("value ", values.size(), ", ", files::quote(word), ", is not a number"));
    values.push_back(*value);
    start = words.find_first_not_of(blanks, start + word.size());
  }
  return values;
}

inline std::vector<double> decoded(const Node* array, std::size_t count, const ExternalFiles& external) {
  const std::string_view encoding = encoding_of(array);
  const NumberType type = type_of(array);
  std::string bytes = text_of(array->first_node("Data"));
  if (encoding == "ASCII") {
    std::vector<double> values = numbers_in(bytes);
    for (double& value : values)
      value = type.name == "FLOAT32" && files::fits_float(value) ? static_cast<float>(value) : value;
    return values;
  }
  if (encoding == "ExternalFileBinary") {
    bytes = external.bytes_of(array, count * type.size);
  } else if (encoding == "Base64Binary") {
    bytes = from_base64(bytes);
  } else if (encoding == "GZipBase64Binary") {
    bytes = inflated(from_base64(bytes), count * type.size);
  } else {
    throw InputError("there is no Encoding " + files::quote(encoding));
  }
  const bool is_big = endian_of(array) == "BigEndian";
  std::vector<double> values(bytes.size() / type.size);
  for (std::size_t k = 0; k < values.size(); ++k)
    values[k] =
        type.load(bytes.data() + k * type.size, is_big ? files::ByteOrder::big : files::ByteOrder::little);
  return values;
}

/// nibabel writes text as a line for each row, even where it names the other order.
inline bool is_by_column(const Node* array, const Table& table) {
  if (attribute(array, "ArrayIndexingOrder") != "ColumnMajorOrder") return false;
  if (encoding_of(array) != "ASCII" || table.rows == table.columns) return true;
  const std::string words = text_of(array->first_node("Data"));
  const std::size_t start = std::min(words.find_first_not_of(blanks), words.size());
  const std::string_view first_line = std::string_view(words).substr(start, words.find('\n', start) - start);
  return numbers_in(first_line).size() != static_cast<std::size_t>(table.columns);
}

/// An InputError names the array by its `number`.
template <class Work>
auto naming_array(std::size_t number, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError(text("array ", number, ": ", error.what()));
  }
}

/// As claimed, and without values. Dimensions after the first count as columns.
inline Table shape_of(const Node* array, std::size_t number) {
  return naming_array(number, [&] {
    Table table{static_cast<Index>(whole_attribute(array, "Dim0", max_vertices)), 1, {}};
    const std::int64_t dimensions = whole_attribute(array, "Dimensionality", 6);
    for (std::int64_t d = 1; d < dimensions; ++d)
      table.columns *= static_cast<Index>(
          whole_attribute(array, "Dim" + std::to_string(d), 1e6 / std::max(table.columns, 1)));
    return table;
  });
}

inline Table read_table(const Node* array, std::size_t number, const ExternalFiles& external) {
  Table table = shape_of(array, number);
  naming_array(number, [&] {
    const std::size_t count = std::size_t{1} * table.rows * table.columns;
    table.values = decoded(array, count, external);
    if (table.values.size() != count)
      throw InputError(
          text("it has ", table.values.size(), " values, but claims ", table.rows, " x ", table.columns));
    if (!is_by_column(array, table)) return;
    const std::vector<double> by_column = table.values;
    for (std::size_t k = 0; k < count; ++k)
      table.values[k % table.rows * table.columns + k / table.rows] = by_column[k];
  });
  return table;
}

/// Replaces an array's data, which are compressed unless they were in the file and were not.
template <class Number>
void write_table(Document& document, Node* array, const double* values, Index rows, Index columns,
                 std::size_t stride = 1) {
  const std::string old(encoding_of(array));
  const std::string encoding = old == "ASCII" || old == "Base64Binary" ? old : "GZipBase64Binary";
  files::Buffer out;
  for (std::size_t k = 0; k < std::size_t{1} * rows * columns; ++k) {
    const auto value = static_cast<Number>(values[k * stride]);
    if (encoding == "ASCII") {
      out.number(value).text((k + 1) % columns == 0 ? "\n" : " ");
    } else {
      out.binary(value);
    }
  }
  document.set(array, "DataType", std::is_integral_v<Number> ? "NIFTI_TYPE_INT32" : "NIFTI_TYPE_FLOAT32");
  document.set(array, "ArrayIndexingOrder", "RowMajorOrder");
  document.set(array, "Dimensionality", columns > 1 ? "2" : "1");
  document.set(array, "Dim0", std::to_string(rows));
  if (columns > 1) document.set(array, "Dim1", std::to_string(columns));
  document.set(array, "Encoding", encoding);
  document.set(array, "Endian", "LittleEndian");
  document.set(array, "ExternalFileName", "");
  document.set(array, "ExternalFileOffset", "0");
  Node* data = array->first_node("Data") != nullptr ? array->first_node("Data") : document.add(array, "Data");
  document.set_text(data, encoding == "ASCII"          ? std::string(out.bytes())
                          : encoding == "Base64Binary" ? to_base64(out.bytes())
                                                       : to_base64(zlib_packed(out.bytes())));
}

/// For values that are to be stored as 32-bit integers.
inline bool are_whole(const std::vector<double>& values) {
  return std::all_of(values.begin(), values.end(),
                     [](double value) { return std::abs(value) < 0x1p31 && value == std::floor(value); });
}

}  // namespace flo::detail::gifti
