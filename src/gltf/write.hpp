#pragma once

// A document as a file. The file holds all of its buffers itself, so that it is replaced in one step, and no
// .bin is ever written: the input, or another document, may need the old one.

#include <optional>
#include <string>
#include <vector>

#include "create.hpp"

namespace flo::detail::gltf {

/// Calls visit(number, URI, file) for each image or buffer that lies in another local file.
template <class Visit>
void for_each_linked(const Part& list, const std::filesystem::path& document, const Visit& visit) {
  Warnings of_no_concern;
  tolerating(of_no_concern, "", [&] {
    for (std::size_t i = 0; i < list.size(); ++i) {
      const Part uri = list.item(i)["uri"];
      if (const auto file = file_of(uri, document)) visit(i, uri.string(), *file);
    }
  });
}

inline std::vector<files::Link> image_links(const Source& source, Warnings& warnings) {
  const Json json = parse_json(chunks_of(source.bytes).json);
  std::vector<files::Link> links;
  for_each_linked(Part(json)["images"], source.path,
                  [&](std::size_t /*image*/, const std::string& uri, const std::filesystem::path& file) {
                    if (may_use(source, uri, file, files::Content::image, warnings) &&
                        file != without_escapes(uri) && uri.substr(0, 5) != "file:")
                      links.push_back({uri, file});
                  });
  return links;
}

inline void rename_images(Document& document, const files::Outgoing& outgoing) {
  for_each_linked(document.root()["images"], outgoing.source.path,
                  [&](std::size_t image, const std::string& uri, const std::filesystem::path& /*file*/) {
                    const auto changed = outgoing.new_names.find(uri);
                    if (changed != outgoing.new_names.end())
                      document.json["images"][image]["uri"] = with_escapes(changed->second);
                  });
}

/// A .glb that is made from a .gltf is expected to stand alone.
inline void embed_images(Document& document, const files::Outgoing& outgoing) {
  const Part images = document.root()["images"];
  for (std::size_t number = 0; number < images.size(); ++number) {
    const Part image = images.item(number);
    tolerating(outgoing.warnings, "the output only names it", [&] {
      const Part uri = image["uri"];
      if (!uri) return;
      const std::optional<std::filesystem::path> file =
          allowed_file_of(uri, outgoing.source, files::Content::image);
      const std::optional<std::string> bytes = file               ? files::contents_if_readable(*file)
                                               : is_data_uri(uri) ? std::optional(data_of(uri))
                                                                  : std::nullopt;
      const char* type = bytes ? media_type(*bytes) : nullptr;
      if (type == nullptr)
        image.fail(files::quote(uri.string()) +
                   (bytes ? " is no kind of image that glTF has" : " cannot be read"));
      Json& fields = document.json["images"][number];
      fields.erase("uri");
      fields.update({{"bufferView", document.add_view(*bytes)}, {"mimeType", type}});
    });
  }
}

inline void write_document(const files::Sink& sink, Document& document, bool is_binary, Warnings& warnings) {
  Chunks chunks{{}, std::nullopt, document.other_chunks()};
  for (std::size_t i = 0; i < document.buffer_count(); ++i) {
    if (!document.has_buffer(i)) continue;
    Json& buffer = document.json["buffers"][i];
    buffer["byteLength"] = document.buffer(i).size();
    if (is_binary && i == 0) {
      buffer.erase("uri");
      chunks.binary = document.buffer(i);
    } else {
      buffer["uri"] = data_uri(document.buffer(i));
    }
  }
  const std::string json = document.json.dump(is_binary ? -1 : 2);
  chunks.json = json;
  if (is_binary) return write_glb(sink, chunks);
  if (!chunks.others.empty())
    warnings.emplace_back("a .gltf cannot hold the input's further chunks; a .glb would keep them");
  sink(json);
  sink("\n");
}

inline void write(const files::Sink& sink, const files::Outgoing& outgoing, bool is_binary) {
  if (!outgoing.is_rewrite) {
    Document document = Creator(outgoing).create();
    return write_document(sink, document, is_binary, outgoing.warnings);
  }
  const Source& source = outgoing.source;
  const bool is_repacked = is_binary != is_glb(source.bytes);
  if (!is_repacked && outgoing.positions == source.positions && !outgoing.changes_appearance() &&
      outgoing.new_names.empty() && source.linked_bytes.empty())
    return sink(source.bytes);
  Document document(source);
  Rewriter(document, outgoing).apply();
  rename_images(document, outgoing);
  if (is_repacked && is_binary) {
    tolerating(outgoing.warnings, "the buffers stay apart", [&] { document.merge_buffers(); });
    tolerating(outgoing.warnings, "the images stay as they are", [&] { embed_images(document, outgoing); });
  }
  write_document(sink, document, is_binary, outgoing.warnings);
}

}  // namespace flo::detail::gltf
