#pragma once

// The one table of formats.

#include <array>
#include <filesystem>
#include <string>
#include <string_view>

#include "flo/io/detail/obj/format.hpp"
#include "flo/io/detail/off/format.hpp"
#include "flo/io/detail/ply/format.hpp"
#include "flo/io/detail/stl/format.hpp"

namespace flo::detail::files {

inline const auto& formats() {
  static constexpr std::array table{obj_format(), off_format(), ply_format(), stl_format()};
  return table;
}

inline const Format* find_format(std::string_view extension) {
  for (const Format& format : formats()) {
    if (is_keyword(extension, format.extension)) return &format;
  }
  return nullptr;
}

inline const Format* find_format_of(const std::filesystem::path& path) {
  const std::string extension = path.extension().string();
  return extension.empty() ? nullptr : find_format(extension.substr(1));
}

/// Such as ".obj, .off or .ply".
inline std::string list_of_extensions() {
  std::string list;
  for (const Format& format : formats()) {
    list += list.empty() ? "." : &format == &formats().back() ? " or ." : ", .";
    list += format.extension;
  }
  return list;
}

inline const Format& format_of(const std::filesystem::path& path) {
  if (const Format* format = find_format_of(path)) return *format;
  throw InputError("the name does not tell the format; end it in " + list_of_extensions());
}

}  // namespace flo::detail::files
