#pragma once

// The lines by which OBJ, MTL and PLY files name other files. Those names may hold spaces, # and backslashes.

#include <algorithm>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "flo/io/detail/encoding.hpp"

namespace flo::detail::files {
inline bool is_obj_face(std::string_view keyword) { return keyword == "f" || keyword == "fo"; }
}  // namespace flo::detail::files

namespace flo::detail::files::statements {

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
  text = without_closing_nuls(without_byte_order_mark(text));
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
    return word.front() == '-' || word == "on" || word == "off" || word.size() == 1 ||
           word.find_first_not_of("0123456789.") == word.npos;
  };
  if (rest.empty() || rest.front() != '-') return rest;
  for (std::string_view tail = rest; is_option(take_word(tail)) && !tail.empty();) rest = tail;
  return rest;
}

/// The rest of an mtllib line is one name with spaces in it, or several names.
inline std::vector<std::string_view> library_names(const std::filesystem::path& obj, std::string_view rest) {
  std::error_code unreadable;
  if (is_regular_file(beside(obj, rest), unreadable)) return {rest};
  std::vector<std::string_view> names;
  while (!rest.empty()) names.push_back(take_word(rest));
  return names;
}

inline std::vector<std::string_view> ply_texture_names(std::string_view bytes) {
  std::vector<std::string_view> names;
  for_each(bytes.substr(0, bytes.find("end_header")), [&](std::string_view word, std::string_view rest) {
    if (word == "comment" && take_word(rest) == "TextureFile") names.push_back(rest);
  });
  return names;
}

}  // namespace flo::detail::files::statements
