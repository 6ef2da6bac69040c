#pragma once

#include <cstdint>
#include <limits>

#include "flo/detail/core/atomics.hpp"
#include "flo/detail/core/float4.hpp"
#include "flo/detail/core/reductions.hpp"
#include "flo/detail/solver/rows.hpp"
#include "flo/types/errors.hpp"

namespace flo::detail {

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

struct alignas(8) Entry {
  Index column;
  float value;
};

/// Adds up one row's contributions by column. A small table takes the first columns, and a large one the
/// rest.
class RowTable {
 public:
  static constexpr Index most_near = 64;

  /// `far` has room for one more than the row's columns.
  FLO_HD RowTable(Entry* near, Index near_size, Entry* far, Index far_size)
      : near_{near, near_size}, far_{far, far_size} {
    with_near([](auto& table) { table.clear(); });
  }

  FLO_HD void add(Index column, float value) {
    bool is_added = false;
    with_near([&](auto& table) { is_added = table.add(column, value); });
    if (is_added) return;
    if (!has_spilled_) far_.clear();
    has_spilled_ = true;
    far_.add(column, value);
  }

  /// Moves the sums to the start of `far`, and returns their number.
  FLO_HD Index pack() {
    Index used = has_spilled_ ? far_.append_to(far_.cells, 0) : 0;
    with_near([&](auto& table) { used = table.append_to(far_.cells, used); });
    return used;
  }

 private:
  struct Slots {
    Entry* cells;
    Index size;

    FLO_HD void clear() const {
      for (Index s = 0; s < size; ++s) cells[s] = {none, 0};
    }

    /// Returns false if other columns fill it.
    FLO_HD bool add(Index column, float value) const {
      const std::uint32_t hash = static_cast<std::uint32_t>(column) * 2654435761U;
      auto slot = static_cast<Index>(std::uint64_t{hash} * static_cast<std::uint32_t>(size) >> 32);
      for (Index left = size; cells[slot].column != column && cells[slot].column != none;) {
        if (--left == 0) return false;
        slot = slot + 1 == size ? 0 : slot + 1;
      }
      cells[slot] = {column, cells[slot].value + value};
      return true;
    }

    FLO_HD Index append_to(Entry* list, Index used) const {
      for (Index s = 0; s < size; ++s) {
        if (cells[s].column != none) list[used++] = cells[s];
      }
      return used;
    }
  };

#ifdef __CUDA_ARCH__
  /// In short rows, a GPU compares a column with all its registers sooner than it finds one slot in memory.
  struct Registers {
    static constexpr int size = 24;
    Entry cells[size];

    __device__ void clear() {
#pragma unroll
      for (Entry& cell : cells) cell = {none, 0};
    }

    __device__ bool add(Index column, float value) {
      bool is_added = false;
#pragma unroll
      for (Entry& cell : cells) {
        const bool is_here = !is_added && (cell.column == column || cell.column == none);
        if (is_here) cell = {column, cell.value + value};
        is_added = is_added || is_here;
      }
      return is_added;
    }

    __device__ Index append_to(Entry* list, Index used) const {
#pragma unroll
      for (const Entry& cell : cells) {
        if (cell.column != none) list[used++] = cell;
      }
      return used;
    }
  };

  Registers registers_;
#endif

  template <class Use>
  FLO_HD void with_near(const Use& use) {
#ifdef __CUDA_ARCH__
    if (near_.size < most_near) return use(registers_);
#endif
    use(near_);
  }

  Slots near_;
  Slots far_;
  bool has_spilled_ = false;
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
  // The bounds count repeats, and the more of them the longer the rows are.
  const std::int64_t mean_bound = slot_count / greater(count, 1);
  const Index near_size = mean_bound < 32 ? 16 : mean_bound < 200 ? 32 : RowTable::most_near;

  Sparse matrix{Array<Index>(backend, count + 1), {}, {}};
  Index* offsets = matrix.offsets.data();
  backend.for_each(count, [=] FLO_KERNEL(Index i) {
    Entry near[RowTable::most_near];  // NOLINT(modernize-avoid-c-arrays): std::array is not usable in device
                                      // code
    RowTable table(near, near_size, cells + starts[i], starts[i + 1] - starts[i]);
    contribute(i, table);
    offsets[i] = table.pack();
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
