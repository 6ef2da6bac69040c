#pragma once

// Finds the images that a mesh file names: an OBJ's or a glTF's materials, or a PLY's TextureFile.

#include <filesystem>
#include <map>
#include <sstream>
#include <string>
#include <string_view>

#include "colors.hpp"
#include "flo/io/detail/format.hpp"
#include "gltf/gltf.hpp"

namespace flo::detail::drawing {

using picture::Material;
using picture::Materials;

inline bool has_image(const Materials& materials) {
  return std::any_of(materials.list.begin(), materials.list.end(),
                     [](const Material& one) { return !one.image.empty(); });
}

inline Materials one_image(const std::filesystem::path& image) {
  Materials materials;
  materials.list[0].image = image;
  return materials;
}

namespace statements {

using files::statements::beside;
using files::statements::for_each;

using Library = std::map<std::string, Material, std::less<>>;

inline bool read_library(const std::filesystem::path& path, Library& library) {
  const std::optional<std::string> bytes = files::contents_if_readable(path);
  if (!bytes) return false;
  Material unnamed;
  Material* material = &unnamed;
  for_each(files::as_utf8(*bytes), [&](std::string_view word, std::string_view rest) {
    if (word == "newmtl") material = &library[std::string(rest)];
    if (word == "map_Kd" && !rest.empty())
      material->image = beside(path, files::statements::without_options(rest));
    if (picture::Triple c{}; word == "Kd" && std::istringstream(std::string(rest)) >> c[0] >> c[1] >> c[2])
      material->color = c;
  });
  return true;
}

inline void read_libraries(const std::filesystem::path& obj, std::string_view names, Library& library,
                           std::vector<std::string>& warnings) {
  bool found = false;
  for (const std::string_view name : files::statements::library_names(obj, names))
    found |= read_library(beside(obj, name), library);
  if (!found)
    warnings.push_back(obj.string() + ": its material file " + beside(obj, names).string() +
                       " cannot be read");
}

/// As the user named it, unless the working folder has changed since.
inline std::filesystem::path whereabouts(const files::Source& source) {
  std::error_code absent;
  return equivalent(source.path, source.name, absent) ? std::filesystem::path(source.name) : source.path;
}

inline Materials of_obj(const files::Source& source, std::vector<std::string>& warnings) {
  Library library;
  std::map<Index, std::string_view> name_from_face;
  Index faces = 0;
  for_each(source.bytes, [&](std::string_view word, std::string_view rest) {
    if (files::is_obj_face(word)) ++faces;
    if (word == "usemtl") name_from_face[faces] = rest;
    if (word == "mtllib") read_libraries(whereabouts(source), rest, library, warnings);
  });
  if (name_from_face.empty() && library.size() == 1) return {{library.begin()->second}};

  Materials materials;
  std::map<std::string_view, std::size_t> places;
  auto next = name_from_face.begin();
  for (Index t = 0; t < source.polygons.triangle_count() && next != name_from_face.end(); ++t) {
    if (source.face_of(t) < next->first) continue;
    const auto [place, is_new] = places.emplace(next->second, materials.list.size());
    if (is_new) materials.list.push_back(library[std::string(next->second)]);
    materials.changes[t] = place->second;
    ++next;
  }
  return materials;
}

inline Materials of_ply(const files::Source& source, std::vector<std::string>& warnings) {
  const std::vector<std::string_view> images = files::statements::ply_texture_names(source.bytes);
  if (images.size() > 1) warnings.push_back(source.name + ": only its first TextureFile is shown");
  return images.empty() ? Materials{} : one_image(beside(whereabouts(source), images.front()));
}

}  // namespace statements

inline Materials materials_in_text(const files::Source& source, std::vector<std::string>& warnings) {
  if (files::is_in_format(source, "OBJ")) return statements::of_obj(source, warnings);
  return files::is_in_format(source, "PLY") ? statements::of_ply(source, warnings) : Materials{};
}

inline Materials materials_in_gltf(const files::Source& source, std::vector<std::string>& warnings) {
  Materials materials;
  std::vector<std::string> faults;
  for (const auto& [triangle, paint] : gltf::paints_of(source, faults)) {
    materials.changes[triangle] = materials.list.size();
    materials.list.push_back({paint.color, paint.image, paint.image_bytes});
  }
  for (std::string& fault : files::with_name(source.name, faults)) warnings.push_back(std::move(fault));
  return materials;
}

inline Materials materials_of(const Sitter& sitter, std::vector<std::string>& warnings) {
  const files::Source* source = sitter.origin.get();
  if (source == nullptr) return {};
  const bool is_gltf = files::is_in_format(*source, "glTF");
  return (is_gltf ? materials_in_gltf : materials_in_text)(*source, warnings);
}

}  // namespace flo::detail::drawing
