#pragma once

// What each vertex of one sphere takes from the vertices of another.

#include <cstdint>

#include "flo/detail/core/buckets.hpp"
#include "flo/detail/map/globe.hpp"

namespace flo::detail::resampling {

template <class Backend>
Array<double> vertex_areas(Backend& backend, const maps::Globe& globe) {
  const Vec3* x = globe.directions.data();
  const Face* faces = globe.faces.data();
  const Buckets corners = group_by(backend, 3 * globe.face_count(), globe.vertex_count(),
                                   [=] FLO_KERNEL(Index corner) { return faces[corner / 3][corner % 3]; });
  const Index* offsets = corners.offsets.data();
  const Index* items = corners.items.data();
  Array<double> result(backend, globe.vertex_count());
  double* areas = result.data();
  backend.for_each(globe.vertex_count(), [=] FLO_KERNEL(Index i) {
    areas[i] = 0;
    for (Index k = offsets[i]; k < offsets[i + 1]; ++k)
      areas[i] += norm(area_vector(edges_of(x, faces[items[k] / 3]))) / 3;
  });
  return result;
}

/// Where the vertices of `points` lie in `mesh`, which may leave that share of them uncovered.
template <class Backend>
Array<maps::Place> places_in(Backend& backend, const maps::Globe& mesh, const maps::Globe& points,
                             double share_uncovered) {
  const maps::LocatorTree tree =
      maps::build_locator(backend, mesh.directions.data(), mesh.faces.data(), mesh.face_count());
  const Vec3* x = points.directions.data();
  return maps::locate(
      backend, tree.locator, mesh.name, points.vertex_count(), [=] FLO_KERNEL(Index i) { return x[i]; },
      static_cast<Index>(share_uncovered * points.vertex_count()));
}

/// A source may have holes, such as a brain's medial wall. A target may be any part of the sphere.
inline constexpr double holes_in_source = 0.2;

/// A vertex interpolates in the source's triangle that it lies in. One that is much coarser than the source
/// gathers instead all the source's vertices in its own triangles, by their areas and their nearness to it.
struct Weights {
  const maps::Place* forwards;
  /// The rest is null if no vertex gathers. Item 3j + c of a row is corner c of the place of source vertex j.
  const maps::Place* backwards;
  const double* source_areas;
  const Index* offsets;
  const Index* items;

  /// Calls visit(source vertex, weight). The weights are not negative, and need not add up to 1.
  template <class Visit>
  FLO_HD void operator()(Index i, Visit visit) const {
    if (offsets == nullptr || offsets[i] == offsets[i + 1]) {
      for (int c = 0; c < 3 && forwards[i].corners[0] != none; ++c)
        visit(forwards[i].corners[c], static_cast<double>(forwards[i].weights[c]));
      return;
    }
    for (Index k = offsets[i]; k < offsets[i + 1]; ++k)
      visit(items[k] / 3, source_areas[items[k] / 3] * backwards[items[k] / 3].weights[items[k] % 3]);
  }
};

struct WeightArrays {
  Array<maps::Place> forwards;
  Array<maps::Place> backwards = {};
  Array<double> source_areas = {};
  Buckets gathered = {};

  [[nodiscard]] Weights view() const {
    return {forwards.data(), backwards.data(), source_areas.data(), gathered.offsets.data(),
            gathered.items.data()};
  }
};

template <class Backend>
WeightArrays weights_between(Backend& backend, const maps::Globe& from, const maps::Globe& to,
                             bool averages) {
  WeightArrays result{places_in(backend, from, to, holes_in_source)};
  if (!averages) return result;
  result.source_areas = vertex_areas(backend, from);
  const Array<double> own_areas = vertex_areas(backend, to);
  const Array<std::uint8_t> marks(backend, to.vertex_count());
  const maps::Place* forwards = result.forwards.data();
  const double* source_areas = result.source_areas.data();
  const double* areas = own_areas.data();
  std::uint8_t* gathers = marks.data();
  const auto gathering = sum<Index>(backend, to.vertex_count(), [=] FLO_KERNEL(Index i) {
    double there = 0;
    for (int c = 0; c < 3 && forwards[i].corners[0] != none; ++c)
      there += forwards[i].weights[c] * source_areas[forwards[i].corners[c]];
    gathers[i] = there > 0 && areas[i] > 1.5 * there ? 1 : 0;
    return static_cast<Index>(gathers[i]);
  });
  if (gathering == 0) return result;
  result.backwards = places_in(backend, to, from, 1);
  const maps::Place* backwards = result.backwards.data();
  result.gathered = group_by(backend, 3 * from.vertex_count(), to.vertex_count(), [=] FLO_KERNEL(Index item) {
    const Index i = backwards[item / 3].corners[item % 3];
    return i != none && gathers[i] != 0 && source_areas[item / 3] * backwards[item / 3].weights[item % 3] > 0
               ? i
               : none;
  });
  return result;
}

}  // namespace flo::detail::resampling
