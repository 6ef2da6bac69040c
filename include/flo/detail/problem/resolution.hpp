// Whether a mesh is fine enough for the shape that it has taken.
#pragma once

#include <vector>

#include "flo/detail/descent/evaluation.hpp"
#include "flo/terms/helfrich.hpp"

namespace flo::detail {

struct BendingSums {
  /// The estimate that errs on the high side.
  double willmore;
  double helfrich;
  /// The integral of H.
  double curvature;
  double volume;

  FLO_HD friend BendingSums operator+(const BendingSums& a, const BendingSums& b) {
    return {a.willmore + b.willmore, a.helfrich + b.helfrich, a.curvature + b.curvature, a.volume + b.volume};
  }
};

/// For each component.
template <class Backend>
std::vector<BendingSums> sum_bending(Backend& backend, const Surface& surface, const Views views,
                                     const KernelRun<HelfrichKernel> own = {}) {
  const Array<BendingSums> totals(backend, surface.parts().count);
  sum_over_vertices(backend, surface, totals.data(), [=] FLO_KERNEL(Index i) {
    const StarView<double> star = views.star(i);
    StarDerivatives<double> unused{};
    return BendingSums{
        HelfrichKernel().on_star(star, unused), own.count > 0 ? own.items->on_star(star, unused) : 0,
        star.mass * mean_curvature(star, 0.0, unused), dot(star.position, star.volume_gradient) / 3};
  });
  return downloaded(backend, totals);
}

/// The two estimates of the Willmore energy lie on either side of the truth.
class Resolution {
 public:
  static constexpr const char* warning =
      "the mesh is coarse for this shape, so its energy is uncertain by more than 5%; subdivide it";
  static constexpr const char* too_coarse =
      "the mesh cannot follow the shape, as at a narrow neck or a long limb; give it more and evener "
      "triangles, or round it with flow first";

  Resolution() = default;
  Resolution(double high, double low, double distortion)
      : uncertainty_((high - low) / greater(high, 1.0)), distortion_(distortion) {}

  [[nodiscard]] bool is_doubtful() const { return uncertainty_ > 0.05; }
  /// Empty unless the mesh has also been distorted to hide its curvature.
  [[nodiscard]] const char* reason() const {
    return uncertainty_ > 0.08 && distortion_ > 2 ? too_coarse : "";
  }

 private:
  double uncertainty_ = 0;
  double distortion_ = 1;
};

}  // namespace flo::detail
