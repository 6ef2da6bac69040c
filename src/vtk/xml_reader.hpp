#pragma once

// Reads polygonal data in VTK's XML format, .vtp.

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "dataset.hpp"
#include "encoding/base64.hpp"
#include "encoding/deflate.hpp"
#include "encoding/xml.hpp"

namespace flo::detail::vtk {

using xml::attribute;
using xml::children;
using xml::Node;

/// An array's header and its data may each be padded.
inline std::string from_padded_base64(std::string_view digits) {
  std::string bytes;
  while (!digits.empty()) {
    const std::size_t end = std::min(digits.find_first_not_of('=', digits.find('=')), digits.size());
    bytes += from_base64(digits.substr(0, end));
    digits.remove_prefix(end);
  }
  return bytes;
}

class PolyDataReader {
 public:
  explicit PolyDataReader(std::string_view bytes)
      : document_(without_appended_data(bytes), "VTKFile"), room_(most_unpacked_from(bytes.size())) {}

  Dataset read(files::Warnings& warnings) {
    const Node* root = document_.root();
    const Node* whole = root == nullptr ? nullptr : root->first_node("PolyData");
    if (whole == nullptr) throw InputError("the file is no VTKFile with PolyData");
    order_ = attribute(root, "byte_order") == "BigEndian" ? files::ByteOrder::big : files::ByteOrder::little;
    header_width_ = attribute(root, "header_type") == "UInt64" ? 8 : 4;
    compressor_ = attribute(root, "compressor");
    if (const Node* appended = root->first_node("AppendedData"))
      is_raw_ = attribute(appended, "encoding") == "raw";
    note_offsets(whole);
    data_.field_data = arrays_in(whole->first_node("FieldData"), std::nullopt, warnings);
    for (const Node* piece : children(whole, "Piece")) read_piece(piece, warnings);
    return std::move(data_);
  }

 private:
  /// Raw bytes are no XML.
  std::string without_appended_data(std::string_view bytes) {
    const std::size_t mark = bytes.find('_', bytes.find('>', bytes.find("<AppendedData")));
    if (mark == std::string_view::npos) return std::string(bytes);
    appended_ = bytes.substr(mark + 1);
    appended_ = appended_.substr(0, appended_.rfind("</AppendedData"));
    return std::string(bytes.substr(0, mark)) + "</AppendedData></VTKFile>";
  }

  static std::size_t count_in(const Node* node, const char* name, double absent = 0) {
    const std::string_view word = attribute(node, name);
    const double count = word.empty() ? absent : files::to_number(word).value_or(-1);
    if (!(count >= 0 && count < 1e15))
      throw InputError(text(name, " is ", files::quote(word), ", which is no count"));
    return static_cast<std::size_t>(count);
  }

  void note_offsets(const Node* node) {  // NOLINT(misc-no-recursion): the document's depth is bounded
    if (node->first_attribute("offset") != nullptr) offsets_.insert(count_in(node, "offset"));
    for (const Node* child : children(node, nullptr)) note_offsets(child);
  }

  void spend(std::size_t size) {
    if (size > room_)
      throw InputError(
          "it unpacks to over 100 times its size, which is the limit; save it without compression if you "
          "trust it");
    room_ -= size;
  }

  std::string unpacked(std::string_view stored) {
    const auto take = [&](std::uint64_t size) {
      if (size > stored.size()) throw InputError("the binary data are cut short");
      stored.remove_prefix(size);
      return std::string_view(stored.data() - size, size);
    };
    const auto number = [&]() -> std::uint64_t {
      const char* at = take(header_width_).data();
      return header_width_ == 8 ? files::load<std::uint64_t>(at, order_)
                                : files::load<std::uint32_t>(at, order_);
    };
    if (compressor_.empty()) return std::string(take(number()));
    if (compressor_ != "vtkZLibDataCompressor")
      throw InputError("flo cannot unpack " + files::quote(compressor_) +
                       "; save the file with zlib, or without compression");
    const std::uint64_t blocks = number();
    const std::uint64_t usual_size = number();
    const std::uint64_t last_size = number();
    std::vector<std::uint64_t> packed_sizes;
    while (packed_sizes.size() < blocks) packed_sizes.push_back(number());
    std::string bytes;
    for (std::size_t block = 0; block < blocks; ++block) {
      const std::uint64_t size = block + 1 == blocks && last_size > 0 ? last_size : usual_size;
      spend(size);
      bytes += inflated(take(packed_sizes[block]), size);
    }
    return bytes;
  }

  std::string stored_bytes(const Node* node) {
    if (attribute(node, "format") != "appended") return from_padded_base64(xml::text_of(node));
    const std::size_t offset = std::min(count_in(node, "offset"), appended_.size());
    const auto next = offsets_.upper_bound(offset);
    const std::string_view own =
        appended_.substr(offset, next == offsets_.end() ? std::string_view::npos : *next - offset);
    spend(own.size());
    return is_raw_ ? std::string(own) : from_padded_base64(own);
  }

