#pragma once

// Removes detail of the size of a triangle. Smoothing over the mesh's graph (Taubin, "A Signal Processing
// Approach to Fair Surface Design", 1995) follows the length and direction of the edges, and so spares the
// features that a mesh was refined for, but it slides vertices along the surface. Here it smooths a copy, the
// guide, and the vertices then only move across the surface to meet that.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "flo/detail/solver/v_cycle.hpp"
#include "flo/detail/surface/shape.hpp"

namespace flo::detail {

struct GraphSmoother {
  /// For each entry of the rings. A row's sum is at most 1.
  Array<float> weights;
  /// How far each vertex of the input is off the mean of its neighbours.
  Array<Float4> first_offsets;
};

/// Edges of more than twice the mean length count for less, so that coarse parts of a mesh are not taken for
/// noise.
template <class Backend>
GraphSmoother build_smoother(Backend& backend, const Surface& surface, const PartValue mean_edge) {
  GraphSmoother smoother{Array<float>(backend, surface.weights.size()),
                         Array<Float4>(backend, surface.vertex_count)};
  const Rings rings = surface.rings();
  const Vec3* x = surface.rest.data();
  float* weights = smoother.weights.data();
  Float4* offsets = smoother.first_offsets.data();
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    const auto faces = [&](Index k) {
      return (rings.left[k] == none ? 0 : 1) + (rings.right[k] == none ? 0 : 1);
    };
    const double per_reach = 1 / (4 * mean_edge(i) * mean_edge(i));
    double total = 0;
    for (Index k = rings.offsets[i]; k < rings.offsets[i + 1]; ++k) total += faces(k);
    Vec3 offset{0, 0, 0};
    for (Index k = rings.offsets[i]; k < rings.offsets[i + 1]; ++k) {
      const Vec3 edge = x[rings.columns[k]] - x[i];
      weights[k] = static_cast<float>(faces(k) / (total * greater(1.0, dot(edge, edge) * per_reach)));
      offset -= weights[k] * edge;
    }
    offsets[i] = narrowed(offset);
  });
  return smoother;
}

/// The guide, as moves from the input, which floats hold well however small a triangle is.
struct Guide {
  const Vec3* rest;
  Float4* moves;
  /// Unit vectors.
  Float4* normals;
  /// How far each vertex is off the mean of its neighbours: along the surface, and in the last lane across
  /// it.
  Float4* offsets;

  [[nodiscard]] FLO_HD Vec3 operator[](Index i) const { return rest[i] + widened(moves[i]).v; }
};

/// Sets the guide's offsets, and its normals if it `turns`. A border is not drawn inwards.
template <class Backend>
void measure_guide(Backend& backend, const Surface& surface, const GraphSmoother& smoother, const Guide guide,
                   bool turns) {
  const Rings rings = surface.rings();
  const std::uint8_t* border = surface.border.data();
  const LaplacianTerm term({0, 0, rings.offsets, rings.columns, smoother.weights.data()}, guide.moves);
  const Float4* first_offsets = smoother.first_offsets.data();
  backend.for_each(turns ? surface.vertex_count : 0, [=] FLO_KERNEL(Index i) {
    const Vec3 own = guide[i];
    Vec3 normal{0, 0, 0};
    for_faces_at(rings, i, [&](Index j, Index apex) { normal += cross(guide[j] - own, guide[apex] - own); });
    guide.normals[i] = narrowed(normalized(normal));
  });
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    const Float4 offset = first_offsets[i] + row_total(rings.offsets, i, term);
    const float height = dot(guide.normals[i], offset);
    guide.offsets[i] = (border[i] == 0 ? 1.0F : 0.0F) * (offset - height * guide.normals[i]) +
                       height * Float4::of(0, 0, 0, 1);
  });
}

/// Evens out the offsets rather than removing them, so that balls and tubes do not shrink. A ripple for which
/// the offset is k times the height is multiplied by 1 - size k^2, and on triangles k is at most 1.5.
template <class Backend>
void smooth_guide(Backend& backend, const Surface& surface, const GraphSmoother& smoother,
                  const std::uint8_t* held, const PartValue size, const Guide guide) {
  const Rings rings = surface.rings();
  const std::uint8_t* border = surface.border.data();
  const LaplacianTerm term({0, 0, rings.offsets, rings.columns, smoother.weights.data()}, guide.offsets);
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    if (held != nullptr && held[i] != 0) return;
    const Float4 excess = row_total(rings.offsets, i, term);
    const Float4 along = (border[i] == 0 ? 1.0F : 0.0F) * (excess - excess[3] * Float4::of(0, 0, 0, 1));
    guide.moves[i] = guide.moves[i] - static_cast<float>(size(i)) * (excess[3] * guide.normals[i] + along);
  });
}

/// Turns each face towards the guide's (Sun, Rosin, Martin and Langbein, "Fast and Effective
/// Feature-Preserving Mesh Denoising", 2007).
template <class Backend>
void level_faces(Backend& backend, const Surface& surface, const Float4* face_normals,
                 const std::uint8_t* held, const Vec3* from, Vec3* to) {
  const Rings rings = surface.rings();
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

/// Sets `result` to the input, smoothed by steps whose sizes add up to each part's amount, and `normals` to
/// the guide's.
template <class Backend>
void smooth_over_graph(Backend& backend, const Surface& surface, const GraphSmoother& smoother,
                       const std::uint8_t* held, const std::vector<double>& amounts, Vec3* normals,
                       Vec3* result) {
  constexpr double largest_step = 0.6;
  const Index count = surface.vertex_count;
  const Array<Float4> vectors = zeros<Float4>(backend, std::size_t{3} * count);
  const Guide guide{surface.rest.data(), vectors.data(), vectors.data() + count,
                    vectors.data() + std::size_t{2} * count};
  const auto steps_for = [](double amount) { return static_cast<int>(std::ceil(amount / largest_step)); };
  const int steps = steps_for(*std::max_element(amounts.begin(), amounts.end()));
  std::vector<double> sizes(amounts.size());
  for (int step = 0; step <= steps; ++step) {
    // The normals change ever more slowly, so they are found after 0, 1, 2, 4 and 8 steps, and at the end.
    measure_guide(backend, surface, smoother, guide, step == steps || (step & (step - 1)) == 0);
    if (step == steps) break;
    std::transform(amounts.begin(), amounts.end(), sizes.begin(),
                   [&](double amount) { return step < steps_for(amount) ? amount / steps_for(amount) : 0; });
    smooth_guide(backend, surface, smoother, held, PerPart(backend, surface.parts(), sizes).view(), guide);
  }
  backend.for_each(count, [=] FLO_KERNEL(Index i) {
    result[i] = guide.rest[i] + widened(dot(guide.normals[i], guide.moves[i]) * guide.normals[i]).v;
  });
  const Face* faces = surface.connectivity.faces.data();
  const Array<Float4> of_faces(backend, surface.face_count);
  Float4* face_normals = of_faces.data();
  backend.for_each(surface.face_count, [=] FLO_KERNEL(Index f) {
    face_normals[f] = narrowed(
        normalized(area_vector(edges_of(guide[faces[f][0]], guide[faces[f][1]], guide[faces[f][2]]))));
  });
  for (int round = 0; round < 2; ++round) {
    level_faces(backend, surface, face_normals, held, result, normals);
    level_faces(backend, surface, face_normals, held, normals, result);
  }
  backend.for_each(count, [=] FLO_KERNEL(Index i) { normals[i] = widened(guide.normals[i]).v; });
}

}  // namespace flo::detail
