#include "stb.hpp"

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <memory>
#include <new>
#include <string>
#include <system_error>
#include <vector>

#include "file_job/number_files.hpp"
#include "flo/types/errors.hpp"

#if __has_include(<stb/stb_image.h>)

// Static, so that a program may have its own copy.
#ifndef __clang_analyzer__
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STB_IMAGE_WRITE_STATIC
#endif
#define STBI_NO_STDIO
#define STBI_WRITE_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_ONLY_PNG
#define STBI_ONLY_JPEG
#define STBI_ONLY_BMP
#define STBI_ONLY_TGA
#include <stb/stb_easy_font.h>
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

namespace flo::detail::drawing {
namespace {

std::string image_file(const std::filesystem::path& path) {
  std::error_code error;
  const std::uintmax_t size = file_size(path, error);
  if (error) throw InputError(path.string() + ": the image cannot be read: " + error.message());
  if (size > std::numeric_limits<int>::max()) throw InputError(path.string() + ": the image is over 2 GB");
  return contents_of(path);
}

template <class Sample, class Load>
Decoded<Sample> read_image(const std::filesystem::path& path, const std::string& file, int channels,
                           Load load) {
  const auto* bytes = reinterpret_cast<const stbi_uc*>(file.data());
  Decoded<Sample> image;
  const std::unique_ptr<Sample, void (*)(void*)> samples(
      load(bytes, static_cast<int>(file.size()), &image.width, &image.height, nullptr, channels),
      stbi_image_free);
  if (!samples || image.width == 0 || image.height == 0)
    throw InputError(path.string() + ": the image is damaged, or is not PNG, JPEG, BMP or TGA");
  image.had_16_bits = stbi_is_16_bit_from_memory(bytes, static_cast<int>(file.size())) != 0;
  image.samples.assign(samples.get(), samples.get() + std::size_t{1} * image.width * image.height * channels);
  return image;
}

}  // namespace

Decoded<std::uint8_t> read_color_image(const std::filesystem::path& path, const std::string* bytes) {
  return read_image<std::uint8_t>(path, bytes != nullptr ? *bytes : image_file(path), STBI_rgb,
                                  stbi_load_from_memory);
}

Decoded<std::uint16_t> read_grey_image(const std::filesystem::path& path) {
  return read_image<std::uint16_t>(path, image_file(path), STBI_grey_alpha, stbi_load_16_from_memory);
}

std::string encode_png(const std::uint8_t* pixels, int width, int height, int channels) {
  std::string png;
  const auto append = [](void* target, void* data, int size) {
    static_cast<std::string*>(target)->append(static_cast<const char*>(data), size);
  };
  if (stbi_write_png_to_func(append, &png, width, height, channels, pixels, 0) == 0) throw std::bad_alloc();
  return png;
}

Strokes strokes_of(std::string line) {
  struct Corner {
    float x, y, z, color;
  };
  constexpr std::size_t most_strokes = 32;
  std::vector<Corner> corners(4 * most_strokes * line.size());
  const int count = stb_easy_font_print(0, 0, line.data(), nullptr, corners.data(),
                                        static_cast<int>(corners.size() * sizeof(Corner)));
  Strokes strokes{stb_easy_font_width(line.data()), {}};
  for (int stroke = 0; stroke < count; ++stroke) {
    const Corner& from = corners[4 * stroke];
    const Corner& to = corners[4 * stroke + 2];
    strokes.boxes.push_back(
        {static_cast<int>(from.x), static_cast<int>(from.y), static_cast<int>(to.x), static_cast<int>(to.y)});
  }
  return strokes;
}

}  // namespace flo::detail::drawing

#else

namespace flo::detail::drawing {
namespace {

[[noreturn]] void refuse() {
  throw InputError(
      "this build of flo has no image files or lettering; install stb (libstb-dev) and build it again");
}

}  // namespace

Decoded<std::uint8_t> read_color_image(const std::filesystem::path& /*path*/, const std::string* /*bytes*/) {
  refuse();
}
Decoded<std::uint16_t> read_grey_image(const std::filesystem::path& /*path*/) { refuse(); }
std::string encode_png(const std::uint8_t* /*pixels*/, int /*width*/, int /*height*/, int /*channels*/) {
  refuse();
}
Strokes strokes_of(std::string /*line*/) { refuse(); }

}  // namespace flo::detail::drawing

#endif
