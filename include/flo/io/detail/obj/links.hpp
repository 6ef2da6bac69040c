#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "flo/io/detail/links.hpp"

namespace flo::detail::files {

/// Calls visit(rest of the line) for each mtllib statement, without a look at every line.
template <class Visit>
void for_each_mtllib(std::string_view bytes, const Visit& visit) {
  for (std::size_t at = bytes.find("mtllib"); at != std::string_view::npos; at = bytes.find("mtllib", at)) {
    const std::size_t begin = bytes.find_last_of("\r\n", at) + 1;
    at = bytes.find_first_of("\r\n", at);
    statements::for_each(bytes.substr(begin, at - begin), [&](std::string_view word, std::string_view rest) {
      if (word == "mtllib") visit(rest);
    });
  }
}

inline std::vector<std::filesystem::path> images_of_library(const Source& source,
                                                            const std::filesystem::path& library,
                                                            Warnings& warnings) {
  std::vector<Link> images;
  statements::for_each(
      as_utf8(contents_if_readable(library).value_or("")), [&](std::string_view word, std::string_view rest) {
        bool names_image = is_keyword(word.substr(0, 4), "map_");
        for (const char* keyword : {"bump", "decal", "disp", "norm", "refl"})
          names_image |= is_keyword(word, keyword);
        if (names_image)
          add_link(images, source, library, statements::without_options(rest), Content::image, warnings);
      });
  std::vector<std::filesystem::path> paths;
  paths.reserve(images.size());
  for (const Link& image : images) paths.push_back(image.file);
  return paths;
}

inline std::vector<Link> obj_links(const Source& source, Warnings& warnings) {
  std::vector<Link> links;
  for_each_mtllib(source.bytes, [&](std::string_view rest) {
    for (const std::string_view name : statements::library_names(source.path, rest))
      add_link(links, source, source.path, name, Content::materials, warnings);
  });
  for (Link& link : links) link.further = images_of_library(source, link.file, warnings);
  return links;
}

/// A new name may have spaces in it, so each gets a statement of its own.
inline std::string with_new_libraries(std::string_view bytes, const Source& source,
                                      const NewNames& new_names) {
  Buffer out;
  Splicer splicer(bytes.data(), out);
  for_each_mtllib(bytes, [&](std::string_view rest) {
    const std::vector<std::string_view> names = statements::library_names(source.path, rest);
    splicer.replace(rest);
    for (const std::string_view& name : names) {
      if (&name != names.data()) out.text(line_break_of(bytes)).text("mtllib ");
      const auto changed = new_names.find(name);
      out.text(changed == new_names.end() ? name : changed->second);
    }
  });
  splicer.copy_up_to(bytes.data() + bytes.size());
  return std::string(out.bytes());
}

}  // namespace flo::detail::files
