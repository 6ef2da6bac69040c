#pragma once

// Where a surface lies in the image that it was made from. FreeSurfer keeps that as text after the faces, and
// in GIFTI as metadata whose names start with VolGeom.

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "flo/io/detail/freesurfer/cursor.hpp"
#include "flo/io/detail/statements.hpp"

namespace flo::detail::files {

struct GeometryLine {
  std::string_view start;
  std::array<const char*, 3> keys;
};

inline constexpr std::array<GeometryLine, 6> geometry_lines{{
    {"volume =", {"VolGeomWidth", "VolGeomHeight", "VolGeomDepth"}},
    {"voxelsize =", {"VolGeomXsize", "VolGeomYsize", "VolGeomZsize"}},
    {"xras   =", {"VolGeomX_R", "VolGeomX_A", "VolGeomX_S"}},
    {"yras   =", {"VolGeomY_R", "VolGeomY_A", "VolGeomY_S"}},
    {"zras   =", {"VolGeomZ_R", "VolGeomZ_A", "VolGeomZ_S"}},
    {"cras   =", {"VolGeomC_R", "VolGeomC_A", "VolGeomC_S"}},
}};

inline constexpr std::string_view real_ras_tag{"\0\0\0\2", 4};
inline constexpr std::string_view geometry_tag{"\0\0\0\x14", 4};

/// From the bytes after the faces. It is empty unless they have a whole, valid geometry.
inline Metadata read_volume_geometry(std::string_view tail) {
  Metadata found;
  if (tail.size() > 8 && starts_with(tail, real_ras_tag)) {
    if (tail[7] != 0) found["UseRealRAS"] = "1";
    tail.remove_prefix(8);
  }
  if (!starts_with(tail, geometry_tag)) return {};
  const auto next_value = [&] {
    const std::string_view line = tail.substr(0, tail.find('\n'));
    tail.remove_prefix(std::min(line.size() + 1, tail.size()));
    return statements::trimmed(line.substr(line.find('=') + 1));
  };
  if (!starts_with(next_value(), "1")) return {};
  found["VolGeomFname"] = next_value();
  for (const GeometryLine& line : geometry_lines) {
    std::string_view words = next_value();
    for (const char* key : line.keys) {
      if (!to_number(found[key] = statements::take_word(words))) return {};
    }
  }
  return found;
}

inline std::string volume_geometry_bytes(const Metadata& metadata) {
  const auto value = [&](const char* key) {
    const auto found = metadata.find(key);
    return found == metadata.end() ? std::string()
                                   : found->second.substr(0, found->second.find_first_of("\r\n"));
  };
  std::string bytes =
      std::string(real_ras_tag) + std::string(3, '\0') + (value("UseRealRAS") == "1" ? '\1' : '\0');
  // Readers split this line at each =.
  std::string file = value("VolGeomFname");
  std::replace(file.begin(), file.end(), '=', '_');
  bytes += std::string(geometry_tag) +
           "valid = 1  # volume info valid\nfilename = " + (file.empty() ? "unknown" : file) + '\n';
  for (const GeometryLine& line : geometry_lines) {
    bytes += line.start;
    for (const char* key : line.keys) {
      if (!to_number(value(key))) return {};
      bytes += ' ' + value(key);
    }
    bytes += '\n';
  }
  return bytes;
}

}  // namespace flo::detail::files
