#pragma once

// Where the entries of a sparse matrix are, for matrices whose values are set many times.

#include <utility>

#include "flo/detail/core/buckets.hpp"
#include "flo/detail/solver/sparse.hpp"

namespace flo::detail {

/// Each row's columns ascend.
struct PatternRows {
  const Index* offsets;
  const Index* columns;
  /// The row of each entry.
  const Index* rows;

  /// The first entry of the row whose column is not below this one, or else the row's end.
  [[nodiscard]] FLO_HD Index lower_bound(Index row, Index column) const {
    Index k = offsets[row];
    while (k < offsets[row + 1] && columns[k] < column) ++k;
    return k;
  }

  /// The entry at that place, or `none`.
  [[nodiscard]] FLO_HD Index find(Index row, Index column) const {
    const Index k = lower_bound(row, column);
    return k < offsets[row + 1] && columns[k] == column ? k : none;
  }
};

struct Pattern {
  Array<Index> offsets;
  Array<Index> columns;
  Array<Index> rows;

  [[nodiscard]] Index entries() const { return static_cast<Index>(columns.size()); }
  [[nodiscard]] PatternRows view() const { return {offsets.data(), columns.data(), rows.data()}; }
};

/// list(i, visit) calls visit(column) for the columns of row i, any number of times each. They are all under
/// `column_count`.
template <class Backend, class List>
Pattern gather_pattern(Backend& backend, Index row_count, Index column_count, List list) {
  const auto bound = [=] FLO_KERNEL(Index i) {
    Index visits = 0;
    list(i, [&](Index) { visits = lesser(visits + 1, column_count); });
    return visits;
  };
  Sparse found = accumulate_rows(backend, row_count, bound, [=] FLO_KERNEL(Index i, RowTable & table) {
    list(i, [&](Index column) { table.add(column, 0); });
  });
  Pattern pattern{std::move(found.offsets), std::move(found.columns),
                  Array<Index>(backend, found.values.size())};
  const Index* offsets = pattern.offsets.data();
  Index* columns = pattern.columns.data();
  Index* rows = pattern.rows.data();
  backend.for_each(row_count, [=] FLO_KERNEL(Index i) {
    sort_range(columns + offsets[i], offsets[i + 1] - offsets[i], Ascending{});
    for (Index k = offsets[i]; k < offsets[i + 1]; ++k) rows[k] = i;
  });
  return pattern;
}

}  // namespace flo::detail
