// Whether a mesh is fine enough for the shape that it has taken.
#pragma once

#include <string>
#include <vector>

#include "flo/detail/core/short_text.hpp"
#include "flo/detail/problem/formulation.hpp"

namespace flo::detail {

struct BendingSums {
  /// Between the two estimates of the Willmore energy. This and the faceting leave out held vertices.
  double gap;
  double helfrich;
  /// The integral of H.
  double curvature;
  double volume;
  /// The area that the faces have because they are tilted against the smooth surface, which a tension weighs.
  double faceting;

  FLO_HD friend BendingSums operator+(const BendingSums& a, const BendingSums& b) {
    return {a.gap + b.gap, a.helfrich + b.helfrich, a.curvature + b.curvature, a.volume + b.volume,
            a.faceting + b.faceting};
  }
};

/// For each component.
template <class Backend>
std::vector<BendingSums> sum_bending(Backend& backend, const Surface& surface, const Views views,
                                     const std::uint8_t* held, const KernelRun<HelfrichKernel> own = {}) {
  const Array<BendingSums> totals(backend, surface.parts().count);
  sum_over_vertices(backend, surface, totals.data(), [=] FLO_KERNEL(Index i) {
    const StarView<double> star = views.star(i);
    StarDerivatives<double> unused{};
    return BendingSums{
        is_held(held, i) ? 0
                         : HelfrichKernel().on_star(star, unused) - WillmoreKernel().on_star(star, unused),
        own.count > 0 ? own.items->on_star(star, unused) : 0, star.mass * mean_curvature(star, 0.0, unused),
        dot(star.position, star.volume_gradient) / 3,
        star.is_interior && !is_held(held, i) ? (star.mass - norm(star.volume_gradient)) / 4 : 0};
  });
  return downloaded(backend, totals);
}

/// The two estimates of the Willmore energy lie on either side of the truth, so their gap bounds the error of
/// the bending. Under tension, the faceting adds to it.
class Resolution {
 public:
  Resolution() = default;
  /// `low` is the report's energy, and the multipliers are those of the equilibrium's constraints.
  template <class Backend>
  Resolution(const Formulation<Backend>& formulation, const std::vector<BendingSums>& sums, double low,
             const std::vector<double>& multipliers) {
    const GuardNeeds needs = formulation.needs();
    const std::vector<HeldQuantity> held = formulation.quantities();
    const bool holds_area = !held.empty() && held[0].measure.kind == Measure::Kind::area &&
                            held[0].measure.domain.values == nullptr;
    double gap = 0;
    double faceting = 0;
    double tension_error = 0;
    for (std::size_t part = 0; part < sums.size(); ++part) {
      gap += sums[part].gap;
      faceting += sums[part].faceting;
      tension_error +=
          std::abs(needs.tension / (4 * pi) + (holds_area ? multipliers[part * held.size()] : 0)) *
          sums[part].faceting;
    }
    error_ = needs.bending > 0 ? (positive_part(gap) + tension_error / needs.bending) / greater(low, 1.0)
                               : faceting / formulation.mesh().rest_area();
  }

  /// As a share of the energy.
  [[nodiscard]] double error() const { return error_; }

  /// Empty unless the energy may be off by too much. `remedy` is how the caller asks for remeshing.
  [[nodiscard]] std::string reason(const std::string& remedy) const {
    if (error_ <= tolerated_error) return "";
    return "the mesh cannot follow the shape, so its energy may be off by " + percent(error_) +
           " or more; use " + remedy;
  }

 private:
  static constexpr double tolerated_error = 0.05;

  double error_ = 0;
};

}  // namespace flo::detail
