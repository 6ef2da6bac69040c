#pragma once

#include <array>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "flo/io/detail/scanner.hpp"
#include "flo/io/detail/source.hpp"
#include "message.hpp"

namespace flo::detail::gltf {

using Json = nlohmann::json;
using files::Source;
using files::Warnings;

/// A value of the document that knows its place, such as meshes[0].primitives[2], and may be absent. Whatever
/// is asked of it is checked, and a failure is an InputError that names the place.
class Part {
 public:
  explicit Part(const Json& root) : root_(&root), value_(&root) {}

  explicit operator bool() const { return value_ != nullptr && !value_->is_null(); }
  /// It must be present.
  [[nodiscard]] const Json& json() const { return *value_; }
  [[nodiscard]] const std::string& place() const { return place_; }

  [[noreturn]] void fail(const std::string& cause) const { throw InputError(place_ + ": " + cause); }

  [[nodiscard]] Part operator[](const std::string& key) const {
    if (*this && !value_->is_object()) fail_expecting("an object");
    const bool is_there = *this && value_->contains(key);
    return {root_, is_there ? &value_->at(key) : nullptr, place_.empty() ? key : place_ + '.' + key};
  }

  /// Of an array; 0 if it is absent.
  [[nodiscard]] std::size_t size() const {
    if (*this && !value_->is_array()) fail_expecting("an array");
    return *this ? value_->size() : 0;
  }

  [[nodiscard]] Part item(std::size_t index) const {
    return {root_, index < size() ? &value_->at(index) : nullptr, place_ + '[' + std::to_string(index) + ']'};
  }

  [[nodiscard]] std::vector<Part> items() const {
    std::vector<Part> all;
    all.reserve(size());
    for (std::size_t i = 0; i < size(); ++i) all.push_back(item(i));
    return all;
  }

  /// Small enough that sums, and products with a stride, cannot overflow.
  [[nodiscard]] std::size_t whole() const {
    constexpr double largest = 0x1p48;
    const double value = *this && value_->is_number() ? value_->get<double>() : -1;
    if (value < 0 || value > largest || value != std::floor(value))
      fail_expecting("a whole number from 0 to 2^48");
    return static_cast<std::size_t>(value);
  }
  [[nodiscard]] std::size_t whole_or(std::size_t usual) const { return *this ? whole() : usual; }

  [[nodiscard]] double number_or(double usual) const {
    if (*this && !value_->is_number()) fail_expecting("a number");
    return *this ? value_->get<double>() : usual;
  }

  template <std::size_t Count>
  [[nodiscard]] std::array<double, Count> numbers_or(std::array<double, Count> usual) const {
    if (*this && size() != Count) fail_expecting(text(Count, " numbers"));
    for (std::size_t i = 0; *this && i < Count; ++i) usual[i] = item(i).number_or(usual[i]);
    return usual;
  }

  [[nodiscard]] const std::string& string() const {
    if (!*this || !value_->is_string()) fail_expecting("text");
    return value_->get_ref<const std::string&>();
  }

  [[nodiscard]] bool is_true() const { return *this && *value_ == true; }

  /// As an index into one of the document's lists.
  [[nodiscard]] std::size_t index_in(const char* list) const {
    const std::size_t count = Part(*root_)[list].size();
    if (whole() >= count)
      fail(text("index ", whole(), " is out of range: \"", list, "\" has ", count, ", numbered from 0"));
    return whole();
  }
  [[nodiscard]] Part follow(const char* list) const { return Part(*root_)[list].item(index_in(list)); }

 private:
  Part(const Json* root, const Json* value, std::string place)
      : root_(root), value_(value), place_(std::move(place)) {}

  [[noreturn]] void fail_expecting(const std::string& expected) const {
    fail("expected " + expected +
         (*this ? ", but found " + files::quote(value_->dump()) : ", but it is missing"));
  }

  const Json* root_;
  const Json* value_;
  std::string place_;
};

/// Does work on data that no job needs, so that a fault there costs only a warning.
template <class Work>
void tolerating(Warnings& warnings, const char* consequence, const Work& work) {
  constexpr std::size_t most_warnings = 20;
  try {
    work();
  } catch (const InputError& error) {
    const std::string warning = text(error.what(), "; ", consequence);
    if (warnings.size() < most_warnings &&
        std::find(warnings.begin(), warnings.end(), warning) == warnings.end())
      warnings.push_back(warning);
  }
}

}  // namespace flo::detail::gltf
