// What the flow's descent lowers: the cost C, and the terms that keep a mesh from lowering it by cheating.
// Its curvature errs on the high side, or descent would learn to hide bending between the vertices.
#pragma once

#include <cmath>
#include <cstddef>
#include <memory>

#include "flo/detail/contact/contact_term.hpp"
#include "flo/detail/flow/incumbent.hpp"
#include "flo/terms/area_change.hpp"
#include "flo/terms/area_floor.hpp"
#include "flo/terms/distortion.hpp"
#include "flo/terms/folds.hpp"
#include "flo/terms/helfrich.hpp"
#include "flo/terms/sphere.hpp"

namespace flo::detail {

using FlowKernels =
    TermList<HelfrichKernel, FoldsKernel, DistortionKernel, AreaFloorKernel, AreaChangeKernel, SphereKernel>;

template <class Backend>
class FlowEnergy {
 public:
  /// The setting must outlive this.
  FlowEnergy(Backend& backend, const FlowSetting& setting, const Vec3* x)
      : backend_(backend),
        mesh_(backend, setting.surface),
        energy_(backend, mesh_),
        price_(greater(setting.price, least_price * setting.surface.area_share())),
        distortion_(energy_.add(distortion(first_rounding), price_, x)),
        sphere_(energy_.add(terms::Sphere(), 0, x)) {
    energy_.add(terms::Helfrich(), 1, x);
    energy_.add(terms::Folds(), folds_weight, x);
    energy_.add(terms::AreaFloor(), floor_weight, x);
    // A free surface is scaled back afterwards, so its area need only not drift. A held one would lower W by
    // swelling into bubbles, but may lose the area of its bumps, and between a held boundary may become a
    // minimal surface.
    const terms::AreaChange when_held{30, setting.surface.entire().is_closed() ? 0.5 : 0};
    energy_.add(setting.held == nullptr ? terms::AreaChange{0.1, 0.1} : when_held,
                std::pow(setting.surface.area_share(), 2), x);
  }

  void add_contact() { energy_.add(std::make_unique<ContactTerm<Backend>>(backend_, mesh_), 1); }
  [[nodiscard]] const Discretization& mesh() const { return mesh_; }

  /// The kink of q - 1 is rounded widely at first, which is quick.
  static constexpr double first_rounding = 0.02;

  [[nodiscard]] TermSum<Backend, FlowKernels> sum() const { return energy_.sum(); }

  void round_price(double rounding, const Vec3* x) {
    energy_.replace(distortion_, distortion(rounding), price_, x);
  }

  /// Draws the positions x to the sphere that fits them best, 16 times as hard at each stage from 0.
  void draw_to_sphere(int stage, const Vec3* x) {
    const double weight = 20 * std::pow(16, stage);
    const Ball ball = fetch(backend_, fit_balls(backend_, mesh_.surface, x).data());
    const double facing = lesser(terms::Sphere().facing, mesh_.surface.face_count / weight);
    energy_.replace(sphere_, terms::Sphere{ball.centre, ball.radius, 0.6 * most_off_sphere, facing}, weight,
                    x);
  }

 private:
  /// Without any price, nothing would hold the vertices apart along the surface.
  static constexpr double least_price = 0.01;
  /// Firmer guards would raise the cost, and fainter ones would let a coarse mesh tear, fold or lose its
  /// limbs.
  static constexpr double tear_price = 1e-3;
  static constexpr double folds_weight = 10.0 / 9;
  static constexpr double floor_weight = 100;

  [[nodiscard]] terms::Distortion distortion(double rounding) const {
    return {rounding, tear_price / price_};
  }

  Backend& backend_;
  Discretization mesh_;
  Energy<Backend, FlowKernels> energy_;
  double price_;
  std::size_t distortion_;
  std::size_t sphere_;
};

}  // namespace flo::detail
