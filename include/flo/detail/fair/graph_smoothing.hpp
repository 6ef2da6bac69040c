#pragma once

// Removes detail of the size of a triangle. Smoothing over the mesh's graph (Taubin, "A Signal Processing
// Approach to Fair Surface Design", 1995) follows the length and direction of the edges, and so spares the
// features that a mesh was refined for, but it slides vertices along the surface. Here it smooths a copy, the
// guide, and the vertices then only move across the surface to meet that.

#include <cmath>
#include <cstdint>
#include <utility>

#include "flo/detail/core/float4.hpp"
#include "flo/detail/surface/shape.hpp"

namespace flo::detail {

struct GraphSmoother {
  /// For each entry of the rings. A row's sum is at most 1.
  Array<float> weights;
  /// How far each vertex is off the mean of its neighbours: along the surface, and in the last lane across
  /// it.
  Array<Float4> offsets;
  /// The guide's unit normals.
  Array<Vec3> normals;
  Array<Float4> face_normals;
};

/// Edges longer than `reach` count for less, so that coarse parts of a mesh are not taken for noise.
template <class Backend>
GraphSmoother build_smoother(Backend& backend, const Surface& surface, double reach) {
  GraphSmoother smoother{
      Array<float>(backend, surface.weights.size()), Array<Float4>(backend, surface.vertex_count),
      Array<Vec3>(backend, surface.vertex_count), Array<Float4>(backend, surface.face_count)};
  const Rings rings = surface.rings();
  const Vec3* x = surface.rest.data();
  float* weights = smoother.weights.data();
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    const auto faces = [&](Index k) {
      return (rings.left[k] == none ? 0 : 1) + (rings.right[k] == none ? 0 : 1);
    };
    double total = 0;
    for (Index k = rings.offsets[i]; k < rings.offsets[i + 1]; ++k) total += faces(k);
    for (Index k = rings.offsets[i]; k < rings.offsets[i + 1]; ++k) {
      const Vec3 edge = x[rings.columns[k]] - x[i];
      weights[k] = static_cast<float>(faces(k) / (total * greater(1.0, dot(edge, edge) / (reach * reach))));
    }
  });
  return smoother;
}

/// Sets the smoother's `normals` and `offsets`. A border is not drawn inwards.
template <class Backend>
void measure_guide(Backend& backend, const Surface& surface, const GraphSmoother& smoother,
                   const Vec3* guide) {
  const Rings rings = surface.rings();
  const std::uint8_t* border = surface.border.data();
  const float* weights = smoother.weights.data();
  Float4* offsets = smoother.offsets.data();
  Vec3* normals = smoother.normals.data();
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    const Vec3 own = guide[i];
    Vec3 offset{0, 0, 0};
    Vec3 normal{0, 0, 0};
    for (Index k = rings.offsets[i], end = rings.offsets[i + 1]; k < end; ++k) {
      const Vec3 edge = guide[rings.columns[k]] - own;
      offset -= weights[k] * edge;
      if (rings.left[k] != none) normal += cross(edge, guide[rings.vertex_at(rings.left[k])] - own);
    }
    normal = normalized(normal);
    const double height = dot(normal, offset);
    normals[i] = normal;
    offsets[i] = narrowed(border[i] == 0 ? offset - height * normal : Vec3{0, 0, 0}, height);
  });
}

/// Evens out the offsets rather than removing them, so that balls and tubes do not shrink. A ripple for which
/// the offset is k times the height is multiplied by 1 - size k^2, and on triangles k is at most 1.5.
template <class Backend>
void smooth_guide(Backend& backend, const Surface& surface, const GraphSmoother& smoother,
                  const std::uint8_t* held, double size, Vec3* guide) {
  const Rings rings = surface.rings();
  const std::uint8_t* border = surface.border.data();
  const float* weights = smoother.weights.data();
  const Float4* offsets = smoother.offsets.data();
  const Vec3* normals = smoother.normals.data();
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    if (held != nullptr && held[i] != 0) return;
    Float4 total = Float4::zero();
    for (Index k = rings.offsets[i], end = rings.offsets[i + 1]; k < end; ++k) {
      total = total + weights[k] * (offsets[i] - offsets[rings.columns[k]]);
    }
    const Quaternion excess = widened(total);
    guide[i] -= size * (excess.w * normals[i] + (border[i] == 0 ? excess.v : Vec3{0, 0, 0}));
  });
}

/// Turns each face towards the guide's (Sun, Rosin, Martin and Langbein, "Fast and Effective
/// Feature-Preserving Mesh Denoising", 2007).
template <class Backend>
void level_faces(Backend& backend, const Surface& surface, const GraphSmoother& smoother,
                 const std::uint8_t* held, const Vec3* from, Vec3* to) {
  const Rings rings = surface.rings();
  const Float4* face_normals = smoother.face_normals.data();
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    const Vec3 own = from[i];
    Vec3 move{0, 0, 0};
    double faces = 0;
    for (Index k = rings.offsets[i], end = rings.offsets[i + 1]; k < end; ++k) {
      const Index corner = rings.left[k];
      if (corner == none) continue;
      const Vec3 normal = widened(face_normals[corner / 3]).v;
      move += dot(normal, (from[rings.columns[k]] - own) + (from[rings.vertex_at(corner)] - own)) * normal;
      ++faces;
    }
    to[i] = held != nullptr && held[i] != 0 ? own : own + (0.5 / faces) * move;
  });
}

/// Sets `result` to the input, smoothed by steps whose sizes add up to `amount`. `guide` is scratch space.
template <class Backend>
void smooth_over_graph(Backend& backend, const Surface& surface, const GraphSmoother& smoother,
                       const std::uint8_t* held, double amount, Vec3* guide, Vec3* result) {
  constexpr double largest_step = 0.6;
  const Vec3* rest = surface.rest.data();
  backend.copy(guide, rest, surface.rest.size() * sizeof(Vec3));
  measure_guide(backend, surface, smoother, guide);
  const auto steps = static_cast<int>(std::ceil(amount / largest_step));
  for (int step = 0; step < steps; ++step) {
    smooth_guide(backend, surface, smoother, held, amount / steps, guide);
    measure_guide(backend, surface, smoother, guide);
  }
  const Vec3* normals = smoother.normals.data();
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    result[i] = rest[i] + dot(normals[i], guide[i] - rest[i]) * normals[i];
  });
  const Face* faces = surface.connectivity.faces.data();
  Float4* face_normals = smoother.face_normals.data();
  backend.for_each(surface.face_count, [=] FLO_KERNEL(Index f) {
    face_normals[f] = narrowed(normalized(area_vector(edges_of(guide, faces[f]))));
  });
  for (int round = 0; round < 2; ++round) {
    level_faces(backend, surface, smoother, held, result, guide);
    level_faces(backend, surface, smoother, held, guide, result);
  }
}

}  // namespace flo::detail
