#pragma once

#include <cstdint>
#include <limits>

#include "flo/detail/core/atomics.hpp"
#include "flo/detail/core/float4.hpp"
#include "flo/detail/core/reductions.hpp"
#include "flo/errors.hpp"

namespace flo::detail {

/// Compressed rows. As a Laplacian it holds only the edge weights: (A x)_i = sum of values[k] (x_i - x_j).
/// Working on differences keeps constants exactly in the kernel, and lets floats resolve fine meshes.
struct Rows {
  Index count;
  Index entries;
  const Index* offsets;
  const Index* columns;
  const float* values;
};

/// The sum of term(i, k) over the entries k of row i.
template <class Term>
FLO_HD Float4 row_total(const Index* offsets, Index i, const Term& term) {
  Float4 total = Float4::zero();
  for (Index k = offsets[i], end = offsets[i + 1]; k < end; ++k) total = total + term(i, k);
  return total;
}

struct Sparse {
  Array<Index> offsets;
  Array<Index> columns;
  Array<float> values;

  [[nodiscard]] Rows rows() const {
    return {static_cast<Index>(offsets.size()) - 1, static_cast<Index>(columns.size()), offsets.data(),
            columns.data(), values.data()};
  }
};

struct Entry {
  Index column;
  float value;
};

/// Adds up one row's contributions by column, in slots of which at least one stays empty.
struct RowTable {
  Entry* cells;
  Index size;

  FLO_HD void add(Index column, float value) const {
    const std::uint32_t hash = static_cast<std::uint32_t>(column) * 2654435761U;
    auto slot = static_cast<Index>(std::uint64_t{hash} * static_cast<std::uint32_t>(size) >> 32);
    while (cells[slot].column != column && cells[slot].column != none) slot = slot + 1 == size ? 0 : slot + 1;
    cells[slot] = {column, cells[slot].value + value};
  }
};

inline void check_entries(std::int64_t count) {
  if (count > std::numeric_limits<Index>::max()) {
    throw InputError("the mesh is too large: its multigrid hierarchy needs more than 2^31 entries");
  }
}

/// Builds a matrix whose row i is what contribute(i, table) adds, in at most bound(i) columns. One thread
/// owns each row, so its sums repeat exactly.
template <class Backend, class Bound, class Contribute>
Sparse accumulate_rows(Backend& backend, Index count, Bound bound, Contribute contribute) {
  const Array<Index> table_offsets(backend, count + 1);
  Index* starts = table_offsets.data();
  const auto slot_count = sum<std::int64_t>(backend, count, [=] FLO_KERNEL(Index i) {
    starts[i] = bound(i) + 1;
    return std::int64_t{starts[i]};
  });
  check_entries(slot_count);
  const Array<Entry> tables(backend, backend.counts_to_offsets(starts, count));
  Entry* cells = tables.data();

  Sparse matrix{Array<Index>(backend, count + 1), {}, {}};
  Index* offsets = matrix.offsets.data();
  backend.for_each(count, [=] FLO_KERNEL(Index i) {
    const RowTable table{cells + starts[i], starts[i + 1] - starts[i]};
    for (Index s = 0; s < table.size; ++s) table.cells[s] = {none, 0};
    contribute(i, table);
    Index used = 0;
    for (Index s = 0; s < table.size; ++s) {
      if (table.cells[s].column != none) table.cells[used++] = table.cells[s];
    }
    offsets[i] = used;
  });
  const Index entries = backend.counts_to_offsets(offsets, count);
  matrix.columns = Array<Index>(backend, entries);
  matrix.values = Array<float>(backend, entries);
  Index* columns = matrix.columns.data();
  float* values = matrix.values.data();
  backend.for_each(count, [=] FLO_KERNEL(Index i) {
    for (Index k = offsets[i]; k < offsets[i + 1]; ++k) {
      const Entry entry = cells[starts[i] + k - offsets[i]];
      columns[k] = entry.column;
      values[k] = entry.value;
    }
  });
  return matrix;
}

}  // namespace flo::detail
