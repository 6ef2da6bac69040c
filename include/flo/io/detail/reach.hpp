#pragma once

// Which of the files that a model names may be read. A stranger's model must not reach the user's own files.

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "flo/io/detail/source.hpp"
#include "flo/io/detail/system.hpp"

namespace flo::detail::files {

/// Nothing for a device or a pipe, which might never end.
inline std::optional<std::string> contents_if_readable(const std::filesystem::path& path,
                                                       std::uintmax_t most = UINTMAX_MAX) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  const OpenFile file = error ? nullptr : open_file(path, "rb");
  if (!file) return std::nullopt;
  std::string bytes(std::min(size, most), '\0');
  if (std::fread(bytes.data(), 1, bytes.size(), file.get()) != bytes.size()) return std::nullopt;
  return bytes;
}

/// By its first 18 bytes.
inline bool is_image(std::string_view start) {
  using namespace std::string_view_literals;
  const auto has = [&](std::size_t at, std::string_view mark) {
    return start.size() > at && start.substr(at, mark.size()) == mark;
  };
  const auto has_one_of = [&](std::size_t at, std::string_view bytes) {
    return start.size() > at && bytes.find(start[at]) != std::string_view::npos;
  };
  for (const std::string_view mark : {"\x89PNG"sv, "\xff\xd8\xff"sv, "GIF87a"sv, "GIF89a"sv, "II*\0"sv,
                                      "MM\0*"sv, "II+\0"sv, "MM\0+"sv, "DDS |"sv, "\xabKTX "sv, "v/1\1"sv,
                                      "#?RADIANCE"sv, "#?RGBE"sv, "8BPS\0"sv, "\0\0\0\fjP "sv, "\1\xda"sv}) {
    if (has(0, mark)) return true;
  }
  const bool is_netpbm = has(0, "P") && has_one_of(1, "1234567Ff") && has_one_of(2, " \r\n");
  // TGA has no mark, but few values for its kind of palette, its kind of image and its bits to a pixel.
  const bool is_tga =
      has_one_of(1, "\0\1"sv) && has_one_of(2, "\1\2\3\t\n\v") && has_one_of(16, "\b\x0f\x10\x18 ");
  return is_netpbm || is_tga || (has(0, "BM") && has(16, "\0\0"sv)) || has(8, "WEBP") || has(4, "ftypavif") ||
         has(4, "ftypheic");
}

/// What a model says that a file holds.
enum class Content { image, materials, numbers };

inline bool is_material_library(const std::filesystem::path& file) {
  return file.extension() == ".mtl" || file.extension() == ".MTL" ||
         contents_if_readable(file, 1U << 16U).value_or("").find("newmtl ") != std::string::npos;
}

/// Why flo does not touch a file that the source names, or nothing. One that is merely absent is not barred.
inline std::optional<std::string> why_barred(const Source& source, const std::filesystem::path& file,
                                             Content content) {
  std::error_code error;
  const std::filesystem::path real = std::filesystem::weakly_canonical(file, error);
  const auto within = [&](const std::filesystem::path& folder) {
    const std::filesystem::path way = real.lexically_relative(folder);
    return way.empty() || *way.begin() == ".." ? std::nullopt : std::optional('/' + way.generic_string());
  };
  const bool is_allowed = std::any_of(source.allowed_folders.begin(), source.allowed_folders.end(), within);
  const std::optional<std::string> way = within(source.path.parent_path());
  if (!is_allowed && !way)
    return "lies outside the model's folder; if you trust the model, give --allow-folder or allowed_folders";
  if (!std::filesystem::is_regular_file(real, error)) return std::nullopt;
  const std::optional<std::string> start = contents_if_readable(real, 18);
  if (content == Content::image)
    return !start || is_image(*start) ? std::nullopt : std::optional("is no image");
  // Numbers can be anything, and a model may lie in a home folder, among keys and settings.
  if (!is_allowed && way->find("/.") != std::string::npos)
    return "is a hidden file; if you trust the model, give --allow-folder or allowed_folders";
  if (content == Content::materials && !is_material_library(real)) return "is no material file";
  return std::nullopt;
}

/// Whether the file may be used. If not, a warning quotes its `name`.
inline bool may_use(const Source& source, std::string_view name, const std::filesystem::path& file,
                    Content content, Warnings& warnings) {
  constexpr std::size_t most_warnings = 20;
  const std::optional<std::string> reason = why_barred(source, file, content);
  if (reason && warnings.size() < most_warnings)
    warnings.push_back("'" + std::string(name) + "' is neither read nor copied, since it " + *reason);
  return !reason;
}

}  // namespace flo::detail::files
