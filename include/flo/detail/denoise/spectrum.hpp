#pragma once

// Noise that the hinges miss, because it is shared by neighbours, rounded to steps, or on a part only. The
// heights of a shape grow with the scale at which they are measured, and those of noise do not.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "flo/detail/denoise/untangling.hpp"

namespace flo::detail::denoising {

/// From 0 at `from` to 1 at `to`, so that no estimate jumps.
FLO_HD inline double ramp(double value, double from, double to) {
  return lesser(greater((value - from) / (to - from), 0.0), 1.0);
}

/// Both run from 0 to 1.
struct Sampling {
  /// It is 0 for a small or a designed mesh, whose every vertex is a feature.
  double likeness_to_scan;
  /// It is 0 for a mesh that has been thinned out, whose triangles are as large as its shape allows.
  double evenness;
};

template <class Backend>
Sampling sampling_of(Backend& backend, const Surface& surface, double mean_edge) {
  const Face* faces = surface.connectivity.faces.data();
  const Vec3* x = surface.rest.data();
  const double share = 1.0 / surface.face_count;
  const auto sums = sum<Sums<3>>(backend, surface.face_count, [=] FLO_KERNEL(Index f) {
    constexpr double sliver = 0.0625;
    const Edges edges = edges_of(x, faces[f]);
    const double size = std::log((norm(edges[0]) + norm(edges[1]) + norm(edges[2])) / mean_edge + 0.01);
    return Sums<3>{{thickness_of(edges) < sliver ? share : 0, share * size, share * size * size}};
  });
  // The surface has the area of the unit sphere, so these edges are those of 600 and 1,200 vertices.
  return {ramp(mean_edge * std::sqrt(surface.area_share()), 0.155, 0.11) * ramp(sums[0], 0.35, 0.25),
          ramp(std::sqrt(greater(sums[2] - sums[1] * sums[1], 0.0)), 0.62, 0.5)};
}

template <class Backend>
Array<Float4> diffused(Backend& backend, const Rings rings, const Array<Float4>& values, int passes) {
  Array<Float4> result(backend, values.size());
  Array<Float4> scratch(backend, values.size());
  const Float4* from = values.data();
  for (int pass = 0; pass < passes; ++pass) {
    std::swap(result, scratch);
    Float4* to = result.data();
    backend.for_each(static_cast<Index>(values.size()), [=] FLO_KERNEL(Index i) {
      const Index begin = rings.offsets[i];
      const Index end = rings.offsets[i + 1];
      Float4 total = Float4::zero();
      for (Index k = begin; k < end; ++k) total = total + from[rings.columns[k]];
      to[i] = 0.4F * from[i] + (0.6F / static_cast<float>(end - begin)) * total;
    });
    from = to;
  }
  return result;
}

/// For each vertex, the roots of its heights in three bands, each of twice the area of the last. Roots give
/// creases little weight in a mean. The last lane is the second with its sign.
template <class Backend>
Array<Float4> band_heights(Backend& backend, const Surface& surface, const Vec3* x) {
  const Rings rings = surface.rings();
  std::vector<Array<Float4>> shapes;
  Float4* input = shapes.emplace_back(backend, surface.vertex_count).data();
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) { input[i] = narrowed(x[i]); });
  for (const int passes : {1, 1, 2, 4, 8}) shapes.push_back(diffused(backend, rings, shapes.back(), passes));
  const Float4* one = shapes[1].data();
  const Float4* two = shapes[2].data();
  const Float4* four = shapes[3].data();
  const Float4* eight = shapes[4].data();
  const Float4* sixteen = shapes[5].data();
  backend.for_each_costly(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    const auto spoke = [&](Index j) { return widened(four[j] - four[i]).v; };
    Vec3 around{0, 0, 0};
    for_faces_at(rings, i, [&](Index j, Index apex) { around += cross(spoke(j), spoke(apex)); });
    const Float4 normal = narrowed(normalized(around));
    // Constant curvature moves a vertex twice as far in twice the passes, and so cancels.
    const auto band = [&](const Float4* fine, const Float4* middle, const Float4* coarse) {
      return dot(normal, 2 * (fine[i] - middle[i]) - (middle[i] - coarse[i]));
    };
    const auto root = [](float height) { return std::sqrt(std::fabs(height)); };
    const float second = band(two, four, eight);
    input[i] = Float4::of(root(band(one, two, four)), root(second), root(band(four, eight, sixteen)),
                          std::copysign(root(second), second));
  });
  return std::move(shapes.front());
}

