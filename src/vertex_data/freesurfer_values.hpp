#pragma once

// FreeSurfer's format for values, as in lh.curv.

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

template <class Number>
files::Buffer& with_columns(files::Buffer& header, const VertexData& data) {
  const std::size_t rows = data.rows();
  for (std::size_t k = 0; k < data.values.size(); ++k)
    header.binary(static_cast<Number>(data.values[k % rows * data.columns + k / rows]), ByteOrder::big);
  return header;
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
  return std::string(with_columns<float>(out, data).bytes());
}

}  // namespace flo::detail::vertex_data
