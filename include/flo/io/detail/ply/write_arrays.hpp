#pragma once

// Adds, replaces and removes the properties of a PLY, and keeps all its other bytes.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "flo/io/detail/format.hpp"
#include "flo/io/detail/ply/read_arrays.hpp"

namespace flo::detail::files {

class PlyArrayWriter {
 public:
  PlyArrayWriter(const Outgoing& outgoing, std::string_view bytes)
      : outgoing_(outgoing),
        bytes_(bytes),
        header_(read_ply_header(Scanner(bytes))),
        edits_(header_.elements.size()),
        splicer_(bytes.data(), out_) {
    for (std::size_t i = 0; i < edits_.size(); ++i)
      edits_[i].is_removed.resize(header_.elements[i].properties.size());
    // A file that was written afresh has its colours and texture coordinates already.
    const auto applies = [&](const NamedArray& array) {
      return outgoing.is_rewrite || !is_appearance(array.name);
    };
    for (const NamedArray& array : outgoing.arrays) {
      if (applies(array)) remove(array);
    }
    for (const NamedArray& array : outgoing.arrays) {
      if (applies(array) && !is_removed(array)) add(array);
    }
  }

  void write(const Sink& sink) {
    for (std::size_t i = 0; i < edits_.size(); ++i) edit_header(header_.elements[i], edits_[i]);
    with_ply_cursor(header_, bytes_, header_.size, bytes_.size(), [&](auto& cursor) {
      for (std::size_t i = 0; i < edits_.size(); ++i) {
        const PlyElement& rows = header_.elements[i];
        for (std::int64_t row = 0; row < rows.count && !rows.properties.empty(); ++row) {
          edit_row(cursor, rows, edits_[i], row);
          if (out_.bytes().size() < (1U << 20U)) continue;
          sink(out_.bytes());
          out_.clear();
        }
      }
    });
    splicer_.copy_up_to(bytes_.data() + bytes_.size());
    sink(out_.bytes());
  }

 private:
  /// One column of an array, or for corners all of them, as a list.
  struct NewProperty {
    const NamedArray* array;
    std::string name;
    int column;
    PlyType type;
    PlyType count_type = PlyType::uint8;
  };

  struct Edit {
    std::vector<bool> is_removed;
    std::vector<NewProperty> added;
  };

  void remove(const NamedArray& array) {
    for (const Element element : {Element::vertex, Element::face}) {
      const std::size_t index = ply_element_of(header_, element);
      const PlyElement& rows = header_.elements[index];
      const PlyMeanings meanings(rows, element == Element::vertex);
      std::vector<int> places;
      if (array.name == "uv") places = meanings.uv;
      if (array.name == "color" && array.element == element) places = meanings.color;
      for (const PlyArray& old : ply_arrays(rows, element == Element::vertex)) {
        if (old.element == array.element && old.name == array.name && !is_appearance(old.name))
          places = old.places;
      }
      for (const int place : places) edits_[index].is_removed[place] = true;
    }
  }

  static PlyType type_for(const NamedArray& array) {
    if (is_appearance(array.name)) return array.name == "uv" ? PlyType::float32 : PlyType::uint8;
    const auto fits_int = [](double value) {
      return value == std::floor(value) && std::abs(value) <= std::numeric_limits<std::int32_t>::max();
    };
    const bool is_int = array.is_integral && std::all_of(array.values.begin(), array.values.end(), fits_int);
    return is_int ? PlyType::int32 : PlyType::float64;
  }

  void add(const NamedArray& array) {
    const PlyType type = type_for(array);
    if (array.element == Element::corner) {
      std::int64_t most_corners = 0;
      const Polygons& polygons = outgoing_.source.polygons;
      for (Index face = 0; face < polygons.count(); ++face)
        most_corners = std::max<std::int64_t>(most_corners, polygons.size(face));
      const PlyType count_type = most_corners * array.columns > UINT8_MAX ? PlyType::int32 : PlyType::uint8;
      return add({&array, array.name == "uv" ? "texcoord" : array.name, 0, type, count_type});
    }
    constexpr std::array<const char*, 4> channels{"red", "green", "blue", "alpha"};
    for (int column = 0; column < array.columns; ++column) {
      const std::string suffix = array.columns > 1 ? '_' + std::to_string(column) : "";
      add({&array, array.name == "color" ? channels.at(column) : array.name + suffix, column, type});
    }
  }

