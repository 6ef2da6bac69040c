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

/// As UTF-8, without a byte order mark. The bytes may be gzipped.
std::string text_in(std::string bytes);

/// Calls visit(number, line) with each line that is more than a comment, and without its comment.
void for_each_line(std::string_view text, const std::function<void(std::size_t, std::string_view)>& visit);

struct Line {
  /// From 1.
  std::size_t number;
  std::string text;
};

/// Without their comments, and without those that are then blank.
std::vector<Line> lines_of(const std::filesystem::path& path);

std::vector<std::string_view> words_of(std::string_view line);

/// The word as a message may show it.
std::string printable(std::string_view word);

}  // namespace flo::detail
