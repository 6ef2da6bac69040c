#pragma once

// A .gltf is JSON. A .glb is a header and chunks: that JSON, the first buffer, and perhaps others.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "flo/io/detail/output.hpp"
#include "part.hpp"

namespace flo::detail::gltf {

inline constexpr std::size_t glb_header_bytes = 12;
inline constexpr std::size_t chunk_header_bytes = 8;
inline constexpr std::string_view binary_chunk("BIN\0", 4);

/// Goes by the content, since files are sometimes misnamed.
inline bool is_glb(std::string_view start) { return start.substr(0, 4) == "glTF"; }

inline std::size_t word_at(std::string_view bytes, std::size_t offset) {
  return files::load<std::uint32_t>(bytes.data() + offset);
}

inline void check_header(std::string_view start, std::size_t file_size) {
  if (!is_glb(start)) return;
  if (start.size() < glb_header_bytes + chunk_header_bytes)
    throw InputError("the file ends within its header; it is cut short");
  if (word_at(start, 4) != 2)
    throw InputError(
        text("the header says glTF ", word_at(start, 4), ", and flo reads glTF 2; convert the file"));
  if (word_at(start, 8) > file_size)
    throw InputError(text("the header claims ", word_at(start, 8), " bytes, but the file has ", file_size,
                          "; it is cut short"));
}

struct Chunks {
  std::string_view json;
  std::optional<std::string_view> binary = {};
  /// Of unknown types, with their headers.
  std::string others = {};
};

inline Chunks chunks_of(std::string_view bytes) {
  if (!is_glb(bytes)) return {bytes};
  check_header(bytes, bytes.size());
  bytes = bytes.substr(0, std::max(word_at(bytes, 8), glb_header_bytes + chunk_header_bytes));
  Chunks chunks;
  std::size_t at = glb_header_bytes;
  for (int number = 0; at + chunk_header_bytes <= bytes.size(); ++number) {
    const std::size_t size = word_at(bytes, at);
    const std::string_view type = bytes.substr(at + 4, 4);
    const std::string_view data = bytes.substr(at + chunk_header_bytes, size);
    if (data.size() < size)
      throw InputError(text("chunk ", number, " claims ", size, " bytes, but only ", data.size(),
                            " follow; the file is cut short"));
    if (number == 0 && type != "JSON")
      throw InputError("chunk 0 is " + files::quote(type) + ", but must be JSON");
    if (number == 0) {
      chunks.json = data;
    } else if (type == binary_chunk && !chunks.binary) {
      chunks.binary = data;
    } else {
      chunks.others += bytes.substr(at, chunk_header_bytes + size);
    }
    at += chunk_header_bytes + size;
  }
  return chunks;
}

/// Copying and writing JSON recurse, so its depth must be bounded.
inline void check_depth(const Json& value, int depth = 0) {
  constexpr int deepest = 200;
  if (depth > deepest) throw InputError(text("the JSON is nested more than ", deepest, " deep"));
  if (!value.is_structured()) return;
  for (const Json& inner : value) check_depth(inner, depth + 1);
}

inline Json parse_json(std::string_view source) {
  Json json;
  try {
    json = Json::parse(files::without_closing_nuls(source));
  } catch (const Json::exception& error) {
    // Without the library's tag, and without the last token, which may be a whole buffer.
    std::string_view cause = error.what();
    cause.remove_prefix(cause.find("] ") + 2);
    constexpr std::size_t longest = 200;
    throw InputError(text("the JSON is damaged or cut short: ",
                          cause.substr(0, std::min(cause.find("; last read"), longest))));
  }
  check_depth(json);
  if (!json.is_object() || !json.contains("asset"))
    throw InputError("the JSON has no \"asset\", so it is not glTF");
  return json;
}

inline std::size_t padded(std::size_t size) { return (size + 3) / 4 * 4; }

inline void write_glb(const files::Sink& sink, const Chunks& chunks) {
  const std::size_t size = glb_header_bytes + chunk_header_bytes + padded(chunks.json.size()) +
                           (chunks.binary ? chunk_header_bytes + padded(chunks.binary->size()) : 0) +
                           chunks.others.size();
  if (size > UINT32_MAX) throw InputError("a .glb holds at most 4 GiB; write .gltf or PLY");
  sink(
      files::Buffer().text("glTF").binary(std::uint32_t{2}).binary(static_cast<std::uint32_t>(size)).bytes());
  const auto write_chunk = [&](std::string_view type, std::string_view data, char filler) {
    sink(files::Buffer().binary(static_cast<std::uint32_t>(padded(data.size()))).text(type).bytes());
    sink(data);
    sink(std::string(padded(data.size()) - data.size(), filler));
  };
  write_chunk("JSON", chunks.json, ' ');
  if (chunks.binary) write_chunk(binary_chunk, *chunks.binary, '\0');
  sink(chunks.others);
}

}  // namespace flo::detail::gltf
