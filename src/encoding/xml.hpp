#pragma once

// RapidXML is headers alone, so it adds nothing to a user's link line.

#include <algorithm>
#include <cstddef>
#include <deque>
#include <iterator>
#include <memory>
#include <rapidxml/rapidxml.hpp>
#include <rapidxml/rapidxml_print.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "flo/io/detail/statements.hpp"
#include "message.hpp"

namespace flo::detail::xml {

using Node = rapidxml::xml_node<>;

inline std::vector<Node*> children(const Node* parent, const char* name) {
  std::vector<Node*> all;
  for (Node* node = parent == nullptr ? nullptr : parent->first_node(name); node != nullptr;
       node = node->next_sibling(name))
    all.push_back(node);
  return all;
}

inline std::string_view attribute(const Node* node, const char* name) {
  const auto* found = node->first_attribute(name);
  return found == nullptr ? std::string_view()
                          : files::statements::trimmed({found->value(), found->value_size()});
}

/// Its text and its CDATA sections.
inline std::string text_of(const Node* node) {
  std::string whole;
  for (const Node* piece : children(node, nullptr)) {
    if (piece->type() == rapidxml::node_data || piece->type() == rapidxml::node_cdata)
      whole.append(piece->value(), piece->value_size());
  }
  return whole;
}

/// XML holds no control characters, and nothing but UTF-8. Other bytes are taken for Latin-1.
inline std::string as_xml_text(std::string_view bytes) {
  std::string clean;
  for (std::size_t at = 0; at < bytes.size();) {
    const auto lead = static_cast<unsigned char>(bytes[at]);
    const std::size_t size = lead < 0xc2 || lead > 0xf4 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    const std::string_view rest = bytes.substr(at + 1, size - 1);
    const bool is_whole = size > 1 && std::count_if(rest.begin(), rest.end(), [](char c) {
                                        return (c & 0xc0) == 0x80;
                                      }) == static_cast<int>(size) - 1;
    if (is_whole) {
      clean += bytes.substr(at, size);
    } else if (lead >= 0x80) {
      clean += {static_cast<char>(0xc0 | lead >> 6), static_cast<char>(lead & 0xbf)};
    } else {
      clean += lead >= ' ' || lead == '\n' || lead == '\t' ? bytes[at] : ' ';
    }
    at += is_whole ? size : 1;
  }
  return clean;
}

/// The parser calls itself for each level, so it must not meet a file of very many.
inline void check_nesting(std::string_view xml) {
  int depth = 0;
  for (std::size_t at = xml.find('<'); at < xml.size(); at = xml.find('<', at)) {
    const auto skip_to = [&](std::string_view end) { at = std::min(xml.find(end, at + 1), xml.size()); };
    if (xml.substr(at, 9) == "<![CDATA[") {
      skip_to("]]>");
    } else if (xml.substr(at, 4) == "<!--") {
      skip_to("-->");
    } else if (xml.substr(at, 2) == "<?") {
      skip_to("?>");
    } else if (xml.substr(at, 2) == "</" || xml.substr(at, 2) == "<!") {
      depth = std::max(0, depth - (xml[++at] == '/' ? 1 : 0));
    } else {
      for (; (at = xml.find_first_of("\"'>", at)) < xml.size() && xml[at] != '>'; ++at)
        skip_to(xml.substr(at, 1));
      if (at < xml.size() && xml[at - 1] != '/' && ++depth > 64)
        throw InputError("the XML's elements are nested more than 64 deep");
    }
  }
}

/// The parser makes a null character of "&#0;" and of what sticks to an instruction's name. Printed, that
/// would end the document there.
inline void refuse_nulls(const Node* parent) {
  const auto check = [](const rapidxml::xml_base<>* part) {
    if (std::string_view(part->value(), part->value_size()).find('\0') != std::string_view::npos)
      throw rapidxml::parse_error("unexpected character", part->value());
  };
  for (const Node* node : children(parent, nullptr)) {
    check(node);
    for (const auto* entry = node->first_attribute(); entry != nullptr; entry = entry->next_attribute())
      check(entry);
    refuse_nulls(node);
  }
}

class XmlDocument {
 public:
  /// Throws InputError. `root` is null unless there is an element of that name.
  XmlDocument(std::string_view bytes, const char* root_name) : text_(files::without_byte_order_mark(bytes)) {
    check_nesting(text_);
    try {
      xml_->parse<rapidxml::parse_full>(text_.data());
      refuse_nulls(xml_.get());
    } catch (const rapidxml::parse_error& error) {
      const std::string_view before = bytes.substr(0, error.where<char>() - text_.data());
      throw InputError(text("line ", 1 + std::count(before.begin(), before.end(), '\n'),
                            ": the XML is damaged or cut short: ", error.what()));
    }
    root_ = xml_->first_node(root_name);
  }

  [[nodiscard]] Node* root() const { return root_; }

  /// It belongs nowhere yet.
  Node* element(const char* name) { return xml_->allocate_node(rapidxml::node_element, name); }

  Node* add(Node* parent, const char* name, std::string_view content = {}) {
    Node* node = element(name);
    parent->append_node(node);
    set_text(node, content);
    return node;
  }

  void set_text(Node* node, std::string_view content) {
    node->remove_all_nodes();
    node->value(kept(content), content.size());
  }

  void set(Node* node, const char* name, std::string_view value) {
    while (auto* old = node->first_attribute(name)) node->remove_attribute(old);
    node->append_attribute(xml_->allocate_attribute(name, kept(value)));
  }

  [[nodiscard]] std::string printed() const {
    std::string out;
    rapidxml::print(std::back_inserter(out), *xml_, rapidxml::print_no_indenting);
    return out + '\n';
  }

 private:
  const char* kept(std::string_view content) { return strings_.emplace_back(content).c_str(); }

  /// The nodes point into these two.
  std::string text_;
  std::deque<std::string> strings_;
  std::unique_ptr<rapidxml::xml_document<>> xml_ = std::make_unique<rapidxml::xml_document<>>();
  Node* root_ = nullptr;
};

}  // namespace flo::detail::xml
