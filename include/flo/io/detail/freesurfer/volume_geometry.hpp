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

/// It is "1" where the positions are the scanner's, rather than centred on the image.
inline constexpr const char* real_ras_key = "UseRealRAS";

/// For each of GIFTI's matrices to other spaces: the two spaces, and then its 16 numbers.
inline std::string transform_key(int number) {
  return "CoordinateSystemTransformMatrix" + std::to_string(number);
}

inline std::string entry_of(const Metadata& metadata, const std::string& key) {
  const auto found = metadata.find(key);
  return found == metadata.end() ? std::string()
                                 : found->second.substr(0, found->second.find_first_of("\r\n"));
}

inline bool has_volume_geometry(const Metadata& metadata) {
  return std::all_of(geometry_lines.begin(), geometry_lines.end(), [&](const GeometryLine& line) {
    return std::all_of(line.keys.begin(), line.keys.end(),
                       [&](const char* key) { return to_number(entry_of(metadata, key)).has_value(); });
  });
}

/// From the bytes after the faces. A geometry that is not whole and valid is left out.
inline Metadata read_volume_geometry(std::string_view tail) {
  Metadata frame;
  if (tail.size() > 8 && starts_with(tail, real_ras_tag)) {
    if (tail[7] != 0) frame[real_ras_key] = "1";
    tail.remove_prefix(8);
  }
  if (!starts_with(tail, geometry_tag)) return frame;
  const auto next_value = [&] {
    const std::string_view line = tail.substr(0, tail.find('\n'));
    tail.remove_prefix(std::min(line.size() + 1, tail.size()));
    return statements::trimmed(line.substr(line.find('=') + 1));
  };
  if (!starts_with(next_value(), "1")) return frame;
  Metadata found = frame;
  found["VolGeomFname"] = next_value();
  for (const GeometryLine& line : geometry_lines) {
    std::string_view words = next_value();
    for (const char* key : line.keys) {
      if (!to_number(found[key] = statements::take_word(words))) return frame;
    }
  }
  return found;
}

inline std::string volume_geometry_bytes(const Metadata& metadata) {
  const bool is_real = entry_of(metadata, real_ras_key) == "1";
  std::string bytes = std::string(real_ras_tag) + std::string(3, '\0') + (is_real ? '\1' : '\0');
  if (!has_volume_geometry(metadata)) return is_real ? bytes : "";
  // Readers split this line at each =.
  std::string file = entry_of(metadata, "VolGeomFname");
  std::replace(file.begin(), file.end(), '=', '_');
  bytes += std::string(geometry_tag) +
           "valid = 1  # volume info valid\nfilename = " + (file.empty() ? "unknown" : file) + '\n';
  for (const GeometryLine& line : geometry_lines) {
    bytes += line.start;
    for (const char* key : line.keys) bytes += ' ' + entry_of(metadata, key);
    bytes += '\n';
  }
  return bytes;
}

}  // namespace flo::detail::files
