#pragma once

// MGH, which for a surface is a volume of one row, with a frame for each column.

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <string_view>

#include "encoding/deflate.hpp"
#include "flo/io/detail/freesurfer/volume_geometry.hpp"
#include "freesurfer_values.hpp"
#include "shape.hpp"

namespace flo::detail::vertex_data {

inline constexpr std::size_t mgh_header_bytes = 284;
/// They follow the values. The first is the repetition time, under the name that FreeSurfer gives it in
/// GIFTI.
inline constexpr std::array scan_parameters{"TimeStep", "FlipAngle", "EchoTime", "InversionTime",
                                            "FieldOfView"};

struct MghType {
  Index code;
  std::size_t size;
  VertexData (*read)(files::Cursor&, Index rows, Index columns);
};

inline MghType mgh_type(Index code) {
  for (const MghType type :
       {MghType{0, 1, read_columns<std::uint8_t>}, MghType{1, 4, read_columns<std::int32_t>},
        MghType{3, 4, read_columns<float>}, MghType{4, 2, read_columns<std::int16_t>},
        MghType{10, 2, read_columns<std::uint16_t>}}) {
    if (type.code == code) return type;
  }
  throw InputError(text("MGH has no numbers of type ", code));
}

inline void read_entry(files::Cursor& cursor, const char* key, bool keeps_zero, Metadata& metadata) {
  const auto value = cursor.number<float>("the header");
  if (std::isfinite(value) && (value != 0 || keeps_zero))
    metadata[key] = files::Buffer().number(value).bytes();
}

/// The bytes may be gzipped.
inline VertexData read_mgh(std::string bytes, Index vertex_count) {
  const bool is_packed = files::is_gzip(bytes);
  const std::string start =
      is_packed ? unpacked_start(bytes, mgh_header_bytes) : bytes.substr(0, mgh_header_bytes);
  files::Cursor header(start);
  // FreeSurfer 8 keeps an intent above the version, where 1 stands for labels.
  const auto version = header.number<std::uint32_t>("the version");
  if (version % 256 != 1 || version >> 24U != 0) throw InputError("the file is not MGH of version 1");
  std::int64_t vertices = 1;
  for (int axis = 0; axis < 3; ++axis)
    files::check_limit(vertices *= header.count("vertices"), max_vertices, "vertices");
  const Index frames = header.count("frames");
  const MghType type = mgh_type(header.number<Index>("the type"));
  check_shape(vertices, frames, vertex_count);
  if (is_packed) bytes = gunzipped(bytes, type.size * vertices * frames);

  files::Cursor body(bytes);
  body.take(mgh_header_bytes, "the header");
  VertexData data = type.read(body, static_cast<Index>(vertices), frames);
  data.is_labels = version >> 8U == 1;
  header.take(4, "the header");
  const bool has_geometry = header.number<std::int16_t>("the header") > 0;
  for (std::size_t line = 1; has_geometry && line < files::geometry_lines.size(); ++line) {
    for (const char* key : files::geometry_lines[line].keys) read_entry(header, key, true, data.metadata);
  }
  for (const char* key : scan_parameters) {
    if (body.rest().size() >= 4) read_entry(body, key, false, data.metadata);
  }
  return data;
}

inline std::string mgh_bytes(const VertexData& data, bool as_integers) {
  Metadata known = data.metadata;
  if (!data.column_metadata.empty())
    known.insert(data.column_metadata[0].begin(), data.column_metadata[0].end());
  files::Buffer out;
  const auto put = [&](const char* key) {
    const double value = files::to_number(files::entry_of(known, key)).value_or(0);
    out.binary(static_cast<float>(files::fits_float(value) ? value : 0), ByteOrder::big);
  };
  for (const Index number : {1, data.rows(), 1, 1, data.columns, as_integers ? 1 : 3, 0})
    out.binary(number, ByteOrder::big);
  out.binary(static_cast<std::int16_t>(known.count("VolGeomX_R")), ByteOrder::big);
  for (std::size_t line = 1; line < files::geometry_lines.size(); ++line) {
    for (const char* key : files::geometry_lines[line].keys) put(key);
  }
  out.text(std::string(mgh_header_bytes - out.bytes().size(), '\0'));
  as_integers ? with_columns<std::int32_t>(out, data) : with_columns<float>(out, data);
  if (std::any_of(scan_parameters.begin(), scan_parameters.end(),
                  [&](const char* key) { return known.count(key) > 0; }))
    std::for_each(scan_parameters.begin(), scan_parameters.end(), put);
  return std::string(out.bytes());
}

}  // namespace flo::detail::vertex_data
