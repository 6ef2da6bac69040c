#pragma once

// Descent of a surface in space, on any sum of terms, in the metric of a shell and under any constraints.

#include <algorithm>
#include <cstdint>
#include <utility>

#include "flo/detail/descent/energy.hpp"
#include "flo/detail/descent/quasi_newton.hpp"
#include "flo/detail/descent/shell_metric.hpp"

namespace flo::detail {

template <class Backend>
void move_along(Backend& backend, Index count, const Vec3* from, double length, const Float4* direction,
                Vec3* to) {
  backend.for_each(count, [=] FLO_KERNEL(Index i) { to[i] = from[i] + length * widened(direction[i]).v; });
}

/// The constraints of an optimizer that has none. ConstraintSet says what each function does.
struct Unconstrained {
  static void stiffen(const Views& /*views*/, Stiffness& /*stiffness*/) {}

  template <class Metric>
  static bool refresh(const Views& /*views*/, const Metric& /*metric*/) {
    return false;
  }

  static bool restore(Vec3* /*x*/) { return true; }

  template <class Sum>
  static void evaluate(const Sum& terms, const Views& views, EvaluationTotals* totals,
                       const GradientReceiver& receiver) {
    terms.evaluate(views, totals, receiver);
  }
};

/// An objective for QuasiNewton. It allows no step that turns a face over.
template <class Backend, class Terms, class Constraints>
class SurfaceObjective {
 public:
  using Totals = EvaluationTotals;

  using Sum = TermSum<Backend, Terms>;

  SurfaceObjective(Backend& backend, const std::uint8_t* held, Sum terms, Constraints constraints)
      : backend_(backend),
        surface_(terms.mesh->surface),
        terms_(std::move(terms)),
        constraints_(std::move(constraints)),
        metric_(backend, surface_, held),
        facets_(backend, surface_.face_count) {}

  [[nodiscard]] const Sum& terms() const { return terms_; }
  void set_terms(Sum terms) { terms_ = std::move(terms); }
  Constraints& constraints() { return constraints_; }
  [[nodiscard]] const ShellMetric<Backend>& metric() const { return metric_; }

  [[nodiscard]] Views views(const Vec3* x, Role role = Role::present) const {
    return terms_.mesh->views(x, facets_of(role));
  }

  bool move(const Vec3* from, double length, const Float4* direction, Vec3* to) {
    move_along(backend_, surface_.vertex_count, from, length, direction, to);
    return constraints_.restore(to);
  }

  void evaluate(const Vec3* x, Role role, Totals* totals, const GradientReceiver& receiver) {
    if (role == Role::trial && trial_facets_.empty()) trial_facets_ = Array<Facet>(backend_, facets_.size());
    find_facets(backend_, surface_, terms_.mesh->links.data(), x,
                role == Role::trial ? facets_.data() : nullptr, facets_of(role), &totals->facets);
    constraints_.evaluate(terms_, views(x, role), totals, receiver);
  }

  void accept_trial() { facets_.swap(trial_facets_); }

  bool refresh(const Vec3* x) {
    trial_facets_ = {};
    Stiffness stiffness = terms_.stiffness(views(x));
    constraints_.stiffen(views(x), stiffness);
    metric_.refresh(views(x), std::move(stiffness));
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
  Sum terms_;
  Constraints constraints_;
  ShellMetric<Backend> metric_;
  Array<Facet> facets_;
  Array<Facet> trial_facets_;
};

template <class Backend, class Terms, class Constraints = Unconstrained>
class Optimizer : public QuasiNewton<Backend, SurfaceObjective<Backend, Terms, Constraints>> {
 public:
  using Sum = TermSum<Backend, Terms>;

  /// Starts at `x`. `held` marks the vertices that stay, and may be null. It must outlive this.
  Optimizer(Sum terms, const std::uint8_t* held, const Vec3* x, Constraints constraints = {})
      : Optimizer::QuasiNewton(*terms.backend, terms.mesh->surface.vertex_count, held, x, held,
                               std::move(terms), std::move(constraints)) {}

  [[nodiscard]] Views views() const { return this->objective().views(this->positions()); }
  [[nodiscard]] const Sum& terms() const { return this->objective().terms(); }
  [[nodiscard]] const ShellMetric<Backend>& metric() const { return this->objective().metric(); }
  Constraints& constraints() { return this->objective().constraints(); }

  /// Goes on with other terms or weights.
  void set_terms(Sum terms) {
    this->objective().set_terms(std::move(terms));
    this->restart();
  }

  /// Goes back to earlier positions, or after a leap that failed to the present ones.
  void return_to(const Vec3* x) {
    const Array<Vec3> restored = copied(this->backend(), x, this->count());
    const Vec3* chosen = constraints().restore(restored.data()) ? restored.data() : x;
    Vec3* own = this->own_positions();
    if (chosen != own) this->backend().copy(own, chosen, this->count() * sizeof(Vec3));
    constraints().measure(own);
    this->restart();
  }
};

}  // namespace flo::detail
