#pragma once

// What VTK's legacy and XML files both hold.

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "flo/io/detail/output.hpp"
#include "flo/io/detail/scanner.hpp"
#include "flo/io/detail/source.hpp"
#include "message.hpp"

namespace flo::detail::vtk {

enum class Scalar { int8, uint8, int16, uint16, int32, uint32, int64, uint64, float32, float64, string };

inline constexpr std::array<std::string_view, 11> xml_names{
    "Int8", "UInt8", "Int16", "UInt16", "Int32", "UInt32", "Int64", "UInt64", "Float32", "Float64", "String"};

/// Returns use(a zero of that type). Strings count as bytes.
template <class Use>
auto with_zero_of(Scalar type, const Use& use) {
  switch (type) {
    case Scalar::int8:
      return use(std::int8_t{});
    case Scalar::int16:
      return use(std::int16_t{});
    case Scalar::uint16:
      return use(std::uint16_t{});
    case Scalar::int32:
      return use(std::int32_t{});
    case Scalar::uint32:
      return use(std::uint32_t{});
    case Scalar::int64:
      return use(std::int64_t{});
    case Scalar::uint64:
      return use(std::uint64_t{});
    case Scalar::float32:
      return use(float{});
    case Scalar::float64:
      return use(double{});
    default:
      return use(std::uint8_t{});
  }
}

inline std::size_t size_of(Scalar type) {
  return with_zero_of(type, [](auto zero) { return sizeof zero; });
}

/// What VTK uses an array for, by the names of its XML.
inline constexpr std::array<const char*, 7> roles{"Scalars", "Vectors",   "Normals",    "TCoords",
                                                  "Tensors", "GlobalIds", "PedigreeIds"};

struct DataArray {
  std::string name;
  Scalar type = Scalar::float64;
  std::size_t columns = 1;
  /// One of the roles, or empty.
  std::string role = {};
  /// The numbers, with the lowest byte first, so that each keeps all its digits.
  std::string bytes = {};
  std::vector<std::string> strings = {};

  [[nodiscard]] bool is_real() const { return type == Scalar::float32 || type == Scalar::float64; }
  [[nodiscard]] bool is_colors() const {
    return role == "Scalars" && type == Scalar::uint8 && (columns == 3 || columns == 4);
  }
  [[nodiscard]] std::size_t size() const {
    return type == Scalar::string ? strings.size() : bytes.size() / size_of(type);
  }
  [[nodiscard]] std::size_t rows() const { return size() / columns; }

  [[nodiscard]] std::vector<double> numbers() const {
    std::vector<double> all(bytes.size() / size_of(type));
    with_zero_of(type, [&](auto zero) {
      for (std::size_t k = 0; k < all.size(); ++k)
        all[k] = static_cast<double>(files::load<decltype(zero)>(&bytes[k * sizeof zero]));
    });
    return all;
  }

  /// The type must hold them.
  template <class Numbers>
  void set_numbers(const Numbers* values, std::size_t count) {
    bytes.resize(count * size_of(type));
    with_zero_of(type, [&](auto zero) {
      for (std::size_t k = 0; k < count; ++k)
        files::store(static_cast<decltype(zero)>(values[k]), &bytes[k * sizeof zero]);
    });
  }

  [[nodiscard]] std::string in_order(files::ByteOrder order) const {
    std::string turned = bytes;
    const auto width = static_cast<std::ptrdiff_t>(size_of(type));
    for (auto at = turned.begin(); order == files::ByteOrder::big && turned.end() - at >= width; at += width)
      std::reverse(at, at + width);
    return turned;
  }

  /// From text, over as many lines as it takes.
  void scan(files::Scanner& words, std::size_t count) {
    if (count > words.remaining())
      words.fail(text("the file is too short for ", count, " numbers; it may be cut short"));
    bytes.resize(count * size_of(type));
    with_zero_of(type, [&](auto zero) {
      using Number = decltype(zero);
      for (std::size_t k = 0; k < count; ++k) {
        words.more();
        Number value = zero;
        if constexpr (std::is_floating_point_v<Number>) {
          const double wide = words.any_number();
          value = static_cast<Number>(
              sizeof value == sizeof wide || files::fits_float(wide) ? wide : wide * HUGE_VAL);
        } else {
          files::Scanner before = words;
          const std::string_view word = words.word();
          const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
          if (error != std::errc() || end != word.data() + word.size())
            before.fail_expecting(
                text("a whole number of the type ", xml_names.at(static_cast<std::size_t>(type))));
        }
        files::store(value, &bytes[k * sizeof zero]);
      }
    });
  }

  /// A row to a line.
  [[nodiscard]] std::string printed() const {
    files::Buffer out;
    with_zero_of(type, [&](auto zero) {
      for (std::size_t k = 0; k < bytes.size() / sizeof zero; ++k)
        out.number(+files::load<decltype(zero)>(&bytes[k * sizeof zero]))
            .text((k + 1) % columns == 0 ? "\n" : " ");
    });
    return std::string(out.bytes());
  }

