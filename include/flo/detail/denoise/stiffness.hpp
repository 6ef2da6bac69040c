#pragma once

// How firmly each hinge is drawn to its expected bend. The stiffness falls as the excess grows, which is
// reweighted least squares for a penalty that prefers one sharp crease to many soft ones. It also falls where
// the surface is rough or strongly curved, so that a statue keeps its detail and is not cut into facets.

#include <cmath>

#include "flo/detail/denoise/bends.hpp"

namespace flo::detail::denoising {

/// Stiffness = `scale` / a power of the sum of the squares of the excess, `floor` and the terms for detail,
/// with lengths in tenths of the noise.
struct Penalty {
  float scale;
  float floor;
};

/// A hinge's stiffness is a product of powers. These, and the penalties below, trade sharp creases against
/// smooth curves.
inline constexpr float power_of_length = 0.75F;
inline constexpr float power_of_smallness = -0.23F;
inline constexpr float power_of_misfit = -0.82F;
inline constexpr float power_of_noise = -0.2F;
/// Beside the hinge's own misfit, these weigh the roughness around it, that of the whole surface, and its
/// expected bend.
inline constexpr float weight_of_nearby = 0.5F;
inline constexpr float weight_of_overall = 1.45F;
inline constexpr float weight_of_bend = 0.35F;

/// The first rounds are nearly convex, so that the data decide where the creases are. `progress` runs from 0
/// to 1.
inline Penalty penalty_at(double progress) {
  const auto between = [&](double first, double last) {
    return static_cast<float>(first * std::pow(last / first, progress));
  };
  return {between(36, 70), between(0.32, 0.23)};
}

/// The mean size of the excess around each face, and in `typical` the mean of its root.
template <class Backend>
Array<float> roughness_of_faces(Backend& backend, Index face_count, const HingeMesh mesh, const Bend* bends,
                                double* typical) {
  const Array<float> own_values(backend, face_count);
  Array<float> blurred_values(backend, face_count);
  float* own = own_values.data();
  float* blurred = blurred_values.data();
  backend.for_each(face_count, [=] FLO_KERNEL(Index f) {
    float total = 0;
    mesh.for_sides_of(f, [&](int, Index h, Index) {
      total += bends[h].smoothness * std::fabs(bends[h].actual - bends[h].expected);
    });
    own[f] = total / 3;
  });
  sum_into(backend, typical, face_count, [=] FLO_KERNEL(Index f) {
    blurred[f] = greater(blurred_at(mesh, bends, own, f), 0.0F);
    return double{std::sqrt(blurred[f])} / face_count;
  });
  return blurred_values;
}

struct Scales {
  Noise noise;
  double mean_edge;
};

template <class Backend>
Array<float> stiffness_of_hinges(Backend& backend, Index face_count, const HingeMesh mesh,
                                 const Bends& measured, Scales scales, Penalty penalty) {
  const HingeFrame* frames = measured.frames.data();
  const Bend* bends = measured.bends.data();
  const Array<double> typical_root(backend, 1);
  const Array<float> of_faces = roughness_of_faces(backend, face_count, mesh, bends, typical_root.data());
  const double* root = typical_root.data();
  const float* roughness = of_faces.data();
  Array<float> result(backend, mesh.count);
  float* stiffness = result.data();
  const auto per_edge = static_cast<float>(1 / scales.mean_edge);
  // That of two equilateral faces of the mean edge length.
  const auto usual_angle_per_bend = static_cast<float>(4 / std::sqrt(3.0) / scales.mean_edge);
  backend.for_each_costly(mesh.count, [=] FLO_KERNEL(Index h) {
    const auto noise = static_cast<float>(scales.noise.at(mesh.hinges[h]));
    const float nearby = (roughness[mesh.faces[h].left] + roughness[mesh.faces[h].right]) / 2;
    const auto overall = static_cast<float>(*root * *root);
    const Float4 terms =
        (10 / noise) * Float4::of(bends[h].actual - bends[h].expected, weight_of_nearby * nearby,
                                  weight_of_overall * overall, weight_of_bend * bends[h].expected);
    // A long edge stands for more of the surface, and a mesh has small triangles where it has detail.
    const float length = bends[h].edge_length * per_edge;
    const float smallness = frames[h].angle_per_bend() / usual_angle_per_bend;
    const float exponent = power_of_noise * std::log(5 * noise * per_edge) +
                           power_of_length * std::log(length) + power_of_smallness * std::log(smallness) +
                           power_of_misfit * std::log(dot(terms, terms) + penalty.floor * penalty.floor);
    stiffness[h] = smallness > 0 ? penalty.scale * std::exp(exponent) : 0;
  });
  return result;
}

}  // namespace flo::detail::denoising
