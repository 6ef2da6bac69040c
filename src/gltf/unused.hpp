#pragma once

// Removes the accessors and the bytes that nothing names any more.

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "editor.hpp"

namespace flo::detail::gltf {

/// Calls visit(number) for each whole number under a key that names(key) accepts.
template <class Names, class Visit>
void for_each_reference(Json& value, const Names& names, const Visit& visit, bool is_named = false) {
  if (is_named && value.is_number_unsigned()) visit(value);
  if (!value.is_structured()) return;
  for (auto& entry : value.items()) {
    if (entry.key() != "extras")
      for_each_reference(entry.value(), names, visit, is_named || names(entry.key()));
  }
}

/// `users` are the lists in which the items of `list` may be named.
template <class Names>
void keep_named(Json& json, const char* list, const std::vector<std::string>& users, const Names& names) {
  const Json old = std::exchange(json[list], Json::array());
  std::map<std::size_t, std::size_t> numbers;
  for (const std::string& user : users) {
    if (!json.contains(user)) continue;
    for_each_reference(json[user], names, [&](Json& reference) {
      if (reference >= old.size()) return;
      const auto [entry, is_new] = numbers.emplace(reference.get<std::size_t>(), numbers.size());
      if (is_new) json[list].push_back(old[entry->first]);
      reference = entry->second;
    });
  }
}

inline void drop_unused(Document& document) {
  keep_named(document.json, "accessors", {"meshes", "animations", "skins", "nodes"}, names_accessors);
  std::vector<std::string> lists;
  for (const auto& entry : document.json.items()) {
    if (entry.key() != "bufferViews") lists.push_back(entry.key());
  }
  keep_named(document.json, "bufferViews", lists, [](const std::string& key) { return key == "bufferView"; });
  document.repack();
}

}  // namespace flo::detail::gltf
