#pragma once

// Text files that list numbers.

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace flo::detail {

std::string contents_of(const std::filesystem::path& path);

/// Calls visit(word, line) for each word outside comments. An InputError gains the file and the line.
void for_each_word(const std::filesystem::path& path,
                   const std::function<void(std::string_view, std::size_t)>& visit);

/// The word as a message may show it.
std::string printable(std::string_view word);

}  // namespace flo::detail
