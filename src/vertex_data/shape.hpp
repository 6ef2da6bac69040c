#pragma once

#include <cstdint>

#include "flo/types/errors.hpp"
#include "flo/types/view.hpp"
#include "message.hpp"

namespace flo::detail::vertex_data {

/// Readers call this with what a file claims, before they unpack it. `vertex_count` is 0 where it is not
/// known.
inline void check_shape(std::int64_t rows, std::int64_t columns, Index vertex_count) {
  constexpr std::int64_t most_columns = 100'000;
  constexpr std::int64_t most_values = std::int64_t{1} << 30U;
  if (vertex_count != 0 && rows != vertex_count)
    throw InputError(text("it has values for ", rows, " vertices, but the surface has ", vertex_count));
  if (columns > most_columns)
    throw InputError(text(columns, " values for each vertex are more than the limit of ", most_columns));
  if (rows * columns > most_values)
    throw InputError(
        text(rows, " x ", columns, " values are more than the limit of ", most_values, "; split the file"));
}

}  // namespace flo::detail::vertex_data
