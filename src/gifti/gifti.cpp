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
  files::Source source;
  std::error_code no_working_folder;
  source.path =
      weakly_canonical(absolute(path, no_working_folder).parent_path(), no_working_folder) / path.filename();
  return data_in(Document(bytes), {source}, vertex_count);
}

std::string data_bytes(const VertexData& data) { return bytes_with(data); }

constexpr files::Format surface_format() {
  files::Format format{"gii", "GIFTI", read_surface, write_surface};
  format.estimate_triangles = [](std::string_view /*start*/, double file_size) { return file_size / 13; };
  format.rounds_to_float = files::always_rounds;
  format.is_for_brains = true;
  return format;
}

}  // namespace flo::detail::gifti

#else

namespace flo::detail::gifti {

constexpr files::Format surface_format() { return {"gii", "GIFTI"}; }

VertexData read_data(const std::filesystem::path& /*path*/, std::string_view /*bytes*/,
                     Index /*vertex_count*/) {
  throw InputError(files::lack_of("GIFTI"));
}

std::string data_bytes(const VertexData& /*data*/) { throw InputError(files::lack_of("GIFTI")); }

}  // namespace flo::detail::gifti

#endif

constexpr flo::detail::files::Format flo::detail::files::gifti_format = gifti::surface_format();
