#pragma once

// What is wrong with the input: its spikes, and its noise at each vertex.

#include <cmath>
#include <cstdint>
#include <optional>

#include "flo/detail/denoise/spectrum.hpp"
#include "flo/detail/denoise/spikes.hpp"

namespace flo::detail::denoising {

/// Less turns a face by under a hundredth of a degree, and may be the rounding of a file.
inline constexpr double least_noise_in_edges = 1e-4;

struct Survey {
  /// The input without its spikes.
  Array<Vec3> input;
  Index spikes = 0;
  /// The mean over the free vertices, or 0 if none was found.
  double noise = 0;
  /// Each vertex's noise over that. It is empty if they are all alike.
  Array<float> ratios;
  /// The noise is at least this, however much the heights that are taken off resemble detail.
  double sure_noise = 0;
};

template <class Backend>
class Surveyor {
 public:
  Surveyor(Backend& backend, const Surface& surface, HingeMesh mesh, const std::uint8_t* held,
           double mean_edge)
      : backend_(backend), surface_(surface), mesh_(mesh), held_(held), mean_edge_(mean_edge) {}

  Survey run(std::optional<double> known_noise, const Bends& scratch) {
    const Sampling sampling = sampling_of(backend_, surface_, mean_edge_);
    const double likeness = sampling.likeness_to_scan;
    const double of_impulses = likeness * take_input(likeness > 0.5);
    if (known_noise) {
      survey_.sure_noise = survey_.noise = *known_noise;
      return std::move(survey_);
    }
    const double white = white_noise(scratch);
    survey_.noise = greater(white, of_impulses);
    if (likeness > 0) look_at_bands(white, sampling);
    if (survey_.noise <= least_noise_in_edges * mean_edge_) survey_.noise = 0;
    return std::move(survey_);
  }

  /// Divides the vertices' noise by its mean, which it returns.
  double to_ratios(float* noise) {
    const std::uint8_t* held = held_;
    const auto sums = sum<Sums<2>>(backend_, surface_.vertex_count, [=] FLO_KERNEL(Index i) {
      return is_held(held, i) ? Sums<2>{} : Sums<2>{{noise[i], 1}};
    });
    if (!(sums[0] > 0)) return 0;
    const auto mean = static_cast<float>(sums[0] / sums[1]);
    backend_.for_each(surface_.vertex_count,
                      [=] FLO_KERNEL(Index i) { noise[i] = greater(noise[i] / mean, 0.01F); });
    return mean;
  }

 private:
  /// Returns the noise that the fit should assume to remove the smaller impulses, if they are many.
  double take_input(bool without_spikes) {
    survey_.input = Array<Vec3>(backend_, surface_.vertex_count);
    Vec3* input = survey_.input.data();
    if (!without_spikes) {
      backend_.copy(input, surface_.rest.data(), survey_.input.size() * sizeof(Vec3));
      return 0;
    }
    Impulses left = remove_spikes(backend_, surface_, mesh_, held_, surface_.rest.data(), input);
    survey_.spikes = static_cast<Index>(left.spikes);
    // One spike can hide its neighbour.
    if (left.spikes > 0) {
      Array<Vec3> again(backend_, surface_.vertex_count);
      left = remove_spikes(backend_, surface_, mesh_, held_, input, again.data());
      survey_.spikes += static_cast<Index>(left.spikes);
      survey_.input = std::move(again);
    }
    if (left.count == 0) return 0;
    return ramp(left.count / left.free_vertices, 0.02, 0.035) * 0.3 *
           std::sqrt(left.squared_heights / left.count);
  }

  /// Heavy noise hides itself by tilting the frames, so each estimate is made in a shape blurred by the last.
  double white_noise(const Bends& bends) {
    const Vec3* input = survey_.input.data();
    const Array<Vec3> blurred(backend_, surface_.vertex_count);
    double noise = 0;
    for (int estimate = 0; estimate < 3; ++estimate) {
      if (estimate > 0) blur_input(backend_, surface_, held_, input, {noise}, blurred.data());
      measure_bends(backend_, surface_, mesh_, estimate > 0 ? blurred.data() : input, {noise},
                    Creases::by_angle, bends);
      noise = estimate_noise(backend_, input, mesh_, held_, bends);
      if (noise <= least_noise_in_edges * mean_edge_) return 0;
    }
    return noise;
  }

  void look_at_bands(double white, const Sampling& sampling) {
    const Rings rings = surface_.rings();
    const Array<Float4> near =
        diffused(backend_, rings, band_heights(backend_, surface_, survey_.input.data()), 12);
    const Bands quiet = quietest_bands(backend_, near, held_);
    const double correlated =
        sampling.likeness_to_scan * correlated_noise(quiet, white, mean_edge_, sampling.evenness);
    const double usual = greater(survey_.noise, correlated);
    survey_.ratios = Array<float>(backend_, surface_.vertex_count);
    set_local_noise(backend_, diffused(backend_, rings, near, 20), quiet, usual, correlated > white,
                    survey_.ratios.data());
    survey_.noise = to_ratios(survey_.ratios.data());
    if (correlated > 0) survey_.sure_noise = survey_.noise * correlated / usual;
  }

  Backend& backend_;
  const Surface& surface_;
  HingeMesh mesh_;
  const std::uint8_t* held_;
  double mean_edge_;
  Survey survey_;
};

}  // namespace flo::detail::denoising
