#include <filesystem>
#include <string>
#include <string_view>

#include "gifti.hpp"

#include "encoding/deflate.hpp"
#include "flo/io/detail/formats.hpp"

#if __has_include(<rapidxml/rapidxml.hpp>)
#include "data.hpp"
#include "surface.hpp"

namespace flo::detail::gifti {

VertexData read_data(const std::filesystem::path& path, std::string_view bytes, Index vertex_count) {
  files::LinkedBytes known;
  return data_in(Document(bytes), {path, known}, vertex_count);
}

std::string data_bytes(const VertexData& data) { return bytes_with(data); }

namespace {

void fill_in(files::Format& format) {
  format.read = read_surface;
  format.write = write_surface;
  format.estimate_triangles = [](std::string_view /*start*/, double file_size) { return file_size / 13; };
  format.rounds_to_float = files::always_rounds;
  format.is_for_brains = true;
}

}  // namespace
}  // namespace flo::detail::gifti

#else

namespace flo::detail::gifti {
namespace {

void fill_in(files::Format& /*format*/) {}

}  // namespace

VertexData read_data(const std::filesystem::path& /*path*/, std::string_view /*bytes*/,
                     Index /*vertex_count*/) {
  throw InputError(files::lack_of("GIFTI"));
}

std::string data_bytes(const VertexData& /*data*/) { throw InputError(files::lack_of("GIFTI")); }

}  // namespace flo::detail::gifti

#endif

bool flo::detail::files::add_brain_formats() {
  gzip() = {gunzipped, gzipped};
  for (Format& format : format_table()) {
    if (format.name == "GIFTI") gifti::fill_in(format);
  }
  return true;
}
