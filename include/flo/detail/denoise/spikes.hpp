#pragma once

// A spike is a vertex that stands far off the planes of the faces around its ring, while its neighbours do
// not. A corner is none, since it lies in those planes.

#include <cmath>
#include <cstdint>

#include "flo/detail/denoise/hinges.hpp"
#include "flo/detail/surface/holding.hpp"
#include "flo/detail/surface/shape.hpp"

namespace flo::detail::denoising {

/// A vertex with more neighbours is the tip of a cone that was meant.
inline constexpr int most_neighbours_of_spike = 12;

class SmallMedian {
 public:
  FLO_HD void add(double value) {
    if (count_ == most_neighbours_of_spike) return;
    int place = count_++;
    for (; place > 0 && sorted_[place - 1] > value; --place) sorted_[place] = sorted_[place - 1];
    sorted_[place] = value;
  }
  [[nodiscard]] FLO_HD double value() const {
    return count_ < 2 ? 0 : (sorted_[(count_ - 1) / 2] + sorted_[count_ / 2]) / 2;
  }

 private:
  double sorted_[most_neighbours_of_spike];  // NOLINT(modernize-avoid-c-arrays): used in kernels
  int count_ = 0;
};

/// How far a point in the place of vertex i lies above the faces beyond the ring.
FLO_HD inline double height_over_ring(const HingeMesh& mesh, const Vec3* x, Index i, Vec3 point) {
  SmallMedian heights;
  for (Index k = mesh.member_offsets[i], end = mesh.member_offsets[i + 1]; k < end; ++k) {
    const Index role = mesh.members[k] & 3;
    if (role < 2) continue;
    const Hinge hinge = mesh.hinges[mesh.members[k] >> 2];
    const Spokes spokes(x, hinge);
    const Vec3 beyond = role == 2 ? cross(spokes.right, spokes.head) : cross(spokes.head, spokes.left);
    heights.add(dot(normalized(beyond), point - x[hinge.tail]));
  }
  return heights.value();
}

/// The faces at a vertex, as far as they do not depend on it.
struct Link {
  Vec3 middle{0, 0, 0};
  Vec3 normal{0, 0, 0};
  double edge_length = 0;
  int edges = 0;

  FLO_HD Link(const Rings& rings, const Vec3* x, Index i) {
    for_faces_at(rings, i, [&](Index j, Index apex) {
      middle += 0.5 * (x[j] + x[apex]);
      edge_length += norm(x[j] - x[apex]);
      ++edges;
    });
    middle = (1.0 / edges) * middle;
    edge_length /= edges;
    for_faces_at(rings, i, [&](Index j, Index apex) { normal += cross(x[j] - middle, x[apex] - middle); });
    normal = normalized(normal);
  }
};

/// The vertices that stand out alone, whether or not they are high enough to be spikes.
struct Impulses {
  double count = 0;
  double squared_heights = 0;
  double spikes = 0;
  double free_vertices = 0;

  FLO_HD friend Impulses operator+(const Impulses& a, const Impulses& b) {
    return {a.count + b.count, a.squared_heights + b.squared_heights, a.spikes + b.spikes,
            a.free_vertices + b.free_vertices};
  }
};

/// Copies x to `result`, with the spikes put back among their neighbours. Returns the impulses that are left.
template <class Backend>
Impulses remove_spikes(Backend& backend, const Surface& surface, const HingeMesh mesh,
                       const std::uint8_t* held, const Vec3* x, Vec3* result) {
  const Rings rings = surface.rings();
  const std::uint8_t* border = surface.border.data();
  const Array<float> all_heights(backend, surface.vertex_count);
  float* heights = all_heights.data();
  // The surface has the area of the unit sphere. What stands on a larger base is part of the shape.
  const double widest_edge = 0.15 / std::sqrt(surface.area_share());
  const auto total = sum<double>(backend, surface.vertex_count, [=] FLO_KERNEL(Index i) {
    heights[i] = static_cast<float>(std::fabs(height_over_ring(mesh, x, i, x[i])));
    return double{heights[i]};
  });
  // The tallest peaks of heavy noise stay under this, and the fit does better with them.
  const double tallest_noise = 6 * total / surface.vertex_count;
  return sum<Impulses>(backend, surface.vertex_count, [=] FLO_KERNEL(Index i) {
    // In lengths of the ring's edges.
    constexpr double least_impulse = 0.15;
    constexpr double least_spike = 1;
    constexpr double least_contrast = 4;
    result[i] = x[i];
    if (is_held(held, i)) return Impulses{};
    const Impulses ordinary{0, 0, 0, 1};
    SmallMedian around;
    for (Index k = rings.offsets[i]; k < rings.offsets[i + 1]; ++k) around.add(heights[rings.columns[k]]);
    const double height = heights[i];
    if (height <= least_contrast * around.value()) return ordinary;
    const Link link(rings, x, i);
    // Where a face is seen at a grazing angle, its vertex is far from the planes around but not from the
    // ring.
    const double over_link = dot(link.normal, x[i] - link.middle);
    const double size = lesser(height, std::fabs(over_link));
    if (link.edges > most_neighbours_of_spike || link.edge_length > widest_edge || size < 0.6 * height ||
        size <= least_impulse * link.edge_length)
      return ordinary;
    // The few faces beside a border say less.
    if (height < tallest_noise || size < (border[i] != 0 ? 2.5 : 1) * least_spike * link.edge_length)
      return Impulses{1, height * height, 0, 1};
    // A spike along an oblique ray has its foot elsewhere.
    const Vec3 foot = x[i] - over_link * link.normal;
    const bool keeps_foot = norm(foot - link.middle) < (border[i] != 0 ? 1.5 : 0.4) * link.edge_length;
    const Vec3 base = keeps_foot ? foot : link.middle;
    result[i] = base - height_over_ring(mesh, x, i, base) * link.normal;
    return Impulses{0, 0, 1, 1};
  });
}

}  // namespace flo::detail::denoising
