#include "stb.hpp"

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <limits>
#include <memory>
#include <new>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "file_job/number_files.hpp"
#include "flo/errors.hpp"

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

#ifdef __clang_analyzer__
// Only the implementation declares it.
unsigned char* stbi_zlib_compress(unsigned char* data, int size, int* packed_size, int quality);
#endif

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

bool inflate_into(std::string_view stream, std::string& room) {
  const auto size = static_cast<int>(room.size());
  return stbi_zlib_decode_noheader_buffer(room.data(), size, stream.data(),
                                          static_cast<int>(stream.size())) == size;
}

std::string zlib_stream(std::string_view bytes) {
  // It only reads them.
  auto* data = reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));
  int size = 0;
  const std::unique_ptr<unsigned char, void (*)(void*)> stream(
      stbi_zlib_compress(data, static_cast<int>(bytes.size()), &size, 5), std::free);
  if (!stream) throw std::bad_alloc();
  return {reinterpret_cast<const char*>(stream.get()), static_cast<std::size_t>(size)};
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
      "this build of flo has no image files, lettering or compression; install stb (libstb-dev) and build it "
      "again");
}

}  // namespace

Decoded<std::uint8_t> read_color_image(const std::filesystem::path& /*path*/, const std::string* /*bytes*/) {
  refuse();
}
Decoded<std::uint16_t> read_grey_image(const std::filesystem::path& /*path*/) { refuse(); }
std::string encode_png(const std::uint8_t* /*pixels*/, int /*width*/, int /*height*/, int /*channels*/) {
  refuse();
}
bool inflate_into(std::string_view /*stream*/, std::string& /*room*/) { refuse(); }
std::string zlib_stream(std::string_view /*bytes*/) { refuse(); }
Strokes strokes_of(std::string /*line*/) { refuse(); }

}  // namespace flo::detail::drawing

#endif
