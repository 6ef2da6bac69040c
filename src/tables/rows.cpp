// A table as the values of a mesh's vertices or faces.

#include <algorithm>
#include <cmath>
#include <utility>

#include "flo/io/detail/formats.hpp"
#include "flo/io/detail/freesurfer/names.hpp"
#include "message.hpp"
#include "table.hpp"
#include "vertex_data/data_file.hpp"

namespace flo::detail::tables {
namespace {

/// Those at the left that say which element a row is about.
std::size_t index_columns(const Table& table) {
  std::size_t count = table.label_columns;
  while (count + 1 < table.names.size() &&
         files::is_among(table.names[count], {"index", "idx", "id", "row", "face", "vertex", "vertex_id",
                                              "vertex_index", "vertex id", "vertex index"}))
    ++count;
  return count;
}

/// Sorting a table keeps its index, which then tells each row's place.
void sort_by(std::size_t column, Table& table) {
  const auto key = [&](const Table::Row& row) { return column < row.size ? table.at(row, column) : NAN; };
  const auto fail = [](const Table::Row& row) {
    throw InputError(text("line ", row.line,
                          ": the index column does not number the rows, so their order is not known; number "
                          "them, or leave the column out"));
  };
  for (const Table::Row& row : table.rows) {
    if (key(row) != std::floor(key(row))) fail(row);
  }
  const auto is_before = [&](const Table::Row& a, const Table::Row& b) { return key(a) < key(b); };
  const bool was_sorted = std::is_sorted(table.rows.begin(), table.rows.end(), is_before);
  std::sort(table.rows.begin(), table.rows.end(), is_before);
  for (std::size_t k = 1; k < table.rows.size(); ++k) {
    const double step = key(table.rows[k]) - key(table.rows[k - 1]);
    if (was_sorted ? step == 0 : step != 1) fail(table.rows[k]);
  }
}

}  // namespace

VertexData read_rows(const std::filesystem::path& path, const Expectation& expected) {
  Table table = read_table(path, expected);
  if (table.rows.empty()) return {};
  if (table.rows.size() == 1 && table.names.empty()) {
    table.cells.resize(table.rows[0].size);
    return {std::move(table.cells)};
  }
  std::size_t columns = 0;
  for (const Table::Row& row : table.rows) {
    const bool is_blank = row.size == 0 || (row.size == 1 && std::isnan(table.at(row, 0)));
    if (is_blank && expected.takes_missing) continue;
    if (columns == 0) columns = row.size;
    if (row.size != columns)
      throw InputError(
          text("line ", row.line, " has ", row.size, " values, but those before it have ", columns));
  }
  const std::size_t first = index_columns(table);
  columns = std::max(columns, first + 1);
  if (first > 0) sort_by(first - 1, table);
  VertexData data{{}, static_cast<int>(columns - first)};
  for (const Table::Row& row : table.rows) {
    for (std::size_t column = first; column < columns; ++column)
      data.values.push_back(column < row.size ? table.at(row, column) : NAN);
  }
  return data;
}

std::vector<double> read_values(const std::filesystem::path& path, const std::vector<Index>& counts) {
  if (io::is_data_file(path)) return vertex_data::read_column(path, counts.size() == 1 ? counts[0] : 0);
  return files::naming_file(path, [&] {
    files::refuse_unread_format(path, {});
    VertexData data = read_rows(path, {counts});
    if (data.columns != 1)
      throw InputError(
          text("the values form a table of ", data.columns, " columns; give one column or one row"));
    return std::move(data.values);
  });
}

}  // namespace flo::detail::tables
