#include "number_files.hpp"
#include "encoding/deflate.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <functional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "flo/io/detail/encoding.hpp"
#include "flo/io/detail/formats.hpp"
#include "flo/types/errors.hpp"

namespace flo::detail {
namespace {

/// A spreadsheet's error value looks like a comment, but stands where a number is missing.
std::string_view without_comment(std::string_view line) {
  const std::size_t hash = std::min(line.find('#'), line.size());
  for (const std::string_view error : {"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NAME?"}) {
    if (line.substr(hash, error.size()) == error) return line;
  }
  return line.substr(0, hash);
}

}  // namespace

std::string contents_of(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string contents;
  std::array<char, 1 << 16> block{};
  while (file.read(block.data(), block.size()).gcount() > 0) contents.append(block.data(), file.gcount());
  if (!file.eof()) throw InputError(path.string() + ": " + std::generic_category().message(errno));
  return contents;
}

std::string printable(std::string_view word) {
  std::string shown(word.substr(0, 40));
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return shown;
}

std::vector<std::string_view> words_of(std::string_view line) {
  constexpr std::string_view separators = " \t,;[]\"";
  std::vector<std::string_view> words;
  for (std::size_t start = line.find_first_not_of(separators); start != std::string_view::npos;) {
    const std::size_t end = line.find_first_of(separators, start);
    words.push_back(line.substr(start, end - start));
    start = line.find_first_not_of(separators, end);
  }
  return words;
}

std::string text_in(std::string bytes) {
  return std::string(files::without_byte_order_mark(
      files::as_utf8(files::is_gzip(bytes) ? gunzipped(bytes) : std::move(bytes))));
}

void for_each_line(std::string_view text, const std::function<void(std::size_t, std::string_view)>& visit) {
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    const std::string_view line = without_comment(text.substr(0, end));
    if (line.size() == end || line.find_first_not_of(" \t") != std::string_view::npos) visit(number, line);
    // Python's csv module doubles the return on Windows.
    const std::size_t line_break = text.substr(end, 3) == "\r\r\n" ? 3
                                   : text.substr(end, 2) == "\r\n" ? 2
                                                                   : 1;
    text.remove_prefix(std::min(text.size(), end + line_break));
  }
}

std::vector<Line> lines_of(const std::filesystem::path& path) {
  std::vector<Line> lines;
  for_each_line(files::naming_file(path, [&] { return text_in(contents_of(path)); }),
                [&](std::size_t number, std::string_view line) {
                  if (line.find_first_not_of(" \t,;\"") != std::string_view::npos)
                    lines.push_back({number, std::string(line)});
                });
  return lines;
}

}  // namespace flo::detail
