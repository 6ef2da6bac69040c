#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "layout.hpp"

namespace flo::detail::gltf {

inline constexpr int vertex_target = 34962;
inline constexpr int index_target = 34963;

inline bool names_accessors(const std::string& key) {
  return key == "attributes" || key == "targets" || key == "indices" || key == "input" || key == "output" ||
         key == "inverseBindMatrices";
}

/// As glTF requires of positions: exactly the least and greatest of the floats that are stored.
inline void set_bounds(Json& accessor, const Table& table) {
  std::vector<double> least(table.columns, NAN);
  std::vector<double> greatest = least;
  for (std::size_t i = 0; i < table.values.size(); ++i) {
    const double value = static_cast<float>(table.values[i]);
    if (!std::isfinite(value)) continue;
    least[i % table.columns] = std::fmin(least[i % table.columns], value);
    greatest[i % table.columns] = std::fmax(greatest[i % table.columns], value);
  }
  accessor.update({{"min", least}, {"max", greatest}});
}

/// Gives an accessor new floats, in a buffer view of their own.
inline void give_own_view(Document& document, Json& accessor, const Table& table) {
  files::Buffer bytes;
  for (const double value : table.values) bytes.binary(static_cast<float>(value));
  for (const char* key : {"byteOffset", "sparse", "normalized"}) accessor.erase(key);
  accessor.update({{"bufferView", document.add_view(bytes.bytes(), {{"target", vertex_target}})},
                   {"componentType", float32},
                   {"type", type_name(table.columns)},
                   {"count", table.rows()}});
}

/// Of a list of triangles.
inline std::size_t add_indices(Document& document, const std::vector<Index>& indices) {
  files::Buffer bytes;
  for (const Index index : indices) bytes.binary(index);
  return document.add("accessors",
                      {{"bufferView", document.add_view(bytes.bytes(), {{"target", index_target}})},
                       {"componentType", uint32},
                       {"type", "SCALAR"},
                       {"count", indices.size()}});
}

/// Changes attributes, and nothing else that may share their accessors or their bytes.
class Editor {
 public:
  explicit Editor(Document& document)
      : document_(document), is_entangled_(document.root()["accessors"].size(), true) {
    for (const char* list : {"meshes", "animations", "skins", "nodes"}) {
      if (document.json.contains(list)) count_uses(document.json[list], false);
    }
    find_overlaps();
  }

  /// In the old bytes where it can.
  void store(const std::vector<Primitive>& primitives, const std::string& attribute, const Table& table) {
    const Json old = attributes_of(primitives[0]).value(attribute, Json());
    const bool exists = old.is_number_unsigned() && old < is_entangled_.size() &&
                        document_.json["accessors"][old.get<std::size_t>()].is_object();
    std::size_t index = exists ? old.get<std::size_t>() : 0;
    for (const Primitive& primitive : primitives) {
      if (exists && attributes_of(primitive).value(attribute, Json()) == old) --uses_[index];
    }
    const bool is_own = exists && uses_[index] == 0;
    Json accessor = exists ? document_.json["accessors"][index] : Json::object();
    if (!is_own || !overwrite(index, table)) give_own_view(document_, accessor, table);
    if (attribute == "POSITION" || accessor.contains("min") || accessor.contains("max"))
      set_bounds(accessor, table);
    if (is_own) {
      document_.json["accessors"][index] = std::move(accessor);
    } else {
      index = document_.add("accessors", std::move(accessor));
    }
    for (const Primitive& primitive : primitives) attributes_of(primitive)[attribute] = index;
  }

  Json& attributes_of(const Primitive& primitive) {
    return document_.json["meshes"][primitive.mesh]["primitives"][primitive.index]["attributes"];
  }

 private:
  struct Claim {
    Rows rows;
    /// Or past the last, for bytes that are never written.
    std::size_t accessor;
  };

  /// A use too many only costs a copy.
  void count_uses(const Json& value, bool is_named) {
    if (is_named && value.is_number() && value >= 0 && value < is_entangled_.size())
      ++uses_[value.get<std::size_t>()];
    if (!value.is_structured()) return;
    for (const auto& entry : value.items())
      count_uses(entry.value(), is_named || names_accessors(entry.key()));
  }

  [[nodiscard]] std::vector<Claim> claims() const {
    std::vector<Claim> all;
    Warnings of_no_concern;
    const auto claim_view = [&](const Part& holder) {
      if (!holder["bufferView"]) return;
      const Part view = holder["bufferView"].follow("bufferViews");
      const std::size_t size = view["byteLength"].whole();
      all.push_back(
          {{view["buffer"].whole(), view["byteOffset"].whole_or(0), size, size, 1}, is_entangled_.size()});
    };
    for (std::size_t i = 0; i < is_entangled_.size(); ++i) {
      const Part accessor = document_.root()["accessors"].item(i);
      tolerating(of_no_concern, "", [&] {
        if (accessor["bufferView"]) all.push_back({rows_of(document_, accessor), i});
        for (const char* key : {"indices", "values"}) claim_view(accessor["sparse"][key]);
      });
    }
    tolerating(of_no_concern, "", [&] {
      for (const Part& image : document_.root()["images"].items()) claim_view(image);
    });
    return all;
  }

  /// `later` starts within `earlier`.
  static bool are_interleaved(const Rows& earlier, const Rows& later) {
    const std::size_t lane = (later.begin - earlier.begin) % earlier.stride;
    return earlier.stride == later.stride && lane >= earlier.width && lane + later.width <= earlier.stride;
  }

  void find_overlaps() {
    std::vector<Claim> all = claims();
    std::sort(all.begin(), all.end(), [](const Claim& a, const Claim& b) {
      return std::tie(a.rows.buffer, a.rows.begin) < std::tie(b.rows.buffer, b.rows.begin);
    });
    const auto mark = [&](const Claim& claim, bool is_entangled) {
      if (claim.accessor < is_entangled_.size()) is_entangled_[claim.accessor] = is_entangled;
    };
    for (const Claim& claim : all) mark(claim, false);
    for (auto one = all.begin(); one != all.end(); ++one) {
      for (auto other = one + 1; other != all.end() && other->rows.buffer == one->rows.buffer &&
                                 other->rows.begin < one->rows.end();
           ++other) {
        if (are_interleaved(one->rows, other->rows)) continue;
        mark(*one, true);
        mark(*other, true);
      }
    }
  }

  bool overwrite(std::size_t index, const Table& table) {
    const Part accessor = document_.root()["accessors"].item(index);
    const Json& fields = accessor.json();
    const auto has = [&](const char* key, const Json& value) { return fields.value(key, Json()) == value; };
    if (is_entangled_[index] || accessor["sparse"] || !has("componentType", float32) ||
        !has("type", type_name(table.columns)) || !has("count", table.rows()))
      return false;
    const Rows rows = rows_of(document_, accessor);
    char* start = document_.editable(rows.buffer).data() + rows.begin;
    for (std::size_t row = 0; row < rows.count; ++row) {
      for (std::size_t k = 0; k < table.columns; ++k)
        files::store(static_cast<float>(table.at(row, k)), start + row * rows.stride + k * sizeof(float));
    }
    return true;
  }

  Document& document_;
  /// For each accessor, whether it shares bytes with something else, or has none that are sound.
  std::vector<bool> is_entangled_;
  std::map<std::size_t, std::int64_t> uses_;
};

}  // namespace flo::detail::gltf
