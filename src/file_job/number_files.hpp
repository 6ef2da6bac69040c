#pragma once

// Text files that list numbers.

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace flo::detail {

std::string contents_of(const std::filesystem::path& path);

struct Line {
  /// From 1.
  std::size_t number;
  std::string text;
};

/// Without their comments, and without those that are then blank.
std::vector<Line> lines_of(const std::filesystem::path& path);

std::vector<std::string_view> words_of(std::string_view line);

/// Calls visit(word, line) for each word outside comments. An InputError gains the file and the line.
void for_each_word(const std::filesystem::path& path,
                   const std::function<void(std::string_view, std::size_t)>& visit);

/// A brain's data, or one column or one row. A table is refused: with indices or decimal commas, its count
/// could fit by chance.
std::vector<double> read_values(const std::filesystem::path& path);

/// The word as a message may show it.
std::string printable(std::string_view word);

}  // namespace flo::detail
