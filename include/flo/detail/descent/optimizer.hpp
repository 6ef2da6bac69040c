#pragma once

// Descent of a surface in space, on any sum of terms, in any metric and under any constraints.

#include <algorithm>
#include <cstdint>
#include <utility>

#include "flo/detail/descent/evaluation.hpp"
#include "flo/detail/descent/quasi_newton.hpp"

namespace flo::detail {

template <class Backend>
void move_along(Backend& backend, Index count, const Vec3* from, double length, const Float4* direction,
                Vec3* to) {
  backend.for_each(count, [=] FLO_KERNEL(Index i) { to[i] = from[i] + length * widened(direction[i]).v; });
}

/// The constraints of an optimizer that has none. AreaAndVolume says what each function does.
struct Unconstrained {
  template <class Metric>
  static bool refresh(const Views& /*views*/, const Metric& /*metric*/) {
    return false;
  }
  static bool restore(Vec3* /*x*/) { return true; }
  template <class Backend, class Terms>
  static void evaluate(Backend& backend, const Surface& surface, const Views& views, const Terms& terms,
                       EvaluationTotals* totals, const GradientReceiver& receiver) {
    detail::evaluate(backend, surface, views, terms, totals, receiver);
  }
};

/// An objective for QuasiNewton. It allows no step that turns a face over.
template <class Backend, class Terms, class Metric, class Constraints>
class SurfaceObjective {
 public:
  using Totals = EvaluationTotals;

  SurfaceObjective(Backend& backend, const Surface& surface, const std::uint8_t* held, const Terms& terms,
                   Constraints constraints)
      : backend_(backend),
        surface_(surface),
        terms_(terms),
        constraints_(std::move(constraints)),
        metric_(backend, surface, held),
        links_(link_faces(backend, surface)),
        facets_(backend, surface.face_count) {}

  [[nodiscard]] const Terms& terms() const { return terms_; }
  void set_terms(const Terms& terms) { terms_ = terms; }
  Constraints& constraints() { return constraints_; }
  [[nodiscard]] const Metric& metric() const { return metric_; }

  [[nodiscard]] Views views(const Vec3* x, Role role = Role::present) const {
    return {surface_.rings(), surface_.border.data(), links_.data(), x, facets_of(role)};
  }

  bool move(const Vec3* from, double length, const Float4* direction, Vec3* to) {
    move_along(backend_, surface_.vertex_count, from, length, direction, to);
    return constraints_.restore(to);
  }

  void evaluate(const Vec3* x, Role role, Totals* totals, const GradientReceiver& receiver) {
    if (role == Role::trial && trial_facets_.empty()) trial_facets_ = Array<Facet>(backend_, facets_.size());
    find_facets(backend_, surface_, links_.data(), x, role == Role::trial ? facets_.data() : nullptr,
                facets_of(role), &totals->facets);
    constraints_.evaluate(backend_, surface_, views(x, role), terms_, totals, receiver);
  }

  void accept_trial() { facets_.swap(trial_facets_); }

  bool refresh(const Vec3* x) {
    trial_facets_ = {};
    metric_.refresh(views(x), terms_);
    return constraints_.refresh(views(x), metric_);
  }

  /// The metric is dear, and changes ever more slowly.
  static int metric_life(int iterations) { return std::clamp(iterations / 2, 10, 25); }

 private:
  [[nodiscard]] Facet* facets_of(Role role) const {
    return (role == Role::trial ? trial_facets_ : facets_).data();
  }

  Backend& backend_;
  const Surface& surface_;
  Terms terms_;
  Constraints constraints_;
  Metric metric_;
  Array<FaceLinks> links_;
  Array<Facet> facets_;
  Array<Facet> trial_facets_;
};

/// See Term for the terms, and ShellMetric for what a metric has.
template <class Backend, class Terms, class Metric, class Constraints = Unconstrained>
class Optimizer : public QuasiNewton<Backend, SurfaceObjective<Backend, Terms, Metric, Constraints>> {
 public:
  /// Starts at `x`. `held` marks the vertices that stay, and may be null. It and the surface must outlive
  /// this.
  Optimizer(Backend& backend, const Surface& surface, const std::uint8_t* held, const Vec3* x,
            const Terms& terms, Constraints constraints = {})
      : Optimizer::QuasiNewton(backend, surface.vertex_count, held, x, surface, held, terms,
                               std::move(constraints)) {}

  [[nodiscard]] Views views() const { return this->objective().views(this->positions()); }
  [[nodiscard]] const Terms& terms() const { return this->objective().terms(); }
  [[nodiscard]] const Metric& metric() const { return this->objective().metric(); }
  Constraints& constraints() { return this->objective().constraints(); }

  /// Goes on with other weights.
  void set_terms(const Terms& terms) {
    this->objective().set_terms(terms);
    this->restart();
  }

  /// Goes back to earlier positions, or after a leap that failed to the present ones.
  void return_to(const Vec3* x) {
    Vec3* own = this->own_positions();
    if (x != own) this->backend().copy(own, x, this->count() * sizeof(Vec3));
    constraints().restore(own);
    this->restart();
  }
};

}  // namespace flo::detail
