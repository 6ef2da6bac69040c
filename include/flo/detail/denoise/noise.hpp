#pragma once

// Estimates the standard deviation of the noise, and makes the first guess at the shape under it.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "flo/detail/denoise/bends.hpp"
#include "flo/detail/surface/holding.hpp"

namespace flo::detail::denoising {

/// From a vertex to the mean of its neighbours, and the mean of the squared lengths of its edges.
struct Umbrella {
  Vec3 offset{0, 0, 0};
  double squared_length = 0;

  FLO_HD Umbrella(const Rings& rings, const Vec3* x, Index i) {
    const double share = 1.0 / (rings.offsets[i + 1] - rings.offsets[i]);
    for (Index k = rings.offsets[i], end = rings.offsets[i + 1]; k < end; ++k) {
      const Vec3 edge = x[rings.columns[k]] - x[i];
      offset += share * edge;
      squared_length += share * dot(edge, edge);
    }
  }
};

/// Sets x to the input, blurred the more the shorter the edges are beside the noise.
template <class Backend>
void blur_input(Backend& backend, const Surface& surface, const std::uint8_t* held, const Vec3* input,
                Noise noise, Vec3* x) {
  const Rings rings = surface.rings();
  const Array<Vec3> scratch(backend, surface.vertex_count);
  const Vec3* from = input;
  for (Vec3* to : {scratch.data(), x, scratch.data(), x}) {
    backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
      const Umbrella umbrella(rings, from, i);
      const double reach = 11 * noise.at(i) * noise.at(i);
      to[i] = is_held(held, i)
                  ? from[i]
                  : from[i] + (0.7 * reach / (reach + umbrella.squared_length)) * umbrella.offset;
    });
    from = to;
  }
}

/// The deviation of a normal distribution, from the size that 30% of the values stay under. A third of the
/// hinges of a box are flat, so even the coarsest clean part has none.
inline double deviation_of(std::vector<float>& sizes) {
  constexpr double share = 0.3;
  constexpr double of_unit_normal = 0.3853;
  const auto place = sizes.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(sizes.size()));
  std::nth_element(sizes.begin(), place, sizes.end());
  return *place / of_unit_normal;
}

struct Sample {
  float bend, excess;
};

/// From the input's bends in the measured frames, where it is free to move. Flat faces show the noise in the
/// bends themselves, and curved ones in their excess over what is expected. Too few hinges show nothing.
template <class Backend>
double estimate_noise(Backend& backend, const Vec3* input, const HingeMesh mesh, const std::uint8_t* held,
                      const Bends& measured) {
  constexpr std::size_t fewest_hinges = 100;
  /// The expected bends have taken up part of the noise.
  constexpr double excess_to_noise = 1.15;
  // A region may be a small part of the mesh.
  const Index count = held != nullptr ? mesh.count : lesser(mesh.count, 1 << 16);
  const Array<Sample> taken(backend, count);
  Sample* samples = taken.data();
  const HingeFrame* frames = measured.frames.data();
  const Bend* bends = measured.bends.data();
  backend.for_each(count, [=] FLO_KERNEL(Index k) {
    const Index h = count == mesh.count ? k : static_cast<Index>(scrambled(k) % mesh.count);
    const Hinge hinge = mesh.hinges[h];
    const auto bend = static_cast<float>(frames[h].bend_of(Spokes(input, hinge)));
    const bool counts =
        frames[h].angle_per_bend() > 0 && !is_held(held, hinge.tail) && !is_held(held, hinge.head);
    samples[k] = {counts ? std::fabs(bend) : -1, std::fabs(bend - bends[h].expected)};
  });
  std::vector<float> plain;
  std::vector<float> excess;
  for (const Sample& sample : downloaded(backend, taken)) {
    if (sample.bend < 0) continue;
    plain.push_back(sample.bend);
    excess.push_back(sample.excess);
  }
  if (plain.size() < fewest_hinges) return 0;
  return lesser(deviation_of(plain), excess_to_noise * deviation_of(excess));
}

/// The correlation between neighbours of the heights that were taken off the input.
template <class Backend>
double correlation_of_removal(Backend& backend, const Surface& surface, const Vec3* input, const Vec3* x,
                              const Float4* normals) {
  const Face* faces = surface.connectivity.faces.data();
  const auto sums = sum<Sums<2>>(backend, surface.face_count, [=] FLO_KERNEL(Index f) {
    const auto height = [&](Index i) { return dot(widened(normals[i]).v, input[i] - x[i]); };
    const Vec3 h{height(faces[f][0]), height(faces[f][1]), height(faces[f][2])};
    return Sums<2>{{dot(h, Vec3{h.y, h.z, h.x}), dot(h, h)}};
  });
  return sums[1] > 0 ? sums[0] / sums[1] : 0;
}

}  // namespace flo::detail::denoising
