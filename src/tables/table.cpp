#include "table.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "dialect.hpp"
#include "file_job/number_files.hpp"
#include "message.hpp"

namespace flo::detail::tables {
namespace {

/// A line without numbers may be a row of missing values, or may mean nothing.
enum class Fill { numbers, separators, nothing };

Fill fill_of(std::string_view line) {
  if (line.find_first_not_of(" \t,;\"[]") != std::string_view::npos) return Fill::numbers;
  return line.find_first_of("\t,;\"") != std::string_view::npos ? Fill::separators : Fill::nothing;
}

/// pandas calls its columns 0, 1 and so on unless they have names.
bool counts_columns(const Cells& cells) {
  for (std::size_t column = 0; column < cells.size(); ++column) {
    if (cells[column] != std::to_string(column)) return false;
  }
  return true;
}

/// Whether there are names, and no numbers but those that pandas would give columns.
bool has_names(std::string_view line) {
  Cells numbers;
  bool is_named = false;
  for (const std::string_view word : words_of(line)) {
    const bool is_number = Dialect{}.number_in(word).has_value();
    if (is_number) numbers.push_back(word);
    is_named = is_named || !is_number;
  }
  // A name may have a number in it, as in "Unnamed: 0" or "time 2".
  const bool has_fraction = std::any_of(numbers.begin(), numbers.end(), [](std::string_view word) {
    return word.find('.') != std::string_view::npos;
  });
  const bool starts_with_name = is_named && !has_fraction && !Dialect{}.number_in(words_of(line)[0]);
  return starts_with_name ||
         (is_named && counts_columns(numbers) && numbers.size() < words_of(line).size() - 1);
}

/// It looks through the text before it keeps anything, so that a file of the wrong size costs no memory.
class Reader {
 public:
  Reader(const std::filesystem::path& path, const Expectation& expected)
      : expected_(expected),
        text_(text_in(contents_of(path))),
        is_spreadsheet_(files::is_among(files::inner_extension_of(path), {"csv", "tsv"})) {}

  Table read() && {
    find_dialect();
    if (first_.number == 0) return {};
    find_header();
    choose_rows();
    for_each_row([&](std::size_t number, std::string_view line) {
      if (fill_of(line) <= emptiest_row_ && table_.rows.size() < row_count_) add_row(number, line);
    });
    drop_closing_separators();
    return std::move(table_);
  }

 private:
  template <class Visit>
  void for_each_row(const Visit& visit) const {
    for_each_line(text_, [&](std::size_t number, std::string_view line) {
      if (number > header_line_) visit(number, line);
    });
  }

  void find_dialect() {
    Marks marks;
    for_each_line(text_, [&](std::size_t number, std::string_view line) {
      if (fill_of(line) != Fill::numbers) return;
      // Spreadsheets may name their separator.
      if (first_.number == 0 && line.substr(0, 4) == "sep=") return void(header_line_ = number);
      Line& kept = first_.number == 0 ? first_ : second_;
      if (kept.number == 0) kept = {number, std::string(line)};
      if (number != first_.number || !has_names(line)) marks.add(line);
    });
    dialect_ = Dialect::of(marks);
    if (!marks.may_be_one_column() || expected_.lists_vertices) return;
    const bool is_named = has_names(first_.text);
    if (marks.decimal_comma || (is_named && first_.text.find(',') == std::string::npos)) {
      dialect_.separators = "\t";
    } else if (!is_named) {
      throw InputError(text("line ", first_.number, ": '", printable(first_.text),
                            "' may be one value with a decimal comma, or two; write decimals with a point, "
                            "or name the columns in a first line"));
    }
  }

  /// Whether each row after the first starts with a whole number, or else with a fraction's point.
  [[nodiscard]] bool later_rows_start_with(bool whole_number) const {
    bool do_all = second_.number != 0;
    Cells cells;
    for_each_row([&](std::size_t number, std::string_view line) {
      if (!do_all || number <= first_.number || fill_of(line) != Fill::numbers) return;
      dialect_.split(line, cells);
      do_all = whole_number
                   ? !cells[0].empty() && std::all_of(cells[0].begin(), cells[0].end(), files::is_digit)
                   : cells[0].find('.') != std::string_view::npos;
    });
    return do_all;
  }

