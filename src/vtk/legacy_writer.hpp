#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "legacy.hpp"

namespace flo::detail::vtk {

/// As version 4.2, which old and new programs read.
class LegacyWriter {
 public:
  LegacyWriter(const files::Sink& sink, const Dataset& data) : sink_(sink), data_(data) {}

  void write() const {
    constexpr std::size_t longest_title = 255;
    sink_(text("# vtk DataFile Version 4.2\n", data_.title.substr(0, longest_title),
               data_.is_text ? "\nASCII" : "\nBINARY", "\nDATASET ",
               data_.is_grid ? "UNSTRUCTURED_GRID\n" : "POLYDATA\n"));
    write_field(data_.field_data, [](const DataArray&) { return true; });
    write_values(text("POINTS ", data_.points.rows(), ' ', type_of(data_.points)), data_.points);
    if (data_.is_grid) {
      write_cells("CELLS", data_.cells);
      const std::vector<Index> types(data_.cells.types.begin(), data_.cells.types.end());
      write_values(text("CELL_TYPES ", types.size()), indices_named("", types.data(), types.size()));
    }
    for (std::size_t k = 0; k < lists.size() && !data_.is_grid; ++k)
      write_cells(list_keywords.at(k), data_.cells.at(data_.cells.in_list(lists.at(k))));
    write_data("CELL_DATA", data_.cell_data);
    write_data("POINT_DATA", data_.point_data);
  }

 private:
  static std::string_view type_of(const DataArray& array) {
    return legacy_types.at(static_cast<std::size_t>(array.type)).first;
  }
  static std::string name_of(const DataArray& array) {
    return array.name.empty() ? "unnamed" : percent_encoded(array.name);
  }

  void write_values(const std::string& heading, const DataArray& array) const {
    sink_(heading + '\n');
    for (const std::string& string : array.strings) {
      files::Buffer length;
      length.binary(std::uint64_t{string.size()}, files::ByteOrder::big);
      sink_(data_.is_text ? percent_encoded(string) + '\n' : std::string(length.bytes()) + string);
    }
    sink_(data_.is_text ? array.printed() : array.in_order(files::ByteOrder::big) + '\n');
  }

  void write_cells(std::string_view keyword, const Cells& cells) const {
    if (cells.count() == 0) return;
    sink_(text(keyword, ' ', cells.count(), ' ', cells.count() + cells.points.size(), '\n'));
    files::write_rows(sink_, cells.count(), [&](Index cell, files::Buffer& out) {
      for (Index k = cells.starts[cell] - 1; k < cells.starts[cell + 1]; ++k) {
        const Index value =
            k < cells.starts[cell] ? cells.starts[cell + 1] - cells.starts[cell] : cells.points[k];
        data_.is_text ? out.number(value).text(k + 1 < cells.starts[cell + 1] ? " " : "\n")
                      : out.binary(value, files::ByteOrder::big);
      }
    });
    if (!data_.is_text) sink_("\n");
  }

  template <class IsChosen>
  void write_field(const std::vector<DataArray>& arrays, const IsChosen& is_chosen) const {
    if (const auto count = std::count_if(arrays.begin(), arrays.end(), is_chosen); count > 0)
      sink_(text("FIELD FieldData ", count, '\n'));
    for (const DataArray& array : arrays) {
      if (is_chosen(array))
        write_values(text(name_of(array), ' ', array.columns, ' ', array.rows(), ' ', type_of(array)), array);
    }
  }

  /// Nothing if the array has no role that it fits.
  static std::optional<std::string> heading_of(const DataArray& array) {
    const std::string name = name_of(array);
    const std::string_view type = type_of(array);
    if (array.is_colors()) return text("COLOR_SCALARS ", name, ' ', array.columns);
    if (array.type == Scalar::string) return std::nullopt;
    if (array.role == "Scalars" && array.columns <= 4)
      return text("SCALARS ", name, ' ', type, ' ', array.columns, "\nLOOKUP_TABLE default");
    if (array.role == "TCoords" && array.columns <= 3)
      return text("TEXTURE_COORDINATES ", name, ' ', array.columns, ' ', type);
    constexpr std::array<std::size_t, 7> columns{0, 3, 3, 0, 9, 1, 1};
    for (std::size_t role = 0; role < roles.size(); ++role) {
      if (array.role == roles.at(role) && array.columns == columns.at(role))
        return text(role_keywords.at(role), ' ', name, ' ', type);
    }
    return std::nullopt;
  }

  void write_data(std::string_view keyword, const std::vector<DataArray>& arrays) const {
    if (arrays.empty()) return;
    sink_(text(keyword, ' ', arrays.front().rows(), '\n'));
    for (const DataArray& array : arrays) {
      const std::optional<std::string> heading = heading_of(array);
      if (!heading) continue;
      DataArray shares{"", Scalar::float32, array.columns};
      if (data_.is_text && array.is_colors()) {
        std::vector<double> channels = array.numbers();
        for (double& channel : channels) channel /= 255;
        shares.set_numbers(channels.data(), channels.size());
      }
      write_values(*heading, shares.bytes.empty() ? array : shares);
    }
    write_field(arrays, [](const DataArray& array) { return !heading_of(array); });
  }

  const files::Sink& sink_;
  const Dataset& data_;
};

}  // namespace flo::detail::vtk
