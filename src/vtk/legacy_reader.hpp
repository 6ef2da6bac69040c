#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "legacy.hpp"

namespace flo::detail::vtk {

class LegacyReader {
 public:
  explicit LegacyReader(std::string_view bytes) : bytes_(bytes), words_(bytes) {}

  Dataset read(files::Warnings& warnings) {
    read_header();
    try {
      while (words_.more()) read_section(words_.word());
    } catch (const InputError& error) {
      if (!has_data_begun_) throw;
      warnings.push_back(std::string(error.what()) + "; the arrays from there on were left out");
    }
    if (data_.is_grid && !has_types_ && data_.cells.count() > 0)
      throw InputError("the cells have no CELL_TYPES; the file may be cut short");
    return std::move(data_);
  }

 private:
  std::string_view rest_of_line() {
    const std::size_t start = words_.offset();
    words_.skip_raw_line();
    std::string_view line = bytes_.substr(start, words_.offset() - start);
    while (!line.empty() && (line.back() == '\n' || line.back() == '\r')) line.remove_suffix(1);
    return line;
  }

  /// Unlike the scanner's words, it may hold a #.
  std::string name() {
    words_.more();
    const std::size_t start = words_.offset();
    const std::size_t end = std::min(bytes_.find_first_of(" \t\r\n", start), bytes_.size());
    words_ = words_.part(end, bytes_.size());
    return percent_decoded(bytes_.substr(start, end - start));
  }

  bool take(std::string_view keyword) {
    files::Scanner ahead = words_;
    if (!ahead.more() || !files::is_keyword(ahead.word(), keyword)) return false;
    words_ = ahead;
    return true;
  }

  void expect(std::string_view keyword) {
    if (take(keyword)) return;
    words_.more();
    words_.fail_expecting(std::string(keyword));
  }

  std::size_t count() {
    words_.more();
    const std::int64_t value = words_.count();
    if (static_cast<std::uint64_t>(value) > 8 * bytes_.size())
      words_.fail(text("the file is too short for the count ", value, "; it may be cut short"));
    return static_cast<std::size_t>(value);
  }

  void read_header() {
    const std::string_view first = rest_of_line();
    if (first.find("vtk DataFile") == std::string_view::npos &&
        first.find("VTK DataFile") == std::string_view::npos)
      throw InputError("the file does not start with \"# vtk DataFile Version\"");
    data_.title = rest_of_line();
    data_.is_text = !take("BINARY");
    if (data_.is_text) expect("ASCII");
    expect("DATASET");
    data_.is_grid = take("UNSTRUCTURED_GRID");
    if (!data_.is_grid && !take("POLYDATA"))
      words_.fail_expecting("a surface, as POLYDATA or UNSTRUCTURED_GRID");
  }

  std::string_view raw(std::size_t& at, std::size_t size) const {
    if (size > bytes_.size() - at) words_.fail("the binary data are cut short");
    at += size;
    return bytes_.substr(at - size, size);
  }

  /// The top two bits of a binary string's length say how many bytes that length has.
  std::string binary_string(std::size_t& at) const {
    const auto lead = static_cast<std::uint8_t>(raw(at, 1)[0]);
    std::uint64_t length = lead & 63U;
    for (const char byte : raw(at, (8U >> (lead >> 6U)) - 1))
      length = length << 8U | static_cast<std::uint8_t>(byte);
    return std::string(raw(at, length));
  }

