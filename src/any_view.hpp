#pragma once

// Reads an AnyView, with the same code on the host and on a GPU. Elements are numbered row by row.

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "flo/detail/core/portable.hpp"
#include "flo/interop.hpp"

namespace flo::detail {

FLO_HD inline std::ptrdiff_t size_of(const interop::AnyView& array) { return array.rows * array.columns; }

template <class T>
FLO_HD double read_as(const interop::AnyView& array, std::ptrdiff_t element) {
  const std::ptrdiff_t offset =
      element / array.columns * array.row_stride + element % array.columns * array.column_stride;
  return static_cast<double>(static_cast<const T*>(array.data)[offset]);
}

FLO_HD inline double value_at(const interop::AnyView& array, std::ptrdiff_t element) {
  using interop::Scalar;
  switch (array.scalar) {
    case Scalar::float32:
      return read_as<float>(array, element);
    case Scalar::float64:
      return read_as<double>(array, element);
    case Scalar::int8:
      return read_as<std::int8_t>(array, element);
    case Scalar::int16:
      return read_as<std::int16_t>(array, element);
    case Scalar::int32:
      return read_as<std::int32_t>(array, element);
    case Scalar::int64:
      return read_as<std::int64_t>(array, element);
    case Scalar::uint8:
      return read_as<std::uint8_t>(array, element);
    case Scalar::uint16:
      return read_as<std::uint16_t>(array, element);
    case Scalar::uint32:
      return read_as<std::uint32_t>(array, element);
    case Scalar::uint64:
      break;
  }
  return read_as<std::uint64_t>(array, element);
}

/// Returns false for an index that the conversion would change.
template <class T>
FLO_HD bool convert_element(const interop::AnyView& array, std::ptrdiff_t element, T* packed) {
  const double given = value_at(array, element);
  if constexpr (std::is_integral_v<T>) {
    if (!(given >= -max_vertices && given <= max_vertices)) return false;
    if (static_cast<T>(given) != given) return false;
  }
  packed[element] = static_cast<T>(given);
  return true;
}

}  // namespace flo::detail
