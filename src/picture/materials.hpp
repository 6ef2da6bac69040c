#pragma once

// Finds the images that a mesh file names: an OBJ's materials, or a PLY's TextureFile.

#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <sstream>
#include <string>
#include <string_view>

#include "colors.hpp"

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

inline std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

/// Removes the first word from trimmed text.
inline std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of(" \t"));
  text = trimmed(text.substr(word.size()));
  return word;
}

/// Calls use(first word, rest) for each line.
template <class Use>
void for_each(std::string_view text, const Use& use) {
  if (text.substr(0, 3) == "\xEF\xBB\xBF") text.remove_prefix(3);
  while (!text.empty()) {
    const std::size_t length =
        std::find_if(text.begin(), text.end(), [](char c) { return c == '\n' || c == '\r'; }) - text.begin();
    std::string_view rest = trimmed(text.substr(0, length));
    const std::string_view word = take_word(rest);
    use(word, rest);
    text.remove_prefix(std::min(length + 1, text.size()));
  }
}

/// Files made elsewhere have backslashes, or the folders of another machine.
inline std::filesystem::path beside(const std::filesystem::path& file, std::string_view name) {
  if (name.size() > 2 && name.front() == '"' && name.back() == '"') name = name.substr(1, name.size() - 2);
  std::string portable(name);
  std::replace(portable.begin(), portable.end(), '\\', '/');
  const std::filesystem::path as_named = (file.parent_path() / portable).lexically_normal();
  const std::filesystem::path nearby = file.parent_path() / as_named.filename();
  std::error_code unreadable;
  return !exists(as_named, unreadable) && exists(nearby, unreadable) ? nearby : as_named;
}

/// Skips options such as "-s 1 1 1" and "-clamp on".
inline std::string_view without_options(std::string_view rest) {
  const auto is_option = [](std::string_view word) {
    return word.front() == '-' || word == "on" || word == "off" ||
           word.find_first_not_of("0123456789.") == word.npos;
  };
  if (rest.empty() || rest.front() != '-') return rest;
  for (std::string_view tail = rest; is_option(take_word(tail)) && !tail.empty();) rest = tail;
  return rest;
}

using Library = std::map<std::string, Material, std::less<>>;

inline bool read_library(const std::filesystem::path& path, Library& library) {
  std::error_code unreadable;
  std::ifstream file;
  if (is_regular_file(path, unreadable)) file.open(path, std::ios::binary);
  if (!file.is_open()) return false;
  Material unnamed;
  Material* material = &unnamed;
  for_each(std::string(std::istreambuf_iterator<char>(file), {}), [&](std::string_view word,
                                                                      std::string_view rest) {
    if (word == "newmtl") material = &library[std::string(rest)];
    if (word == "map_Kd" && !rest.empty()) material->image = beside(path, without_options(rest));
    if (picture::Triple c{}; word == "Kd" && std::istringstream(std::string(rest)) >> c[0] >> c[1] >> c[2])
      material->color = c;
  });
  return true;
}

/// The rest of an mtllib line is one name with spaces in it, or several names.
inline void read_libraries(const std::filesystem::path& obj, std::string_view names, Library& library,
                           std::vector<std::string>& warnings) {
  const std::filesystem::path whole = beside(obj, names);
  if (read_library(whole, library)) return;
  bool found = false;
  while (!names.empty()) found |= read_library(beside(obj, take_word(names)), library);
  if (!found) warnings.push_back(obj.string() + ": its material file " + whole.string() + " cannot be read");
}

inline Materials of_obj(const files::Source& source, std::vector<std::string>& warnings) {
  Library library;
  std::map<Index, std::string_view> name_from_face;
  Index faces = 0;
  for_each(source.bytes, [&](std::string_view word, std::string_view rest) {
    if (word == "f") ++faces;
    if (word == "usemtl") name_from_face[faces] = rest;
    if (word == "mtllib") read_libraries(source.name, rest, library, warnings);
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
  std::vector<std::filesystem::path> images;
  const std::string_view bytes = source.bytes;
  for_each(bytes.substr(0, bytes.find("end_header")), [&](std::string_view word, std::string_view rest) {
    if (word == "comment" && take_word(rest) == "TextureFile") images.push_back(beside(source.name, rest));
  });
  if (images.size() > 1) warnings.push_back(source.name + ": only its first TextureFile is shown");
  return images.empty() ? Materials{} : one_image(images.front());
}

}  // namespace statements

inline Materials materials_of(const Sitter& sitter, std::vector<std::string>& warnings) {
  const files::Source* source = sitter.origin.get();
  if (source != nullptr && source->format == "obj") return statements::of_obj(*source, warnings);
  if (source != nullptr && source->format == "ply") return statements::of_ply(*source, warnings);
  return {};
}

}  // namespace flo::detail::drawing