/// The usual heights near a vertex.
struct Bands {
  double fine, middle, coarse;
  /// From 1 where the heights have both signs, to 0 on a thin limb, which smoothing shrinks to nothing.
  double mixture;

  FLO_HD static Bands of(const Float4& roots) {
    return {roots[0] * roots[0], roots[1] * roots[1], roots[2] * roots[2],
            roots[1] > 0 ? ramp(std::fabs(roots[3]) / roots[1], 0.6, 0.4) : 0};
  }
};

/// Noise is everywhere and detail is not, so the smoothest places show the noise.
template <class Backend>
Bands quietest_bands(Backend& backend, const Array<Float4>& roots, const std::uint8_t* held) {
  const auto vertex_count = static_cast<Index>(roots.size());
  const Index count = held != nullptr ? vertex_count : lesser(vertex_count, 1 << 13);
  const Array<Bands> taken(backend, count);
  Bands* samples = taken.data();
  const Float4* of_vertex = roots.data();
  backend.for_each(count, [=] FLO_KERNEL(Index k) {
    const Index i = count == vertex_count ? k : static_cast<Index>(scrambled(k) % vertex_count);
    samples[k] = is_held(held, i) ? Bands{-1, 0, 0, 0} : Bands::of(of_vertex[i]);
  });
  std::vector<Bands> all = downloaded(backend, taken);
  all.erase(std::remove_if(all.begin(), all.end(), [](const Bands& b) { return b.fine < 0; }), all.end());
  if (all.empty()) return {};
  const auto low = [&](double Bands::*band, std::size_t percent) {
    const auto place = all.begin() + static_cast<std::ptrdiff_t>(all.size() * percent / 100);
    std::nth_element(all.begin(), place, all.end(),
                     [=](const Bands& a, const Bands& b) { return a.*band < b.*band; });
    return *place.*band;
  };
  return {low(&Bands::fine, 15), low(&Bands::middle, 15), low(&Bands::coarse, 15), low(&Bands::mixture, 40)};
}

/// What the fit should assume for noise that neighbours share, or 0. `white` is what the hinges have found.
inline double correlated_noise(const Bands& quiet, double white, double mean_edge, double evenness) {
  if (!(lesser(quiet.fine, quiet.middle) > 0)) return 0;
  // A clean scan's heights grow by at least 2^0.39 from band to band, and faster if its mesh is coarse.
  const double growth = std::log2(lesser(quiet.middle / quiet.fine, quiet.coarse / quiet.middle));
  const double heaviness = ramp(quiet.middle / mean_edge, 0.02, 0.03);
  const double sureness = ramp(growth - 0.2 * heaviness * evenness, 0.36, 0.27) * quiet.mixture;
  // White noise is eight times its heights in the middle band.
  const double unexplained = ramp(white / quiet.middle, 5.6, 4.9);
  // Light noise that grows is partly a statue's grain. Heavy noise goes on beyond the last band.
  const double light = 6.5 * lesser(quiet.middle, quiet.coarse) * ramp(growth, 0.3, 0.1);
  const double size = (1 - heaviness) * light + heaviness * 13 * quiet.coarse;
  return sureness * unexplained * size;
}

/// Sets each vertex's noise: `usual`, unless it is clearly louder or quieter there.
template <class Backend>
void set_local_noise(Backend& backend, const Array<Float4>& roots, const Bands quiet, double usual,
                     bool is_correlated, float* noise) {
  const Float4* of_vertex = roots.data();
  constexpr double white_per_fine = 5.5;
  // The quietest places are about this much under the mean.
  const double per_fine = is_correlated ? usual / (1.2 * quiet.fine) : white_per_fine;
  const double own_growth = is_correlated ? greater(quiet.middle / quiet.fine, 0.9) : 0.9;
  backend.for_each(static_cast<Index>(roots.size()), [=] FLO_KERNEL(Index i) {
    const Bands near = Bands::of(of_vertex[i]);
    const double local = per_fine * near.fine;
    const double sureness =
        near.fine > 0 ? ramp(near.middle / near.fine / own_growth, 1.12, 1) * near.mixture : 0;
    const double excess = greater(local - usual, 0.0);
    const double louder = excess > 0 ? sureness * ramp(excess / local, 0.2, 0.45) * excess : 0;
    noise[i] = static_cast<float>(lesser(usual + louder, greater(3 * local, 0.1 * usual)));
  });
}

}  // namespace flo::detail::denoising
