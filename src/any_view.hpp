#pragma once

// Reads an AnyView, with the same code on the host and on a GPU. Elements are numbered row by row.

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "flo/detail/core/portable.hpp"
#include "flo/interop.hpp"

namespace flo::detail {

FLO_HD inline std::ptrdiff_t size_of(const interop::AnyView& array) { return array.rows * array.columns; }

/// Returns visit(data), with the pointer's own type.
template <class Visit>
FLO_HD auto with_data(const interop::AnyView& array, const Visit& visit) {
  using interop::Scalar;
  switch (array.scalar) {
    case Scalar::float32:
      return visit(static_cast<const float*>(array.data));
    case Scalar::float64:
      return visit(static_cast<const double*>(array.data));
    case Scalar::int8:
      return visit(static_cast<const std::int8_t*>(array.data));
    case Scalar::int16:
      return visit(static_cast<const std::int16_t*>(array.data));
    case Scalar::int32:
      return visit(static_cast<const std::int32_t*>(array.data));
    case Scalar::int64:
      return visit(static_cast<const std::int64_t*>(array.data));
    case Scalar::uint8:
      return visit(static_cast<const std::uint8_t*>(array.data));
    case Scalar::uint16:
      return visit(static_cast<const std::uint16_t*>(array.data));
    case Scalar::uint32:
      return visit(static_cast<const std::uint32_t*>(array.data));
    case Scalar::uint64:
      break;
  }
  return visit(static_cast<const std::uint64_t*>(array.data));
}

/// Returns false for an index that the conversion would change.
template <class Given, class T>
FLO_HD bool convert_value(Given given, T& value) {
  const auto wide = static_cast<double>(given);
  if constexpr (std::is_integral_v<T>) {
    if (!(wide >= -max_vertices && wide <= max_vertices) || static_cast<T>(wide) != wide) return false;
  }
  value = static_cast<T>(wide);
  return true;
}

template <class T>
FLO_HD bool convert_element(const interop::AnyView& array, std::ptrdiff_t element, T* packed) {
  const std::ptrdiff_t offset =
      element / array.columns * array.row_stride + element % array.columns * array.column_stride;
  return with_data(array, [&](const auto* data) { return convert_value(data[offset], packed[element]); });
}

}  // namespace flo::detail
