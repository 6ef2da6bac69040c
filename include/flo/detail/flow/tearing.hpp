#pragma once

// A conformal flow shrinks thin limbs and small handles exponentially, and where the mesh is too coarse to
// follow, it tears. The flow then lowers those vertices' freedom: the share of its step that they take.

#include <cstdint>

#include "flo/detail/spinor/creases.hpp"
#include "flo/detail/surface/shape.hpp"

namespace flo::detail {

template <class Backend>
Array<float> full_freedom(Backend& backend, Index count, const std::uint8_t* held) {
  Array<float> freedoms(backend, count);
  float* freedom = freedoms.data();
  backend.for_each(count, [=] FLO_KERNEL(Index i) { freedom[i] = held != nullptr && held[i] != 0 ? 0 : 1; });
  return freedoms;
}

template <class Backend>
void count_creases(Backend& backend, const CreaseTest creases, const Shape& shape, Index* count) {
  const Vec3* x = shape.positions.data();
  sum_into(backend, count, static_cast<Index>(shape.positions.size()),
           [=] FLO_KERNEL(Index i) { return creases.is_creased(x, i) ? 1 : 0; });
}

/// product = freedom * values. The two arrays may be one.
template <class Backend>
void weigh_by_freedom(Backend& backend, const Array<float>& freedoms, const double* values, double* product) {
  const float* freedom = freedoms.data();
  backend.for_each(static_cast<Index>(freedoms.size()),
                   [=] FLO_KERNEL(Index i) { product[i] = freedom[i] * values[i]; });
}

/// Doubles each freedom, up to 1.
template <class Backend>
void loosen(Backend& backend, const Array<float>& freedoms) {
  float* freedom = freedoms.data();
  backend.for_each(static_cast<Index>(freedoms.size()),
                   [=] FLO_KERNEL(Index i) { freedom[i] = lesser(2 * freedom[i], 1.0F); });
}

/// Cuts the freedom in and around the faces that a trial step strained towards tearing, and around the held
/// vertices that it creased. It uses up the trial's masses and curvature as scratch space.
template <class Backend>
void restrain(Backend& backend, const Surface& surface, const Shape& before, const Shape& trial,
              const CreaseTest creases, const Array<float>& freedoms) {
  const Rings rings = surface.rings();
  const RestFace* rest = surface.rest_faces.data();
  const Vec3* old_x = before.positions.data();
  const Vec3* new_x = trial.positions.data();
  double* cut = trial.mass.data();
  double* wider = trial.curvature.data();
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    cut[i] = creases.is_creased(new_x, i) ? 0.25 : 1;
    for (Index k = rings.offsets[i]; k < rings.offsets[i + 1]; ++k) {
      if (rings.left[k] == none) continue;
      const Index f = rings.left[k] / 3;
      const double strain = strain_of(rest[f], edges_of(new_x, rings.faces[f]));
      if (!(strain <
            greater(4 / tearing_distortion, 1.1 * strain_of(rest[f], edges_of(old_x, rings.faces[f])))))
        cut[i] = 0.25;
    }
  });
  for (int ring = 0; ring < 3; ++ring) {
    backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
      wider[i] = cut[i];
      for (Index k = rings.offsets[i]; k < rings.offsets[i + 1]; ++k)
        wider[i] = lesser(wider[i], cut[rings.columns[k]] + 0.1);
    });
    std::swap(cut, wider);
  }
  float* freedom = freedoms.data();
  backend.for_each(surface.vertex_count,
                   [=] FLO_KERNEL(Index i) { freedom[i] *= static_cast<float>(cut[i]); });
}

}  // namespace flo::detail
