#pragma once

// How a text table separates its cells and writes its decimals.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "flo/io/detail/freesurfer/names.hpp"
#include "flo/io/detail/scanner.hpp"

namespace flo::detail::tables {

using Cells = std::vector<std::string_view>;

/// What the lines of numbers are made of, outside quotes.
struct Marks {
  bool point = false;
  bool bracket = false;
  bool semicolon = false;
  bool tab = false;
  /// Between two words that nothing else separates.
  bool space = false;
  /// One that does not lie between digits.
  bool separating_comma = false;
  /// As in 2,05 and -0,5, or in a column where whole numbers have none.
  bool decimal_comma = false;
  std::size_t most_commas = 0;

  void add(std::string_view line) {
    const auto at = [&](std::size_t place) { return place < line.size() ? line[place] : ' '; };
    const auto is_word = [](char c) { return std::string_view(" \t,;").find(c) == std::string_view::npos; };
    point = point || line.find('.') != std::string_view::npos;
    bool is_quoted = false;
    char last = ',';
    std::size_t commas = 0;
    for (std::size_t k = 0; k < line.size(); last = line[k] == ' ' ? last : line[k], ++k) {
      const char c = line[k];
      space = space || (!is_quoted && is_word(c) && at(k - 1) == ' ' && is_word(last));
      is_quoted = is_quoted != (c == '"');
      if (is_quoted) continue;
      bracket = bracket || c == '[';
      semicolon = semicolon || c == ';';
      tab = tab || c == '\t';
      if (c != ',') continue;
      ++commas;
      separating_comma = separating_comma || !files::is_digit(at(k - 1)) || !files::is_digit(at(k + 1));
      decimal_comma = decimal_comma || (at(k + 1) == '0' && files::is_digit(at(k + 2)));
    }
    decimal_comma = decimal_comma || commas == 0 || line.substr(0, 3) == "-0,";
    most_commas = std::max(most_commas, commas);
  }

  /// Whether each line is either one number with a decimal comma, or two whole ones.
  [[nodiscard]] bool may_be_one_column() const {
    return most_commas == 1 && !point && !bracket && !semicolon && !tab && !space && !separating_comma;
  }
};

struct Dialect {
  std::string_view separators;
  /// Whether two separators in a row have an empty cell between them.
  bool has_empty_cells;
  bool has_decimal_commas;

  static Dialect of(const Marks& marks) {
    const bool commas_separate = marks.point || marks.separating_comma || marks.bracket;
    if (marks.bracket || marks.space) return {commas_separate ? " \t;[]," : " \t;", false, !commas_separate};
    if (marks.semicolon) return {";", true, !marks.point};
    const bool by_commas = marks.most_commas > 0 && (commas_separate || !marks.tab);
    return {by_commas ? "," : "\t", true, !marks.point};
  }

  /// Without their quotes and the blanks around them.
  void split(std::string_view line, Cells& cells) const {
    cells.clear();
    bool is_quoted = false;
    for (std::size_t start = 0, end = 0; end <= line.size(); ++end) {
      is_quoted = end < line.size() && is_quoted != (line[end] == '"');
      if (end < line.size() && (is_quoted || separators.find(line[end]) == std::string_view::npos)) continue;
      std::string_view cell = line.substr(start, end - start);
      start = end + 1;
      if (cell.empty() && !has_empty_cells) continue;
      cell.remove_prefix(std::min(cell.find_first_not_of(" \t\""), cell.size()));
      cells.push_back(cell.substr(0, cell.find_last_not_of(" \t\"") + 1));
    }
  }

  /// NaN for a missing one, and nothing for other words.
  [[nodiscard]] std::optional<double> number_in(std::string_view cell) const {
    if (const std::optional<double> value = files::to_number(cell)) return value;
    if (files::is_among(cell, {"", "NA", "N/A", "n/a", "#N/A", "<NA>", "null", "NULL", "None", "--"}))
      return NAN;
    if (files::is_keyword(cell, "true") || files::is_keyword(cell, "false")) return cell.size() == 4 ? 1 : 0;
    std::string with_point(cell);
    std::replace(with_point.begin(), with_point.end(), ',', '.');
    return has_decimal_commas ? files::to_number(with_point) : std::nullopt;
  }
};

}  // namespace flo::detail::tables
