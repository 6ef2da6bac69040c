#pragma once

// A GIFTI file as XML.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "encoding/xml.hpp"
#include "flo/types/vertex_data.hpp"

namespace flo::detail::gifti {

using xml::as_xml_text;
using xml::attribute;
using xml::children;
using xml::Node;
using xml::text_of;
using xml::XmlDocument;

inline Metadata metadata_of(const Node* owner) {
  Metadata metadata;
  for (const Node* entry : children(owner->first_node("MetaData"), "MD"))
    metadata[text_of(entry->first_node("Name"))] = text_of(entry->first_node("Value"));
  metadata.erase("");
  return metadata;
}

class Document : public XmlDocument {
 public:
  /// Throws InputError.
  explicit Document(std::string_view bytes) : XmlDocument(bytes, "GIFTI") {
    if (root() == nullptr) throw InputError("the file is no GIFTI: it has no element of that name");
  }

  /// What is wrong with the file's count of its arrays, or nothing.
  [[nodiscard]] std::optional<std::string> miscount() const {
    const std::optional<double> claimed = files::to_number(attribute(root(), "NumberOfDataArrays"));
    if (!claimed || *claimed == static_cast<double>(arrays().size())) return std::nullopt;
    return text("the file claims ", *claimed, " arrays, but has ", arrays().size());
  }

  /// With no arrays yet.
  static std::string_view blank() {
    return R"(<?xml version="1.0" encoding="UTF-8"?><GIFTI Version="1.0"><MetaData/><LabelTable/></GIFTI>)";
  }

  [[nodiscard]] std::vector<Node*> arrays() const { return children(root(), "DataArray"); }

  /// Adds the entry, or replaces its value.
  void set_metadata(Node* owner, const std::string& name, const std::string& value) {
    Node* list = owner->first_node("MetaData");
    if (list == nullptr) owner->prepend_node(list = element("MetaData"));
    for (Node* entry : children(list, "MD")) {
      if (text_of(entry->first_node("Name")) == name) list->remove_node(entry);
    }
    add_metadata(list, name, value);
  }

  /// For a list that lacks the name.
  void add_metadata(Node* list, const std::string& name, const std::string& value) {
    Node* entry = add(list, "MD");
    add(entry, "Name", as_xml_text(name));
    add(entry, "Value", as_xml_text(value));
  }

  [[nodiscard]] std::string bytes() {
    set(root(), "NumberOfDataArrays", std::to_string(arrays().size()));
    return printed();
  }
};

}  // namespace flo::detail::gifti
