#pragma once

// Finds the images that a mesh file names: an OBJ's or a glTF's materials, or a PLY's TextureFile.

#include <filesystem>
#include <map>
#include <sstream>
#include <string>
#include <string_view>

#include "colors.hpp"
#include "flo/io/detail/formats.hpp"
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

/// Empty if the file is barred.
inline std::filesystem::path linked(const files::Source& source, const std::filesystem::path& file,
                                    std::string_view name, files::Content content,
                                    std::vector<std::string>& warnings) {
  std::filesystem::path found = beside(file, name);
  return files::may_use(source, name, found, content, warnings) ? found : std::filesystem::path();
}

inline bool read_library(const files::Source& source, const std::filesystem::path& path, Library& library,
                         std::vector<std::string>& warnings) {
  const std::optional<std::string> bytes = files::contents_if_readable(path);
  if (!bytes) return false;
  Material unnamed;
  Material* material = &unnamed;
  for_each(files::as_utf8(*bytes), [&](std::string_view word, std::string_view rest) {
    if (word == "newmtl") material = &library[std::string(rest)];
    if (word == "map_Kd" && !rest.empty())
      material->image =
          linked(source, path, files::statements::without_options(rest), files::Content::image, warnings);
    if (picture::Triple c{}; word == "Kd" && std::istringstream(std::string(rest)) >> c[0] >> c[1] >> c[2])
      material->color = c;
  });
  return true;
}

/// As the user named it, unless the working folder has changed since.
inline std::filesystem::path whereabouts(const files::Source& source) {
  std::error_code absent;
  return equivalent(source.path, source.name, absent) ? std::filesystem::path(source.name) : source.path;
}

inline void read_libraries(const files::Source& source, std::string_view names, Library& library,
                           std::vector<std::string>& warnings) {
  const std::filesystem::path obj = whereabouts(source);
  bool is_missing = true;
  for (const std::string_view name : files::statements::library_names(obj, names)) {
    const std::filesystem::path path = linked(source, obj, name, files::Content::materials, warnings);
    if (path.empty() || read_library(source, path, library, warnings)) is_missing = false;
  }
  if (is_missing) warnings.push_back("the material file " + beside(obj, names).string() + " cannot be read");
}

inline Materials of_obj(const files::Source& source, std::vector<std::string>& warnings) {
  Library library;
  std::map<Index, std::string_view> name_from_face;
  Index faces = 0;
  for_each(source.bytes, [&](std::string_view word, std::string_view rest) {
    if (files::is_obj_face(word)) ++faces;
    if (word == "usemtl") name_from_face[faces] = rest;
    if (word == "mtllib") read_libraries(source, rest, library, warnings);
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

/// MeshLab gives each face the number of its image as "texnumber".
inline Materials of_ply(const files::Source& source, std::vector<std::string>& warnings) {
  const std::vector<std::string_view> images = files::statements::ply_texture_names(source.bytes);
  const std::optional<NamedArray> numbers =
      images.size() > 1 ? files::read_own_array(source, Element::face, "texnumber") : std::nullopt;
  if (images.size() > 1 && !numbers)
    warnings.emplace_back("only the first TextureFile is used, since the faces have no texnumber");
  Materials materials;
  materials.list.resize(numbers ? images.size() + 1 : 1);
  for (std::size_t k = 0; k < std::min(images.size(), materials.list.size()); ++k)
    materials.list[k].image = linked(source, whereabouts(source), images[k], files::Content::image, warnings);
  for (Index t = 0; numbers && t < source.polygons.triangle_count(); ++t) {
    const double number = numbers->values[std::size_t{1} * source.face_of(t) * numbers->columns];
    const std::size_t place = number >= 0 && number < static_cast<double>(images.size())
                                  ? static_cast<std::size_t>(number)
                                  : images.size();
    if (place != materials.changes.rbegin()->second) materials.changes[t] = place;
  }
  return materials;
}

}  // namespace statements

inline Materials materials_in_text(const files::Source& source, std::vector<std::string>& warnings) {
  if (files::is_in_format(source, "OBJ")) return statements::of_obj(source, warnings);
  return files::is_in_format(source, "PLY") ? statements::of_ply(source, warnings) : Materials{};
}

inline Materials materials_in_gltf(const files::Source& source, std::vector<std::string>& warnings) {
  Materials materials;
  for (const auto& [triangle, paint] : gltf::paints_of(source, warnings)) {
    materials.changes[triangle] = materials.list.size();
    materials.list.push_back({paint.color, paint.image, paint.image_bytes});
  }
  return materials;
}

inline Materials materials_of(const files::Source* source, std::vector<std::string>& warnings) {
  if (source == nullptr) return {};
  const bool is_gltf = files::is_in_format(*source, "glTF");
  std::vector<std::string> faults;
  Materials materials = (is_gltf ? materials_in_gltf : materials_in_text)(*source, faults);
  for (std::string& fault : files::with_name(source->name, faults)) warnings.push_back(std::move(fault));
  return materials;
}

}  // namespace flo::detail::drawing
