#pragma once

// The move of one vertex that lowers the cost of its faces. A star is a callable that passes each CornerFace
// around the vertex to its argument.

#include <cmath>

#include "flo/detail/map/energy.hpp"

namespace flo::detail::spherical {

template <class Star>
FLO_HD double star_cost(Vec3 p, const Star& star) {
  double sum = 0;
  star([&](const CornerFace& w) { sum += Strain(p, w).cost; });
  return sum;
}

/// The cost of a star near p, to second order in the tangent plane. It leaves out that q is concave in
/// k, so it is convex, and errs towards short steps.
class StarModel {
 public:
  FLO_HD explicit StarModel(Vec3 p) : p_(p), plane_(p) {}

  FLO_HD void add(const CornerFace& w) {
    const Strain strain(p_, w);
    const Slopes slopes(p_, w, strain);
    cost_ += strain.cost;
    importance_ += w.target.importance;
    const double ns = dot(slopes.of_log_det, plane_.s);
    const double nt = dot(slopes.of_log_det, plane_.t);
    const double ks = dot(slopes.of_k, plane_.s);
    const double kt = dot(slopes.of_k, plane_.t);
    const double stiffness = 2 * strain.inverse * (w.target.weights[1] + w.target.weights[2]);
    gs_ += slopes.by_k * ks - 2 * strain.barrier * ns;
    gt_ += slopes.by_k * kt - 2 * strain.barrier * nt;
    hss_ += slopes.by_k * (stiffness - 2 * ks * ns) + 6 * strain.barrier * ns * ns;
    htt_ += slopes.by_k * (stiffness - 2 * kt * nt) + 6 * strain.barrier * nt * nt;
    hst_ += 6 * strain.barrier * ns * nt - slopes.by_k * (ks * nt + kt * ns);
  }

  [[nodiscard]] FLO_HD double cost() const { return cost_; }
  [[nodiscard]] FLO_HD double importance() const { return importance_; }

  /// Newton's step, or where large faces curve the model the wrong way, one down the gradient.
  [[nodiscard]] FLO_HD Vec3 step() const {
    const double det = hss_ * htt_ - hst_ * hst_;
    if (det > 0 && hss_ > 0) {
      return (1 / det) * ((hst_ * gt_ - htt_ * gs_) * plane_.s + (hst_ * gs_ - hss_ * gt_) * plane_.t);
    }
    return (-1 / (std::abs(hss_) + std::abs(htt_) + std::abs(hst_))) * (gs_ * plane_.s + gt_ * plane_.t);
  }

 private:
  Vec3 p_;
  Tangents plane_;
  double cost_ = 0, importance_ = 0;
  double gs_ = 0, gt_ = 0;
  double hss_ = 0, hst_ = 0, htt_ = 0;
};

struct Move {
  Vec3 to;
  double gain;        ///< How far the cost fell.
  double importance;  ///< That of the star, to measure the gain by.
};

/// Sweeps overshoot by this factor, which spreads a change faster, as in successive over-relaxation.
inline constexpr double sweep_overshoot = 1.7;

/// Moves p downhill, or not at all.
template <class Star>
FLO_HD Move relaxed(Vec3 p, const Star& star, double overshoot) {
  StarModel model(p);
  star([&](const CornerFace& w) { model.add(w); });
  if (model.cost() >= forbidden) return {p, 0, 1};
  Vec3 step = overshoot * model.step();
  for (int attempt = 0; attempt < 4; ++attempt, step = 0.4 * step) {
    const Vec3 to = normalized(p + step);
    const double gain = model.cost() - star_cost(to, star);
    if (gain > 0) return {to, gain, model.importance()};
  }
  return {p, 0, 1};
}

}  // namespace flo::detail::spherical
