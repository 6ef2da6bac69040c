#include "target_files.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iomanip>
#include <numeric>
#include <vector>

#include "flo/io/detail/formats.hpp"
#include "message.hpp"
#include "tables/table.hpp"

namespace flo::detail {
namespace {

Index vertex_from(double number, Eigen::Index count, const char* owner) {
  if (number == std::floor(number) && number >= 0 && number < static_cast<double>(count))
    return static_cast<Index>(number);
  throw InputError(text("there is no vertex ", std::setprecision(15), number, "; the ", owner,
                        "'s are numbered 0 to ", count - 1));
}

Target target_from(const std::vector<double>& numbers, Index vertex_count, const Coordinates* places) {
  if (numbers.size() == 2 && places != nullptr) {
    const auto place = places->row(vertex_from(numbers[1], places->rows(), "template"));
    return {vertex_from(numbers[0], vertex_count, "mesh"), {place[0], place[1], place[2]}};
  }
  if (numbers.size() != 4) {
    throw InputError(text("expected a vertex and ", places != nullptr ? "the template's vertex or " : "",
                          "its x, y and z, but found ", numbers.size(),
                          " values; write decimals with a point"));
  }
  return {vertex_from(numbers[0], vertex_count, "mesh"), {numbers[1], numbers[2], numbers[3]}};
}

/// The rows' labels are the vertices if no other column is, unless they merely count some rows.
std::size_t first_column_of(const tables::Table& table, Index vertex_count) {
  if (table.label_columns == 0 || (table.names.size() - table.label_columns) % 2 == 0)
    return table.label_columns;
  const std::size_t labels = table.label_columns - 1;
  const double start = table.at(table.rows.front(), labels);
  double next = start;
  const bool counts_rows = std::all_of(table.rows.begin(), table.rows.end(), [&](const auto& row) {
    return labels < row.size && table.at(row, labels) == next++;
  });
  if (counts_rows && start <= 1 && next - start != vertex_count)
    throw InputError("its first column only counts the rows; add a column that names the vertices");
  return labels;
}

/// Columns that are called x, y and z may stand anywhere.
std::vector<double> numbers_in(const tables::Table& table, const tables::Table::Row& row, std::size_t first) {
  std::vector<std::size_t> columns(row.size - std::min(first, row.size));
  std::iota(columns.begin(), columns.end(), first);
  const auto rank = [&](std::size_t column) {
    const std::string name = column < table.names.size() ? table.names[column] : "";
    return name == "x" ? 1 : name == "y" ? 2 : name == "z" ? 3 : 0;
  };
  if (std::count_if(columns.begin(), columns.end(), rank) == 3)
    std::sort(columns.begin(), columns.end(),
              [&](std::size_t a, std::size_t b) { return rank(a) < rank(b); });
  std::vector<double> numbers;
  numbers.reserve(columns.size());
  for (const std::size_t column : columns) numbers.push_back(table.at(row, column));
  return numbers;
}

}  // namespace

std::vector<Target> read_targets(const std::filesystem::path& path, Index vertex_count,
                                 const Coordinates* places) {
  return files::naming_file(path, [&] {
    const tables::Table table =
        tables::read_table(path, {{}, /*takes_missing=*/false, /*lists_vertices=*/true});
    if (table.rows.empty()) throw InputError(places != nullptr ? "it has no landmarks" : "it has no targets");
    const std::size_t first = first_column_of(table, vertex_count);
    std::vector<Target> targets;
    for (const tables::Table::Row& row : table.rows) {
      try {
        targets.push_back(target_from(numbers_in(table, row, first), vertex_count, places));
      } catch (const InputError& error) {
        throw InputError(text("line ", row.line, ": ", error.what()));
      }
    }
    return targets;
  });
}

}  // namespace flo::detail