  void add(const NewProperty& property) {
    const std::size_t index = ply_element_of(header_, property.array->element);
    const PlyElement& rows = header_.elements[index];
    Edit& edit = edits_[index];
    const PlyMeanings meanings(rows, index == header_.vertex_element);
    bool is_taken = std::any_of(edit.added.begin(), edit.added.end(),
                                [&](const NewProperty& other) { return other.name == property.name; });
    for (int place = 0; place < static_cast<int>(rows.properties.size()); ++place) {
      const std::string_view name = rows.properties[place].name;
      is_taken |= !edit.is_removed[place] &&
                  (meanings.has(place) ? is_keyword(name, property.name) : name == property.name);
    }
    if (is_taken) {
      throw InputError(title_of(*property.array) + " cannot be written, as the PLY property " +
                       quote(property.name) + " holds something else; rename it");
    }
    edit.added.push_back(property);
  }

  static const char* name_of(PlyType type) {
    return type == PlyType::uint8     ? "uchar "
           : type == PlyType::int32   ? "int "
           : type == PlyType::float32 ? "float "
                                      : "double ";
  }

  void edit_header(const PlyElement& rows, const Edit& edit) {
    for (std::size_t place = 0; place < rows.properties.size(); ++place) {
      if (edit.is_removed[place]) splicer_.replace(rows.properties[place].line);
    }
    for (const NewProperty& property : edit.added) {
      const std::string_view last = rows.properties.back().line;
      Buffer& out = splicer_.replace(last.substr(last.size())).text("property ");
      if (property.array->element == Element::corner) out.text("list ").text(name_of(property.count_type));
      out.text(name_of(property.type))
          .text(property.name)
          .text(last.substr(last.find_last_not_of("\r\n") + 1));
    }
  }

  template <class Number>
  void put(Number value) {
    header_.is_text ? out_.spaced(value) : out_.binary(value, header_.order);
  }

  void put(double value, PlyType type) {
    constexpr double largest = std::numeric_limits<float>::max();
    if (type == PlyType::uint8) put(static_cast<std::uint8_t>(std::lround(value)));
    if (type == PlyType::int32) put(static_cast<std::int32_t>(value));
    if (type == PlyType::float32) put(static_cast<float>(std::clamp(value, -largest, largest)));
    if (type == PlyType::float64) put(value);
  }

  void put(const NewProperty& property, std::size_t row) {
    const NamedArray& array = *property.array;
    const auto columns = static_cast<std::size_t>(array.columns);
    if (array.element != Element::corner) {
      const double scale = array.name == "color" && !array.is_integral ? 255 : 1;
      return put(scale * array.values[row * columns + property.column], property.type);
    }
    const std::size_t begin = outgoing_.source.polygons.starts[row] * columns;
    const std::size_t end = outgoing_.source.polygons.starts[row + 1] * columns;
    put(static_cast<double>(end - begin), property.count_type);
    for (std::size_t i = begin; i < end; ++i) put(array.values[i], property.type);
  }

  template <class Cursor>
  void edit_row(Cursor& cursor, const PlyElement& rows, const Edit& edit, std::int64_t row) {
    const char* end = nullptr;
    const auto pass = [&](int place, const PlyProperty& property, Index size) {
      // In text, a value goes with the space before it.
      const char* begin = place > 0 ? end : cursor.last().data();
      pass_ply_list(cursor, property, size);
      end = cursor.last().data() + cursor.last().size();
      if (edit.is_removed[place]) splicer_.replace({begin, static_cast<std::size_t>(end - begin)});
    };
    const auto pass_scalar = [&](int place, const PlyProperty& scalar) {
      cursor.skip(scalar.type);
      pass(place, scalar, 0);
    };
    walk_ply_row(cursor, rows, row, pass_scalar, pass);
    splicer_.copy_up_to(end);
    for (const NewProperty& property : edit.added) put(property, static_cast<std::size_t>(row));
  }

  Buffer out_;
  const Outgoing& outgoing_;
  std::string_view bytes_;
  PlyHeader header_;
  /// For each PLY element.
  std::vector<Edit> edits_;
  Splicer splicer_;
};

}  // namespace flo::detail::files
