#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include "flo/io/detail/conversion.hpp"
#include "flo/io/detail/links.hpp"
#include "flo/io/detail/ply/rows.hpp"

namespace flo::detail::files {

/// Whether the coordinates must become double: they have moved, and their type is an integer, or is
/// float and too coarse.
inline bool needs_double(const Source& source, const PlyHeader& header, const Coordinates& positions) {
  const PlyElement& vertices = header.elements[header.vertex_element];
  const std::array<int, 3> xyz = vertices.coordinates();
  const auto count = [&](PlyType type) {
    return std::count_if(xyz.begin(), xyz.end(),
                         [&](int place) { return vertices.properties[place].type == type; });
  };
  if (count(PlyType::float64) == 3 || positions == source.positions) return false;
  return count(PlyType::float32) < 3 || !fits_float(positions.cwiseAbs().maxCoeff()) ||
         count_crushed(source, positions) > 0;
}

/// Writes a PLY back with new positions and normals.
class PlyRewriter {
 public:
  PlyRewriter(const Source& source, const Coordinates& positions, Warnings& warnings)
      : source_(source),
        positions_(positions),
        header_(read_ply_header(Scanner(source.bytes))),
        promotes_(needs_double(source, header_, positions)),
        normals_(updated_normals(source, source.normals, positions, warnings)),
        face_normals_(updated_normals(source, source.face_normals, positions, warnings)) {}

  void write(const Sink& sink, const NewNames& new_names) const {
    const std::string header = collected([&](const Sink& to) { write_header(to); });
    Buffer relinked;
    Splicer names(header.data(), relinked);
    for (const std::string_view name : statements::ply_texture_names(header)) {
      if (const auto changed = new_names.find(name); changed != new_names.end())
        names.replace(name).text(changed->second);
    }
    names.copy_up_to(header.data() + header.size());
    sink(relinked.bytes());
    write_edited(sink, source_, header_.size, [&](const Block& block, Splicer& splicer) {
      with_ply_cursor(header_, source_.bytes, block.begin, block.end,
                      [&](auto& cursor) { edit(block, cursor, splicer); });
    });
  }

 private:
  /// What a property holds: a component of the position or of the normal, or else -1 for both.
  struct Role {
    int coordinate = -1;
    int normal = -1;
  };

  [[nodiscard]] std::vector<Role> roles(std::size_t index) const {
    const PlyElement& element = header_.elements[index];
    const bool is_vertex = index == header_.vertex_element;
    std::vector<Role> roles(element.properties.size());
    for (int k = 0; k < 3; ++k) {
      if (is_vertex) roles[element.coordinates()[k]].coordinate = k;
      if (!(is_vertex ? normals_ : face_normals_).empty()) roles[element.normal()[k]].normal = k;
    }
    return roles;
  }

  void write_header(const Sink& sink) const {
    Buffer out;
    Splicer splicer(source_.bytes.data(), out);
    const std::vector<Role> role = roles(header_.vertex_element);
    for (std::size_t place = 0; promotes_ && place < role.size(); ++place) {
      if (role[place].coordinate < 0) continue;
      splicer.replace(header_.elements[header_.vertex_element].properties[place].type_word).text("double");
    }
    splicer.copy_up_to(source_.bytes.data() + header_.size);
    sink(out.bytes());
  }

  void write_value(Buffer& out, double value, PlyType type) const {
    if (header_.is_text) {
      out.number(value);
    } else if (type == PlyType::float32) {
      out.binary(static_cast<float>(value), header_.order);
    } else {
      out.binary(value, header_.order);
    }
  }

  template <class Cursor>
  void edit(const Block& block, Cursor& cursor, Splicer& splicer) const {
    const bool is_vertex = block.element == header_.vertex_element;
    const std::vector<Vec3>& old_normals = (is_vertex ? source_.normals : source_.face_normals).values;
    const std::vector<Vec3>& new_normals = is_vertex ? normals_ : face_normals_;
    const std::vector<Role> role = roles(block.element);
    Index row = block.first;
    const auto on_scalar = [&](int place, const PlyProperty& property) {
      cursor.skip(property.type);
      if (const int k = role[place].coordinate; k >= 0) {
        const double value = positions_(row, k);
        const bool keeps_type = !promotes_ || header_.is_text;
        if (keeps_type && same_bits(value, source_.positions(row, k))) return;
        if (!promotes_ && is_integer(property.type)) return;
        write_value(splicer.replace(cursor.last()), value, promotes_ ? PlyType::float64 : property.type);
      } else if (const int n = role[place].normal; n >= 0 && !same_bits(old_normals[row], new_normals[row])) {
        write_value(splicer.replace(cursor.last()), components(new_normals[row])[n], property.type);
      }
    };
    const auto on_list = [&](int /*place*/, const PlyProperty& list, Index size) {
      pass_ply_list(cursor, list, size);
    };
    for (; cursor.more(); ++row)
      walk_ply_row(cursor, header_.elements[block.element], row, on_scalar, on_list);
  }

  const Source& source_;
  const Coordinates& positions_;
  PlyHeader header_;
  bool promotes_;
  std::vector<Vec3> normals_;
  std::vector<Vec3> face_normals_;
};

/// Whether writing this PLY back rounds the positions to float.
inline bool rewrite_rounds(const Source& source, const Coordinates& positions) {
  const PlyHeader header = read_ply_header(Scanner(source.bytes));
  const PlyElement& vertices = header.elements[header.vertex_element];
  return !header.is_text && positions != source.positions && !needs_double(source, header, positions) &&
         vertices.properties[vertices.coordinates()[0]].type == PlyType::float32;
}

}  // namespace flo::detail::files
