#include "number_files.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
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
#include "message.hpp"
#include "vertex_data/data_file.hpp"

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

std::vector<Line> lines_of(const std::filesystem::path& path) {
  const std::string contents = files::as_utf8(contents_of(path));
  std::string_view rest = files::without_byte_order_mark(contents);
  std::vector<Line> lines;
  for (std::size_t number = 1; !rest.empty(); ++number) {
    const std::size_t end = std::min(rest.find_first_of("\r\n"), rest.size());
    const std::string_view line = without_comment(rest.substr(0, end));
    if (line.find_first_not_of(" \t,;\"") != std::string_view::npos)
      lines.push_back({number, std::string(line)});
    rest.remove_prefix(std::min(rest.size(), end + (rest.substr(end, 2) == "\r\n" ? 2 : 1)));
  }
  return lines;
}

void for_each_word(const std::filesystem::path& path,
                   const std::function<void(std::string_view, std::size_t)>& visit) {
  for (const Line& line : lines_of(path)) {
    try {
      for (const std::string_view word : words_of(line.text)) visit(word, line.number);
    } catch (const InputError& error) {
      throw InputError(text(path.string(), ": line ", line.number, ": ", error.what()));
    }
  }
}

std::vector<double> read_values(const std::filesystem::path& path) {
  if (io::is_data_file(path)) return vertex_data::read_column(path);
  std::vector<double> values;
  std::size_t lines = 0;
  std::size_t last_line = 0;
  for_each_word(path, [&](std::string_view word, std::size_t line) {
    values.push_back(files::to_number(word).value_or(NAN));
    if (!std::isfinite(values.back())) {
      throw InputError(text("'", printable(word), "' is not a finite number; give plain numbers, as UTF-8 ",
                            "text, and start comments with #"));
    }
    if (std::exchange(last_line, line) != line) ++lines;
    if (lines > 1 && values.size() > lines) {
      throw InputError(
          "the values form a table; give one column or one row, with points and not commas "
          "for decimals");
    }
  });
  return values;
}

}  // namespace flo::detail
