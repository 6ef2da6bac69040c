#include "gltf.hpp"

#include "flo/io/detail/formats.hpp"

#if __has_include(<nlohmann/json.hpp>)

#include "new_faces.hpp"
#include "read.hpp"
#include "write.hpp"

namespace flo::detail::gltf {
namespace {

void write_binary(const files::Sink& sink, const files::Outgoing& outgoing) {
  write(sink, outgoing, /*is_binary=*/true);
}
void write_text(const files::Sink& sink, const files::Outgoing& outgoing) {
  write(sink, outgoing, /*is_binary=*/false);
}

/// About 28 bytes for a triangle and half a vertex, and as much again for images.
double estimate_triangles(std::string_view /*start*/, double file_size) { return file_size / 56; }

/// A .glb takes in the images of a .gltf.
std::vector<files::Link> links_of_binary(const Source& source, Warnings& warnings) {
  return is_glb(source.bytes) ? image_links(source, warnings) : std::vector<files::Link>();
}

Coordinates stored_positions(const Source& source, const Coordinates& positions, bool is_rewrite) {
  if (!is_rewrite) return positions_as_created(positions);
  Document document(source);
  return Placed(layout_of(document), source, positions).in_scene;
}

Paint paint_of(const Document& document, const Part& primitive, const Source& source,
               std::map<std::string, Paint>& images) {
  const Part texture = base_color(primitive, "Texture");
  if (!texture || !texture["index"].follow("textures")["source"]) {
    const auto factor = base_color(primitive, "Factor").numbers_or<4>({1, 1, 1, 1});
    return {{to_srgb(factor[0]), to_srgb(factor[1]), to_srgb(factor[2])}};
  }
  const Part image = texture["index"].follow("textures")["source"].follow("images");
  Paint& paint = images[image.place()];
  if (!paint.image.empty()) return paint;
  const Part uri = image["uri"];
  const std::optional<std::filesystem::path> file = allowed_file_of(uri, source, files::Content::image);
  if (!file) {
    if (uri && !is_data_uri(uri)) image.fail(files::quote(uri.string()) + " is no local file");
    paint.image_bytes = std::make_shared<const std::string>(
        uri ? data_of(uri) : document.bytes_of(image["bufferView"].follow("bufferViews")));
  }
  paint.image = file.value_or(source.name + ": " + image.place());
  return paint;
}

/// Of a .glb, only as far as the end of its JSON.
Json json_in_file(const std::filesystem::path& path) {
  constexpr std::size_t headers = glb_header_bytes + chunk_header_bytes;
  const std::string start = files::contents_if_readable(path, headers).value_or("");
  if (!is_glb(start) || start.size() < headers)
    return parse_json(files::as_utf8(files::contents_if_readable(path).value_or("")));
  return parse_json(files::contents_if_readable(path, headers + word_at(start, glb_header_bytes))
                        .value_or(start)
                        .substr(headers));
}

}  // namespace

std::map<Index, Paint> paints_of(const Source& source, Warnings& warnings) {
  Document document(source);
  const Layout layout = layout_of(document);
  std::map<Index, Paint> paints;
  std::map<std::string, Paint> images;
  for (const VertexSet& set : layout.sets) {
    for (const Primitive& primitive : set.primitives) {
      if (primitive.begin == primitive.end) continue;
      Paint& paint = paints[primitive.begin / 3];
      tolerating(warnings, "it is shown as white",
                 [&] { paint = paint_of(document, primitive.in(document), source, images); });
    }
  }
  return paints;
}

std::vector<Index> primitives_of_triangles(const Source& source) {
  Document document(source);
  std::vector<Index> firsts(source.polygons.triangle_count());
  for (const VertexSet& set : layout_of(document).sets) {
    for (const Primitive& primitive : set.primitives)
      std::fill(firsts.begin() + primitive.begin / 3, firsts.begin() + primitive.end / 3,
                primitive.begin / 3);
  }
  return firsts;
}

NamedArray seam_keys(const Source& source) {
  Document document(source);
  const Layout layout = layout_of(document);
  return seam_keys(document, layout, source);
}

std::string with_new_mesh(const Source& source, const Source& mesh, const NewMesh& made, Warnings& warnings) {
  Document document(source);
  FaceReplacer(document, source, mesh, made, warnings).replace();
  drop_unused(document);
  std::string bytes;
  write_document([&](std::string_view more) { bytes += more; }, document, is_glb(source.bytes), warnings);
  return bytes;
}

std::vector<std::filesystem::path> linked_files(const std::filesystem::path& path) {
  std::vector<std::filesystem::path> all;
  const files::Format* format = files::find_format_of(path);
  if (format == nullptr || format->read != read) return all;
  Warnings given_on_reading;
  tolerating(given_on_reading, "", [&] {
    const Json json = json_in_file(path);
    for (const char* list : {"buffers", "images"}) {
      for_each_linked(Part(json)[list], path,
                      [&](std::size_t /*number*/, const std::string& /*uri*/,
                          const std::filesystem::path& file) { all.push_back(file); });
    }
  });
  return all;
}

constexpr files::Format format_for(bool is_binary) {
  files::Format format{is_binary ? "glb" : "gltf", "glTF",      read, is_binary ? write_binary : write_text,
                       estimate_triangles,         check_header};
  format.links = is_binary ? links_of_binary : image_links;
  format.stored_positions = stored_positions;
  return format;
}

}  // namespace flo::detail::gltf

#else

namespace flo::detail::gltf {

std::map<Index, Paint> paints_of(const files::Source& /*source*/, files::Warnings& /*warnings*/) {
  return {};
}
std::vector<Index> primitives_of_triangles(const files::Source& /*source*/) { return {}; }
NamedArray seam_keys(const files::Source& /*source*/) { return {}; }
std::string with_new_mesh(const files::Source& /*source*/, const files::Source& /*mesh*/,
                          const NewMesh& /*made*/, files::Warnings& /*warnings*/) {
  return {};
}
std::vector<std::filesystem::path> linked_files(const std::filesystem::path& /*path*/) { return {}; }

constexpr files::Format format_for(bool is_binary) { return {is_binary ? "glb" : "gltf", "glTF"}; }

}  // namespace flo::detail::gltf

#endif

constexpr flo::detail::files::Format flo::detail::files::glb_format = gltf::format_for(true);
constexpr flo::detail::files::Format flo::detail::files::gltf_format = gltf::format_for(false);