  [[nodiscard]] DataArray at_rows(const std::vector<Index>& chosen) const {
    DataArray result{name, type, columns, role};
    const std::size_t width = columns * size_of(type);
    for (const Index row : chosen) {
      for (std::size_t k = 0; type == Scalar::string && k < columns; ++k)
        result.strings.push_back(strings[row * columns + k]);
      if (type != Scalar::string) result.bytes.append(bytes, row * width, width);
    }
    return result;
  }
};

/// By VTK's numbers. Those before a triangle are points and lines, and those after a quad have a volume or
/// are curved.
enum CellType : std::uint8_t {
  vertex = 1,
  poly_vertex,
  line,
  poly_line,
  triangle,
  strip,
  polygon,
  pixel,
  quad
};

/// Polygonal data have these four lists of cells, in this order.
inline constexpr std::array<CellType, 4> lists{poly_vertex, poly_line, polygon, strip};
inline constexpr std::array<const char*, 4> list_elements{"Verts", "Lines", "Polys", "Strips"};

inline CellType list_of(std::uint8_t type) {
  return type <= poly_vertex ? poly_vertex : type <= poly_line ? poly_line : type == strip ? strip : polygon;
}

struct Cells {
  std::vector<std::uint8_t> types;
  std::vector<Index> starts{0};
  std::vector<Index> points;

  [[nodiscard]] Index count() const { return static_cast<Index>(types.size()); }

  void add(std::uint8_t type, const Index* first, const Index* end) {
    types.push_back(type);
    points.insert(points.end(), first, end);
    starts.push_back(static_cast<Index>(points.size()));
  }

  /// Checks and adds cells that end at these places in `indices`. Their points are numbered from
  /// `first_point`.
  void add_all(CellType type, const std::vector<double>& ends, const std::vector<double>& indices,
               Index point_count, Index first_point = 0) {
    files::check_limit(static_cast<std::int64_t>(points.size() + indices.size()) / 3, max_triangles,
                       "triangles");
    files::check_limit(static_cast<std::int64_t>(types.size() + ends.size()), max_triangles, "cells");
    std::size_t at = 0;
    for (const double end : ends) {
      if (!(end >= static_cast<double>(at) && end <= static_cast<double>(indices.size())))
        throw InputError(text("cell ", count(), " ends at ", end, ", before its start or beyond the ",
                              indices.size(), " indices"));
      for (; at < static_cast<std::size_t>(end); ++at) {
        if (!(indices[at] >= 0 && indices[at] < point_count) || indices[at] != std::floor(indices[at]))
          throw InputError(text("cell ", count(), ": ",
                                files::index_out_of_range(
                                    std::string(files::Buffer().number(indices[at]).bytes()), point_count)));
        points.push_back(first_point + static_cast<Index>(indices[at]));
      }
      types.push_back(type);
      starts.push_back(static_cast<Index>(points.size()));
    }
  }

  [[nodiscard]] Cells at(const std::vector<Index>& chosen) const {
    Cells result;
    for (const Index cell : chosen)
      result.add(types[cell], points.data() + starts[cell], points.data() + starts[cell + 1]);
    return result;
  }

  [[nodiscard]] std::vector<Index> in_list(CellType list) const {
    std::vector<Index> chosen;
    for (Index cell = 0; cell < count(); ++cell) {
      if (list_of(types[cell]) == list) chosen.push_back(cell);
    }
    return chosen;
  }
};

struct Dataset {
  /// Only the legacy format has a title, and only there does flo know unstructured grids.
  std::string title = "vtk output";
  bool is_grid = false;
  bool is_text = false;
  DataArray points{"Points", Scalar::float64, 3};
  Cells cells;
  std::vector<DataArray> point_data;
  std::vector<DataArray> cell_data;
  std::vector<DataArray> field_data;

  /// Puts other cells in place of these. Each takes the data of one of them.
  void replace_cells(Cells others, const std::vector<Index>& sources) {
    cells = std::move(others);
    for (DataArray& array : cell_data) array = array.at_rows(sources);
  }

  /// Makes it polygonal data, which have their cells by lists.
  void sort_cells() {
    std::vector<Index> order;
    for (const CellType list : lists) {
      for (const Index cell : cells.in_list(list)) order.push_back(cell);
    }
    if (!std::is_sorted(order.begin(), order.end())) replace_cells(cells.at(order), order);
    is_grid = false;
  }
};

inline DataArray indices_named(std::string name, const Index* values, std::size_t count) {
  DataArray array{std::move(name), Scalar::int32};
  array.set_numbers(values, count);
  return array;
}

}  // namespace flo::detail::vtk
