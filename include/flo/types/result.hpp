#pragma once

#include <cstddef>
#include <tuple>
#include <utility>
#include <vector>

#include "flo/types/mesh.hpp"
#include "flo/types/origin.hpp"
#include "flo/types/report.hpp"

namespace flo {

struct Result {
  /// In the input's vertex order, and always finite. If the job stopped short, the best mesh it reached.
  Positions positions;
  Report report;
  /// These two are empty unless the job has made new faces. The positions are then those of new vertices,
  /// each of which has an origin.
  Triangles triangles = {};
  std::vector<Origin> origins = {};

  /// So that it binds to two names, as in Python: `auto [positions, report] = ...`.
  template <std::size_t K>
  auto& get() & {
    return std::get<K>(std::tie(positions, report));
  }
  template <std::size_t K>
  auto&& get() && {
    return std::move(get<K>());
  }
  template <std::size_t K>
  [[nodiscard]] const auto& get() const& {
    return std::get<K>(std::tie(positions, report));
  }
};

}  // namespace flo

template <>
struct std::tuple_size<flo::Result> : std::integral_constant<std::size_t, 2> {};
template <std::size_t K>
struct std::tuple_element<K, flo::Result> : std::tuple_element<K, std::tuple<flo::Positions, flo::Report>> {};
