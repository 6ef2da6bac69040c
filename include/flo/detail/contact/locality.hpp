// Which faces need no test for contact. Where a closed surface first touches itself, some normals of the two
// sides oppose each other, so faces that look the same way can be passed over. That spares nearly all
// neighbours. An open surface can lie on itself as a scroll does, so there it holds only within a few rings.
#pragma once

#include <cstdint>
#include <vector>

#include "flo/detail/descent/discretization.hpp"

namespace flo::detail {

/// Random landmarks. Two vertices have one in common only if they are in one closed component or are a few
/// rings apart, and then they nearly always have (Broder's min-wise hashing, 1997). 0 stands for none.
struct Locality {
  static constexpr int count = 8;
  static constexpr int rings = 8;

  std::uint32_t
      landmarks[count];  // NOLINT(modernize-avoid-c-arrays): std::array is not usable in device code

  FLO_HD static Locality of(Index vertex) {
    Locality own;
    for (int k = 0; k < count; ++k) own.landmarks[k] = scrambled(scrambled(vertex + 1) + k);
    return own;
  }

  [[nodiscard]] FLO_HD bool meets(const Locality& other) const {
    int common = 0;
    for (int k = 0; k < count; ++k) common += landmarks[k] == other.landmarks[k] && landmarks[k] != 0 ? 1 : 0;
    return common > 0;
  }

  /// What they have in common.
  FLO_HD friend Locality operator+(Locality a, const Locality& b) {
    for (int k = 0; k < count; ++k) a.landmarks[k] = a.landmarks[k] == b.landmarks[k] ? b.landmarks[k] : 0;
    return a;
  }
};

/// For each vertex. It is empty for one closed component.
template <class Backend>
Array<Locality> find_localities(Backend& backend, const Discretization& mesh) {
  const Surface& surface = mesh.surface;
  if (surface.is_closed() && surface.topology.components == 1) return {};
  std::vector<std::uint8_t> closed;
  for (const Component& component : mesh.components)
    closed.push_back(component.is_closed &&
                             static_cast<std::size_t>(surface.topology.components) == mesh.components.size()
                         ? 1
                         : 0);
  const Array<std::uint8_t> all_closed = uploaded(backend, closed);
  const std::uint8_t* is_closed = all_closed.data();
  const Partition parts = surface.parts();
  const Rings rings = surface.rings();
  Array<Locality> result(backend, surface.vertex_count);
  Array<Locality> spare(backend, surface.vertex_count);
  Locality* first = result.data();
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    first[i] = Locality::of(is_closed[parts.of(i)] != 0 ? parts.vertex_starts[parts.of(i)] : i);
  });
  for (int ring = 0; ring < Locality::rings; ++ring, result.swap(spare)) {
    const Locality* before = result.data();
    Locality* after = spare.data();
    backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
      Locality least = before[i];
      for (Index k = rings.offsets[i]; k < rings.offsets[i + 1]; ++k) {
        for (int j = 0; j < Locality::count; ++j)
          least.landmarks[j] = lesser(least.landmarks[j], before[rings.columns[k]].landmarks[j]);
      }
      after[i] = least;
    });
  }
  return result;
}

}  // namespace flo::detail