  /// The values start after the present line's end, if they are binary.
  DataArray values(DataArray array, std::size_t rows, bool is_bits = false) {
    if (array.columns == 0 || rows > 8 * bytes_.size() / array.columns)
      words_.fail("the array has no columns, or more values than the file could hold");
    const std::size_t size = rows * array.columns;
    if (!data_.is_text || array.type == Scalar::string) words_.skip_raw_line();
    std::size_t at = words_.offset();
    if (array.type == Scalar::string) {
      if (size > bytes_.size() - at) words_.fail("the strings are cut short");
      while (array.strings.size() < size)
        array.strings.push_back(data_.is_text ? percent_decoded(rest_of_line()) : binary_string(at));
    } else if (data_.is_text) {
      array.scan(words_, size);
    } else if (is_bits) {
      const std::string_view packed = raw(at, (size + 7) / 8);
      for (std::size_t k = 0; k < size; ++k)
        array.bytes += static_cast<char>(static_cast<std::uint8_t>(packed[k / 8]) >> (7 - k % 8) & 1U);
    } else {
      array.bytes = raw(at, size * size_of(array.type));
      array.bytes = array.in_order(files::ByteOrder::big);
    }
    if (!data_.is_text) words_ = words_.part(at, bytes_.size());
    // It runs to an empty line, and has only the names of components and cached ranges.
    if (take("METADATA")) {
      words_.skip_raw_line();
      while (words_.remaining() > 0 && !rest_of_line().empty()) {
      }
    }
    return array;
  }

  std::pair<Scalar, bool> type() {
    words_.more();
    files::Scanner before = words_;
    const std::string_view word = words_.word();
    for (const auto& [name, scalar] : legacy_types) {
      if (files::is_keyword(word, name)) return {scalar, name == "bit"};
    }
    before.fail_expecting("a type such as float");
  }

  DataArray typed_values(std::string name, std::size_t columns, std::size_t rows) {
    const auto [scalar, is_bits] = type();
    return values({std::move(name), scalar, columns}, rows, is_bits);
  }

  void read_cells(CellType list) {
    const std::size_t first = count();
    const std::size_t second = count();
    std::vector<double> ends;
    std::vector<double> indices;
    if (take("OFFSETS")) {
      ends = typed_values("", 1, first).numbers();
      if (!ends.empty()) ends.erase(ends.begin());
      expect("CONNECTIVITY");
      indices = typed_values("", 1, second).numbers();
    } else {
      // Each cell is its size, and then its points.
      const std::vector<double> all = values({"", Scalar::int32}, second).numbers();
      for (auto at = all.begin(); ends.size() < first; at += 1 + static_cast<std::ptrdiff_t>(*at)) {
        if (at == all.end() || *at < 0 || *at >= static_cast<double>(all.end() - at))
          throw InputError(text("cell ", data_.cells.count() + ends.size(), " does not fit into the ", second,
                                " numbers of its list"));
        indices.insert(indices.end(), at + 1, at + 1 + static_cast<std::ptrdiff_t>(*at));
        ends.push_back(static_cast<double>(indices.size()));
      }
    }
    data_.cells.add_all(list, ends, indices, static_cast<Index>(data_.points.rows()));
  }

  void read_cell_types() {
    const std::vector<double> types = values({"", Scalar::int32}, count()).numbers();
    if (types.size() != data_.cells.types.size())
      throw InputError(text("there are ", data_.cells.count(), " cells, but ", types.size(), " types"));
    for (std::size_t cell = 0; cell < types.size(); ++cell) {
      if (types[cell] < vertex || types[cell] > quad)
        throw InputError(text("cell ", cell, " has the type ", types[cell],
                              ", which is no flat polygon; extract the surface first"));
      data_.cells.types[cell] = static_cast<std::uint8_t>(types[cell]);
    }
    has_types_ = true;
  }

  void keep(DataArray array) {
    if (arrays_ != &data_.field_data && array.rows() != rows_)
      words_.fail(
          text("the array ", files::quote(array.name), " has ", array.rows(), " rows instead of ", rows_));
    for (const DataArray& other : *arrays_) {
      if (other.role == array.role) array.role.clear();
    }
    arrays_->push_back(std::move(array));
  }

