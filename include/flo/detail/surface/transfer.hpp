#pragma once

// Moves a caller's strided arrays, in the host's memory or a GPU's, to and from a back end.

#include <cstddef>
#include <cstdlib>
#include <string>
#include <vector>

#include "flo/detail/core/array.hpp"
#include "flo/detail/geometry/triangle.hpp"
#include "flo/types/errors.hpp"

namespace flo::detail {

template <class T>
bool is_packed(const View<T>& view) {
  return view.row_stride == 3 && view.column_stride == 1;
}

template <class Backend, class T>
void check_reach(const Backend& backend, const View<T>& view) {
  if (view.cuda_device >= 0 && !backend.reaches(view.cuda_device)) {
    throw OptionError("an array is in the memory of cuda:" + std::to_string(view.cuda_device) +
                      ", but the job runs on device " + backend.name());
  }
}

/// The rows of `view`, packed, as Vec3 or Face.
template <class Row, class Backend, class T>
Array<Row> import_rows(Backend& backend, View<const T> view) {
  static_assert(sizeof(Row) == 3 * sizeof(T));
  check_reach(backend, view);
  Array<Row> rows(backend, view.rows);
  T* packed = reinterpret_cast<T*>(rows.data());
  if (is_packed(view)) {
    backend.upload(packed, view.data, rows.size() * sizeof(Row));
    return rows;
  }
  Array<T> span;
  if (!backend.reaches(view.cuda_device)) {
    const std::ptrdiff_t down = (view.rows - 1) * view.row_stride;
    const std::ptrdiff_t across = 2 * view.column_stride;
    const std::ptrdiff_t lowest = lesser<std::ptrdiff_t>(down, 0) + lesser<std::ptrdiff_t>(across, 0);
    span = uploaded(backend, view.data + lowest, std::abs(down) + std::abs(across) + 1);
    view.data = span.data() - lowest;
  }
  backend.for_each(static_cast<Index>(view.rows), [=] FLO_KERNEL(Index i) {
    for (int column = 0; column < 3; ++column) packed[3 * i + column] = at(view, i, column);
  });
  return rows;
}

FLO_HD inline void set_row(const View<double>& view, Index i, Vec3 value) {
  at(view, i, 0) = value.x;
  at(view, i, 1) = value.y;
  at(view, i, 2) = value.z;
}

/// Returns once the values are in place.
template <class Backend>
void export_rows(Backend& backend, const Array<Vec3>& rows, const View<double> view) {
  check_reach(backend, view);
  const auto count = static_cast<Index>(rows.size());
  if (view.rows != count) {
    throw OptionError("the array for the result has " + std::to_string(view.rows) +
                      " rows, but the mesh has " + std::to_string(count) + " vertices");
  }
  if (backend.reaches(view.cuda_device)) {
    const Vec3* values = rows.data();
    backend.for_each(count, [=] FLO_KERNEL(Index i) { set_row(view, i, values[i]); });
    backend.wait();
  } else if (is_packed(view)) {
    backend.download(view.data, rows.data(), rows.size() * sizeof(Vec3));
  } else {
    const std::vector<Vec3> values = downloaded(backend, rows);
    for (Index i = 0; i < count; ++i) set_row(view, i, values[i]);
  }
}

}  // namespace flo::detail
