#pragma once

// The one reader of tables of numbers, as people, NumPy, pandas, R and spreadsheets save them. Everything
// throws InputError.

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "flo/types/vertex_data.hpp"

namespace flo::detail::tables {

/// What the caller knows, which settles what the text alone leaves open.
struct Expectation {
  /// The numbers of rows that would do, if they are known.
  std::vector<Index> row_counts = {};
  bool takes_missing = false;
  /// Whether each row starts with a vertex.
  bool lists_vertices = false;
};

struct Table {
  struct Row {
    std::size_t line;
    /// Its place in `cells`.
    std::size_t first;
    std::size_t size;
  };

  /// One for each column in lower case, or none. The labels that pandas and R give the rows have an empty
  /// one.
  std::vector<std::string> names;
  std::size_t label_columns = 0;
  std::vector<Row> rows;
  std::vector<double> cells;

  [[nodiscard]] double at(const Row& row, std::size_t column) const { return cells[row.first + column]; }
};

/// A message names the line, but not the file.
Table read_table(const std::filesystem::path& path, const Expectation& expected);

/// A row for each element, in the order of the index column if there is one. One line of many values is one
/// column.
VertexData read_rows(const std::filesystem::path& path, const Expectation& expected);

/// One finite value for each element, from a table or from a brain's data. The caller checks their count.
std::vector<double> read_values(const std::filesystem::path& path, const std::vector<Index>& counts);

}  // namespace flo::detail::tables