  void find_header() {
    Cells cells;
    dialect_.split(first_.text, cells);
    may_count_columns_ = second_.number != 0 && dialect_.has_empty_cells && counts_columns(cells);
    const bool is_count_open = may_count_columns_ && cells.size() > 1 && expected_.row_counts.empty();
    if (!has_names(first_.text) && !(cells[0].empty() && later_rows_start_with(true)) &&
        !(is_count_open && later_rows_start_with(false))) {
      if (!is_count_open || !expected_.lists_vertices) return;
      throw InputError(text(
          "line ", first_.number,
          " may be pandas' names for the columns, or be about vertex 0; name the columns in a first line"));
    }
    if (second_.number == 0) return;
    header_line_ = first_.number;
    may_count_columns_ = false;
    for (const std::string_view cell : cells) {
      std::string& name = table_.names.emplace_back(cell.substr(0, 8) == "Unnamed:" ? "" : cell);
      std::transform(name.begin(), name.end(), name.begin(), files::lower);
    }
    // R's write.table has no cell above its labels, which it quotes or counts.
    dialect_.split(second_.text, cells);
    if (cells.size() == table_.names.size() + 1 && (second_.text[0] == '"' || cells[0] == "1"))
      table_.names.emplace(table_.names.begin());
    if (table_.names.size() != cells.size()) table_.names.clear();
    while (table_.label_columns + 1 < table_.names.size() && table_.names[table_.label_columns].empty())
      ++table_.label_columns;
  }

  /// Lines without numbers count as rows where that makes the count right.
  void choose_rows() {
    std::array<std::size_t, 3> all{};
    std::array<std::size_t, 3> to_last_number{};
    for_each_row([&](std::size_t /*number*/, std::string_view line) {
      for (auto fill = static_cast<std::size_t>(fill_of(line)); fill < all.size(); ++fill) ++all[fill];
      if (fill_of(line) == Fill::numbers) to_last_number = all;
    });
    row_count_ = all[0];
    if (expected_.lists_vertices || all[1] == 1) return;
    if (expected_.row_counts.empty()) {
      emptiest_row_ = is_spreadsheet_ && dialect_.separators == "\t" ? Fill::nothing : Fill::separators;
      row_count_ = emptiest_row_ == Fill::nothing ? std::max(to_last_number[2], all[1]) : all[1];
      return;
    }
    for (const Fill fill : {Fill::separators, Fill::numbers, Fill::nothing}) {
      const auto kind = static_cast<std::size_t>(fill);
      for (const std::size_t count : expected_.row_counts) {
        const bool has_header = may_count_columns_ && all[kind] == count + 1;
        if (!has_header && (count < to_last_number[kind] || count > all[kind])) continue;
        if (has_header) header_line_ = first_.number;
        emptiest_row_ = fill;
        row_count_ = count;
        return;
      }
    }
    const Index most = *std::max_element(expected_.row_counts.begin(), expected_.row_counts.end());
    if (row_count_ > std::size_t{16} * most + 1'000'000)
      throw InputError(text("it has ", row_count_, " rows, but the surface needs at most ", most));
  }

  void add_row(std::size_t number, std::string_view line) {
    dialect_.split(line, cells_);
    table_.rows.push_back({number, table_.cells.size(), cells_.size()});
    for (std::size_t column = 0; column < cells_.size(); ++column) {
      const std::string_view cell = cells_[column];
      const std::optional<double> value = dialect_.number_in(cell);
      // Whether an empty cell is a gap or only a closing separator shows once all rows are known.
      const bool is_fine = value && (expected_.takes_missing || std::isfinite(*value) || cell.empty());
      if (!is_fine && column >= table_.label_columns) {
        throw InputError(text("line ", number, ": '", printable(cell), "' is not a ",
                              expected_.takes_missing ? "" : "finite ",
                              "number; give plain numbers, as UTF-8 text, and start comments with #"));
      }
      table_.cells.push_back(value.value_or(NAN));
    }
    if (!cells_.empty() && cells_.back().empty()) ++closed_rows_;
  }

  void drop_closing_separators() {
    const bool is_named = !table_.names.empty() && !table_.names.back().empty();
    const bool closes_all = closed_rows_ == table_.rows.size() && !is_named;
    if (closes_all && !table_.names.empty()) table_.names.pop_back();
    for (Table::Row& row : table_.rows) {
      if (closes_all) --row.size;
      for (std::size_t column = table_.label_columns; column < row.size && !expected_.takes_missing;
           ++column) {
        if (std::isnan(table_.at(row, column)))
          throw InputError(text("line ", row.line, ": a cell is empty"));
      }
    }
  }

  const Expectation& expected_;
  std::string text_;
  bool is_spreadsheet_;
  Dialect dialect_{};
  /// The first two lines that have numbers or names.
  Line first_{};
  Line second_{};
  std::size_t header_line_ = 0;
  bool may_count_columns_ = false;
  Fill emptiest_row_ = Fill::numbers;
  std::size_t row_count_ = 0;
  /// Those that end in an empty cell.
  std::size_t closed_rows_ = 0;
  Cells cells_;
  Table table_;
};

}  // namespace

Table read_table(const std::filesystem::path& path, const Expectation& expected) {
  return Reader(path, expected).read();
}

}  // namespace flo::detail::tables
