#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "container.hpp"
#include "flo/io/detail/links.hpp"
#include "uri.hpp"

namespace flo::detail::gltf {

/// A glTF's JSON and its buffers. A buffer that cannot be read fails only those who need it.
class Document {
 public:
  Json json;

  /// With one empty buffer.
  explicit Document(Json start) : json(std::move(start)), buffers_(1) {
    json["buffers"] = Json::array({Json::object()});
  }

  /// The source must outlive it. Buffers in other files come from its `linked_bytes`, or else from the disk,
  /// and are then added to `unread`, which must be that same source or null.
  explicit Document(const Source& source, Source* unread = nullptr) : chunks_(chunks_of(source.bytes)) {
    json = parse_json(chunks_.json);
    for (const Part& buffer : root()["buffers"].items()) {
      Data& data = buffers_.emplace_back();
      try {
        if (unread != nullptr) fetch(buffer, *unread);
        attach(buffer, source, data);
      } catch (const InputError& error) {
        data = {{}, std::nullopt, error.what()};
      }
    }
  }

  [[nodiscard]] Part root() const { return Part(json); }
  [[nodiscard]] const std::string& other_chunks() const { return chunks_.others; }
  [[nodiscard]] std::size_t buffer_count() const { return buffers_.size(); }
  [[nodiscard]] bool has_buffer(std::size_t index) const { return buffers_[index].failure.empty(); }

  [[nodiscard]] std::string_view buffer(std::size_t index) const {
    if (!has_buffer(index)) throw InputError(buffers_[index].failure);
    return buffers_[index].bytes();
  }

  /// Accessors may overlap, or have no bytes at all, so a small file could fill the memory. Each row of an
  /// honest one takes a byte at least.
  [[nodiscard]] std::size_t most_rows() const { return total_bytes() + 1'000'000; }

  /// Counts an accessor's rows, once, before they are read.
  void count_rows(const Part& accessor, const std::string& identity) const {
    if (counted_.count(identity) > 0) return;
    const std::size_t rows = counted_rows_ + accessor["count"].whole();
    if (rows > most_rows())
      accessor.fail(text("with it the accessors claim ", rows, " rows, but the buffers have only ",
                         total_bytes(), " bytes"));
    counted_rows_ = rows;
    counted_.insert(identity);
  }

  [[nodiscard]] std::size_t total_bytes() const {
    std::size_t total = 0;
    for (const Data& data : buffers_) total += data.bytes().size();
    return total;
  }

  [[nodiscard]] std::string_view bytes_of(const Part& view) const {
    const std::string_view whole = buffer(view["buffer"].index_in("buffers"));
    const std::size_t begin = view["byteOffset"].whole_or(0);
    const std::size_t size = view["byteLength"].whole();
    if (begin + size > whole.size())
      view.fail(text("it ends at byte ", begin + size, " of a buffer of ", whole.size()));
    return whole.substr(begin, size);
  }

  std::string& editable(std::size_t index) {
    Data& data = buffers_[index];
    return data.own ? *data.own : data.own.emplace(data.borrowed);
  }

  /// Returns where they start in the buffer.
  std::size_t append(std::size_t index, std::string_view bytes) {
    std::string& all = editable(index);
    all.resize(padded(all.size()));
    all += bytes;
    return all.size() - bytes.size();
  }

  /// Returns the index of the new buffer view.
  std::size_t add_view(std::string_view bytes, Json view = Json::object()) {
    std::size_t index = 0;
    while (!has_buffer(index)) ++index;
    view.update({{"buffer", index}, {"byteOffset", append(index, bytes)}, {"byteLength", bytes.size()}});
    return add("bufferViews", std::move(view));
  }

  /// Returns its index in the list.
  std::size_t add(const char* list, Json item) {
    const std::size_t index = root()[list].size();
    json[list].push_back(std::move(item));
    return index;
  }

  /// Unless that would lose something.
  void merge_buffers() {
    for (std::size_t i = 0; i < buffers_.size(); ++i) {
      const Json& buffer = json["buffers"][i];
      if (!has_buffer(i) || (i > 0 && (buffer.contains("extras") || buffer.contains("extensions")))) return;
    }
    std::vector<std::pair<std::size_t, std::size_t>> places;
    for (const Part& view : root()["bufferViews"].items())
      places.emplace_back(view["buffer"].index_in("buffers"), view["byteOffset"].whole_or(0));
    std::vector<std::size_t> starts(buffers_.size());
    for (std::size_t i = 1; i < buffers_.size(); ++i) starts[i] = append(0, buffer(i));
    for (std::size_t i = 0; i < places.size(); ++i) {
      const auto [index, offset] = places[i];
      if (index > 0) json["bufferViews"][i].update({{"buffer", 0}, {"byteOffset", starts[index] + offset}});
    }
    buffers_.resize(1);
    json["buffers"].get_ref<Json::array_t&>().resize(1);
  }

  /// Leaves one buffer, with only the bytes of the views.
  void repack() {
    std::vector<std::string> contents;
    for (const Part& view : root()["bufferViews"].items()) contents.emplace_back(bytes_of(view));
    buffers_.assign(1, {});
    json["buffers"] = Json::array({Json::object()});
    for (std::size_t i = 0; i < contents.size(); ++i)
      json["bufferViews"][i].update({{"buffer", 0}, {"byteOffset", append(0, contents[i])}});
  }

 private:
  struct Data {
    std::string_view borrowed;
    std::optional<std::string> own;
    std::string failure;

    [[nodiscard]] std::string_view bytes() const { return own ? *own : borrowed; }
  };

  static void fetch(const Part& buffer, Source& source) {
    const Part uri = buffer["uri"];
    if (!uri || source.linked_bytes.count(uri.string()) > 0) return;
    const std::optional<std::filesystem::path> file = allowed_file_of(uri, source, files::Content::numbers);
    if (!file) return;
    source.linked_files.push_back(*file);
    if (auto bytes = files::contents_if_readable(*file, buffer["byteLength"].whole()))
      source.linked_bytes.emplace(uri.string(), std::move(*bytes));
  }

  void attach(const Part& buffer, const Source& source, Data& data) const {
    const Part uri = buffer["uri"];
    if (!uri) {
      if (!chunks_.binary || buffers_.size() > 1)
        buffer.fail("it has no \"uri\", and no chunk of the file holds it");
      data.borrowed = *chunks_.binary;
    } else if (is_data_uri(uri)) {
      data.own = data_of(uri);
    } else if (const auto linked = source.linked_bytes.find(uri.string());
               linked != source.linked_bytes.end()) {
      data.borrowed = linked->second;
    } else if (const auto file = file_of(uri, source.path)) {
      buffer.fail("its file " + file->string() + " cannot be read");
    } else {
      buffer.fail(files::quote(uri.string()) + " is no local file; download it, and name the copy");
    }
    const std::size_t size = buffer["byteLength"].whole();
    if (data.bytes().size() < size)
      buffer.fail(text("it claims ", size, " bytes, but has ", data.bytes().size(), "; it is cut short"));
    data.borrowed = data.borrowed.substr(0, size);
    if (data.own) data.own->resize(size);
  }

  Chunks chunks_;
  std::vector<Data> buffers_;
  mutable std::set<std::string> counted_;
  mutable std::size_t counted_rows_ = 0;
};

}  // namespace flo::detail::gltf