  /// Without `rows`, it has as many as there are.
  DataArray array_of(const Node* node, std::optional<std::size_t> rows) {
    const auto* const type = std::find(xml_names.begin(), xml_names.end(), attribute(node, "type"));
    DataArray array{std::string(attribute(node, "Name")), static_cast<Scalar>(type - xml_names.begin()),
                    count_in(node, "NumberOfComponents", 1)};
    try {
      if (type == xml_names.end() || array.columns == 0)
        throw InputError("flo does not know its type " + files::quote(attribute(node, "type")) +
                         ", or it has no components");
      if (attribute(node, "format") == "ascii") {
        const std::string content = xml::text_of(node);
        files::Scanner words(content);
        std::size_t size = 0;
        for (files::Scanner ahead = words; ahead.more(); ++size) ahead.word();
        // A string's bytes may be written with a sign.
        DataArray numbers{"", array.type == Scalar::string ? Scalar::int16 : array.type};
        numbers.scan(words, size);
        for (std::size_t k = 0; array.type == Scalar::string && k < size; ++k)
          array.bytes += numbers.bytes[2 * k];
        if (array.type != Scalar::string) array.bytes = std::move(numbers.bytes);
        is_any_text_ = true;
      } else {
        array.bytes = unpacked(stored_bytes(node));
        array.bytes = array.in_order(order_);
      }
      if (array.type == Scalar::string) split_strings(array);
      const std::size_t wanted = rows.value_or(array.rows());
      if (array.rows() != wanted || array.size() % array.columns != 0 ||
          array.bytes.size() % size_of(array.type) != 0)
        throw InputError(
            text("it has ", array.size(), " values, instead of ", wanted, " rows of ", array.columns));
    } catch (const InputError& error) {
      throw InputError("the array " + files::quote(array.name) + ": " + error.what());
    }
    return array;
  }

  /// Each ends in a zero.
  void split_strings(DataArray& array) {
    spend(sizeof(std::string) * std::count(array.bytes.begin(), array.bytes.end(), '\0'));
    for (std::size_t at = 0; at < array.bytes.size(); at += array.strings.back().size() + 1)
      array.strings.emplace_back(array.bytes.c_str() + at);
    array.bytes.clear();
  }

  std::vector<DataArray> arrays_in(const Node* parent, std::optional<std::size_t> rows,
                                   files::Warnings& warnings) {
    std::vector<DataArray> arrays;
    std::set<std::string> taken_roles;
    for (const Node* node : children(parent, nullptr)) {
      if (node->type() != rapidxml::node_element) continue;
      try {
        DataArray& array = arrays.emplace_back(array_of(node, rows));
        for (const char* role : roles) {
          if (array.role.empty() && !array.name.empty() && attribute(parent, role) == array.name &&
              taken_roles.insert(role).second)
            array.role = role;
        }
      } catch (const InputError& error) {
        warnings.push_back(std::string(error.what()) + "; it was left out");
      }
    }
    return arrays;
  }

  DataArray needed(const Node* piece, const char* element, std::string_view name,
                   std::optional<std::size_t> rows) {
    for (const Node* node : children(piece->first_node(element), "DataArray")) {
      if (!name.empty() && attribute(node, "Name") != name) continue;
      DataArray array = array_of(node, rows);
      if (array.type != Scalar::string && array.columns == (name.empty() ? 3 : 1)) return array;
    }
    throw InputError(text("the element ", element, " lacks its ", name.empty() ? "three coordinates" : name));
  }

  /// Those of a later piece go on from the first one's.
  static void join(std::vector<DataArray>& all, const std::vector<DataArray>& more,
                   files::Warnings& warnings) {
    std::vector<DataArray> joined;
    for (std::size_t k = 0; k < all.size(); ++k) {
      if (k >= more.size() || more[k].name != all[k].name || more[k].type != all[k].type ||
          more[k].columns != all[k].columns) {
        warnings.push_back("the array " + files::quote(all[k].name) +
                           " differs between the pieces, and was left out");
        continue;
      }
      DataArray& own = joined.emplace_back(std::move(all[k]));
      own.bytes += more[k].bytes;
      own.strings.insert(own.strings.end(), more[k].strings.begin(), more[k].strings.end());
    }
    all = std::move(joined);
  }

  void read_piece(const Node* piece, files::Warnings& warnings) {
    const std::size_t first_point = data_.points.rows();
    const std::size_t point_count = count_in(piece, "NumberOfPoints");
    files::check_limit(static_cast<std::int64_t>(first_point + point_count), max_vertices, "vertices");
    if (point_count == 0) return;
    is_any_text_ = false;
    const DataArray points = needed(piece, "Points", "", point_count);
    data_.is_text = is_any_text_;
    if (first_point > 0 && points.type != data_.points.type)
      throw InputError("the pieces' points are of different types");
    data_.points.type = points.type;
    data_.points.bytes += points.bytes;
    const Index first_cell = data_.cells.count();
    for (std::size_t k = 0; k < lists.size(); ++k) {
      const char* element = list_elements.at(k);
      const std::size_t count = count_in(piece, text("NumberOf", element).c_str());
      if (count == 0) continue;
      const std::vector<double> ends = needed(piece, element, "offsets", count).numbers();
      data_.cells.add_all(lists.at(k), ends, needed(piece, element, "connectivity", std::nullopt).numbers(),
                          static_cast<Index>(point_count), static_cast<Index>(first_point));
    }
    std::vector<DataArray> of_points = arrays_in(piece->first_node("PointData"), point_count, warnings);
    std::vector<DataArray> of_cells =
        arrays_in(piece->first_node("CellData"), data_.cells.count() - first_cell, warnings);
    if (first_point == 0) {
      data_.point_data = std::move(of_points);
      data_.cell_data = std::move(of_cells);
    } else {
      join(data_.point_data, of_points, warnings);
      join(data_.cell_data, of_cells, warnings);
    }
  }

  /// It is set while the document is made.
  std::string_view appended_;
  xml::XmlDocument document_;
  /// How many more bytes may be unpacked.
  std::size_t room_;
  files::ByteOrder order_ = files::ByteOrder::little;
  std::size_t header_width_ = 4;
  std::string_view compressor_;
  bool is_raw_ = false;
  bool is_any_text_ = false;
  std::set<std::size_t> offsets_;
  Dataset data_;
};

}  // namespace flo::detail::vtk
