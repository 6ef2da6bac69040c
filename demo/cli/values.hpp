#pragma once

// From the words of a command line to values.

#include <CLI/CLI.hpp>
#include <array>
#include <cmath>
#include <filesystem>
#include <limits>
#include <string>

#include "flo/text.hpp"

namespace flo::cli {

[[noreturn]] inline void refuse(const std::string& word, const std::string& expected) {
  throw CLI::ValidationError("'" + word + "' is not " + expected);
}

inline std::optional<int> parse_count(const std::string& word, int most) {
  const bool is_whole = word.find_first_not_of("0123456789") == std::string::npos;
  const double count = parse_number(word).value_or(-1);
  return is_whole && count >= 0 && count <= most ? std::optional(static_cast<int>(count)) : std::nullopt;
}

template <int Most>
int to_count(const std::string& word) {
  const std::optional<int> count = parse_count(word, Most);
  if (!count) refuse(word, "a whole number from 0 to " + std::to_string(Most));
  return *count;
}

inline double to_factor(const std::string& word) {
  const double factor = parse_number(word).value_or(NAN);
  if (!std::isfinite(factor)) refuse(word, "a number");
  return factor;
}

inline std::size_t to_bytes(const std::string& word) {
  const std::optional<std::size_t> bytes = parse_size(word);
  if (!bytes) refuse(word, "a size such as 800MB or 1.5GiB");
  return *bytes;
}

inline std::array<int, 2> to_picture_size(const std::string& word) {
  constexpr int most = std::numeric_limits<int>::max();
  const std::size_t cross = word.find('x');
  const std::optional<int> width = parse_count(word.substr(0, cross), most);
  const std::optional<int> height = parse_count(word.substr(cross + 1), most);
  if (cross == std::string::npos || !width || !height) refuse(word, "a size such as 1600x900");
  return {*width, *height};
}

inline std::filesystem::path to_path(const std::string& word) {
  if (word.empty()) refuse(word, "a path");
  return word;
}

/// An option whose value goes through `convert` into `target`.
template <class Target, class Convert>
CLI::Option* add_value(CLI::App& app, const std::string& name, const std::string& value_name, Target& target,
                       Convert convert, const std::string& help) {
  const auto store = [&target, name, convert](const std::string& word) {
    try {
      target = convert(word);
    } catch (const CLI::ValidationError& error) {
      throw CLI::ValidationError(name, error.what());
    }
  };
  return app.add_option_function<std::string>(name, store, help)->type_name(value_name);
}

}  // namespace flo::cli
