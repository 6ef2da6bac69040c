#pragma once

// FreeSurfer's two formats for values: that of lh.curv, and MGH, which is a volume of one row and may have
// frames.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "flo/io/detail/freesurfer/cursor.hpp"
#include "flo/io/detail/output.hpp"
#include "message.hpp"

namespace flo::detail::vertex_data {

using files::ByteOrder;

/// The file has one column after another.
template <class Number>
VertexData read_columns(files::Cursor& cursor, Index rows, Index columns) {
  const char* bytes =
      cursor.take(sizeof(Number) * rows * columns, text("its ", rows, " x ", columns, " values")).data();
  VertexData data{std::vector<double>(std::size_t{1} * rows * columns), columns};
  for (std::size_t k = 0; k < data.values.size(); ++k)
    data.values[k % rows * columns + k / rows] =
        files::load<Number>(bytes + sizeof(Number) * k, ByteOrder::big);
  return data;
}

inline std::string with_columns(files::Buffer& header, const VertexData& data) {
  const std::size_t rows = data.rows();
  for (std::size_t k = 0; k < data.values.size(); ++k)
    header.binary(static_cast<float>(data.values[k % rows * data.columns + k / rows]), ByteOrder::big);
  return std::string(header.bytes());
}

inline VertexData read_curv(std::string_view bytes) {
  files::Cursor cursor(bytes, files::freesurfer_values.size());
  const Index vertices = cursor.count("vertices");
  cursor.take(4, "the number of faces");
  const auto columns = cursor.number<std::int32_t>("the number of columns");
  if (columns != 1)
    throw InputError(text("the file claims ", columns, " values for each vertex, but its format has one"));
  return read_columns<float>(cursor, vertices, 1);
}

inline std::string curv_bytes(const VertexData& data) {
  if (data.columns != 1)
    throw InputError(text("this format of FreeSurfer's holds one column, not ", data.columns,
                          "; end the name in .func.gii or .mgh"));
  files::Buffer out;
  out.text(files::freesurfer_values);
  // The second is the number of faces, which no reader uses.
  for (const Index number : {data.rows(), std::max(2 * data.rows() - 4, 0), 1})
    out.binary(number, ByteOrder::big);
  return with_columns(out, data);
}

inline constexpr std::size_t mgh_header_bytes = 284;

inline VertexData read_mgh(std::string_view bytes) {
  files::Cursor cursor(bytes);
  if (cursor.number<std::int32_t>("the version") != 1) throw InputError("the file is not MGH of version 1");
  std::int64_t vertices = 1;
  for (int axis = 0; axis < 3; ++axis)
    files::check_limit(vertices *= cursor.count("vertices"), max_vertices, "vertices");
  const Index frames = cursor.count("frames");
  const auto type = cursor.number<std::int32_t>("the type");
  cursor.take(mgh_header_bytes - cursor.offset(), "the header");
  const auto rows = static_cast<Index>(vertices);
  if (type == 0) return read_columns<std::uint8_t>(cursor, rows, frames);
  if (type == 1) return read_columns<std::int32_t>(cursor, rows, frames);
  if (type == 3) return read_columns<float>(cursor, rows, frames);
  if (type == 4) return read_columns<std::int16_t>(cursor, rows, frames);
  throw InputError(text("MGH has no numbers of type ", type));
}

inline std::string mgh_bytes(const VertexData& data) {
  files::Buffer out;
  for (const Index number : {1, data.rows(), 1, 1, data.columns, 3}) out.binary(number, ByteOrder::big);
  out.text(std::string(mgh_header_bytes - out.bytes().size(), '\0'));
  return with_columns(out, data);
}

}  // namespace flo::detail::vertex_data
