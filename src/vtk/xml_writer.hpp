#pragma once

// Writes polygonal data in VTK's XML format, .vtp.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "dataset.hpp"
#include "encoding/base64.hpp"
#include "encoding/deflate.hpp"
#include "encoding/xml.hpp"

namespace flo::detail::vtk {

using xml::Node;

/// The cells must be sorted. Binary arrays are compressed, and stand within their elements.
class PolyDataWriter {
 public:
  explicit PolyDataWriter(const Dataset& data)
      : data_(data),
        document_(
            R"(<?xml version="1.0"?><VTKFile type="PolyData" version="1.0" byte_order="LittleEndian" header_type="UInt64"/>)",
            "VTKFile") {}

  std::string bytes() {
    if (!data_.is_text) document_.set(document_.root(), "compressor", "vtkZLibDataCompressor");
    Node* whole = document_.add(document_.root(), "PolyData");
    add_all(whole, "FieldData", data_.field_data);
    Node* piece = document_.add(whole, "Piece");
    document_.set(piece, "NumberOfPoints", text(data_.points.rows()));
    add_all(piece, "PointData", data_.point_data);
    add_all(piece, "CellData", data_.cell_data);
    add(document_.add(piece, "Points"), data_.points);
    constexpr std::array<const char*, 4> counts{"NumberOfVerts", "NumberOfLines", "NumberOfPolys",
                                                "NumberOfStrips"};
    for (std::size_t k = 0; k < lists.size(); ++k) {
      const Cells cells = data_.cells.at(data_.cells.in_list(lists.at(k)));
      document_.set(piece, counts.at(k), text(cells.count()));
      if (cells.count() == 0) continue;
      Node* list = document_.add(piece, list_elements.at(k));
      add(list, indices_named("connectivity", cells.points.data(), cells.points.size()));
      add(list, indices_named("offsets", cells.starts.data() + 1, cells.count()));
    }
    return document_.printed();
  }

 private:
  static std::string packed(std::string_view bytes) {
    constexpr std::uint64_t block_size = 1U << 20U;
    files::Buffer header;
    header.binary(std::uint64_t{(bytes.size() + block_size - 1) / block_size})
        .binary(block_size)
        .binary(std::uint64_t{bytes.size() % block_size});
    std::string blocks;
    for (std::size_t at = 0; at < bytes.size(); at += block_size) {
      const std::string block = zlib_packed(bytes.substr(at, block_size));
      header.binary(std::uint64_t{block.size()});
      blocks += block;
    }
    return to_base64(header.bytes()) + to_base64(blocks);
  }

  void add(Node* parent, const DataArray& array) {
    DataArray letters{"", Scalar::int8};
    for (const std::string& string : array.strings)
      letters.bytes.append(string, 0, string.find('\0')).push_back('\0');
    const DataArray& own = array.type == Scalar::string ? letters : array;
    Node* node = document_.add(parent, array.type == Scalar::string ? "Array" : "DataArray",
                               data_.is_text ? '\n' + own.printed() : packed(own.bytes));
    document_.set(node, "type", xml_names.at(static_cast<std::size_t>(array.type)));
    document_.set(node, "Name", xml::as_xml_text(array.name));
    document_.set(node, "NumberOfComponents", text(array.columns));
    document_.set(node, "NumberOfTuples", text(array.rows()));
    document_.set(node, "format", data_.is_text ? "ascii" : "binary");
  }

  void add_all(Node* parent, const char* element, const std::vector<DataArray>& arrays) {
    if (arrays.empty()) return;
    Node* list = document_.add(parent, element);
    for (const DataArray& array : arrays) {
      add(list, array);
      for (const char* role : roles) {
        if (array.role == role) document_.set(list, role, xml::as_xml_text(array.name));
      }
    }
  }

  const Dataset& data_;
  xml::XmlDocument document_;
};

}  // namespace flo::detail::vtk