  /// Text has them from 0 to 1, and binary as bytes.
  DataArray colors(std::string name, std::size_t columns, std::size_t rows) {
    DataArray array =
        values({std::move(name), data_.is_text ? Scalar::float64 : Scalar::uint8, columns, "Scalars"}, rows);
    std::vector<double> channels = array.numbers();
    for (double& channel : channels)
      channel = !data_.is_text ? channel : channel > 0 ? std::round(255 * std::min(channel, 1.0)) : 0;
    array.type = Scalar::uint8;
    array.set_numbers(channels.data(), channels.size());
    return array;
  }

  void read_attribute(std::size_t role, std::size_t columns) {
    DataArray array{name(), {}, columns, roles.at(role)};
    if (array.role == "TCoords") array.columns = count();
    const auto [scalar, is_bits] = type();
    array.type = scalar;
    if (array.role == "Scalars") {
      if (words_.more_on_line()) array.columns = count();
      if (take("LOOKUP_TABLE")) name();
    }
    keep(values(std::move(array), rows_, is_bits));
  }

  void begin_data(bool is_of_points) {
    if (!data_.is_grid && !has_data_begun_) data_.sort_cells();
    has_data_begun_ = true;
    arrays_ = is_of_points ? &data_.point_data : &data_.cell_data;
    rows_ = is_of_points ? data_.points.rows() : data_.cells.types.size();
    if (count() != rows_) words_.fail(text("the data do not have the ", rows_, " rows that they should"));
  }

  bool read_geometry(std::string_view keyword) {
    for (std::size_t k = 0; k < lists.size() && !data_.is_grid; ++k) {
      if (files::is_keyword(keyword, list_keywords.at(k))) return read_cells(lists.at(k)), true;
    }
    if (data_.is_grid && !has_types_ && files::is_keyword(keyword, "CELLS")) return read_cells(polygon), true;
    if (data_.is_grid && files::is_keyword(keyword, "CELL_TYPES")) return read_cell_types(), true;
    if (!files::is_keyword(keyword, "POINTS") || data_.points.rows() > 0) return false;
    words_.more();
    files::check_limit(files::Scanner(words_).count(), max_vertices, "vertices");
    data_.points = typed_values("Points", 3, count());
    return data_.points.type != Scalar::string;
  }

  void read_section(std::string_view keyword) {
    const auto is = [&](std::string_view other) { return files::is_keyword(keyword, other); };
    if (is("POINT_DATA") || is("CELL_DATA")) return begin_data(is("POINT_DATA"));
    if (is("FIELD")) {
      name();
      for (std::size_t left = count(); left > 0; --left) {
        if (take("NULL_ARRAY")) continue;
        std::string own = name();
        const std::size_t columns = count();
        keep(typed_values(std::move(own), columns, count()));
      }
      return;
    }
    if (!has_data_begun_ && read_geometry(keyword)) return;
    for (std::size_t role = 0; role < roles.size() && has_data_begun_; ++role) {
      if (is(role_keywords.at(role)))
        return read_attribute(role, is("VECTORS") || is("NORMALS") ? 3 : is("TENSORS") ? 9 : 1);
    }
    if (has_data_begun_ && is("TENSORS6")) return read_attribute(4, 6);
    if (!has_data_begun_ || !(is("COLOR_SCALARS") || is("LOOKUP_TABLE")))
      words_.fail(files::quote(keyword) + " is no keyword that can stand here");
    std::string own = name();
    const std::size_t size = count();
    // A table of colours belongs to no point or cell.
    if (is("LOOKUP_TABLE"))
      data_.field_data.push_back(colors(std::move(own), 4, size));
    else
      keep(colors(std::move(own), size, rows_));
  }

  std::string_view bytes_;
  files::Scanner words_;
  Dataset data_;
  bool has_types_ = false;
  bool has_data_begun_ = false;
  /// Where arrays go at present, and the rows that they must have there.
  std::vector<DataArray>* arrays_ = &data_.field_data;
  std::size_t rows_ = 0;
};

}  // namespace flo::detail::vtk
