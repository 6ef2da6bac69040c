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

template <class Backend>
void add_to(Backend& backend, double* total, double amount) {
  backend.for_each(1, [=] FLO_KERNEL(Index) { *total += amount; });
}

/// The constraints of an optimizer that has none. ConstraintSet says what each function does.
struct Unconstrained {
  static void stiffen(const Views& /*views*/, Stiffness& /*stiffness*/) {}

  template <class Metric>
  static bool refresh(const Views& /*views*/, const Metric& /*metric*/) {
    return false;
  }

  static bool restore(Vec3* /*x*/) { return true; }
  static void measure(const Vec3* /*x*/) {}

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

  SurfaceObjective(Backend& backend, const std::uint8_t* held, const Vec3* x, Sum terms,
                   Constraints constraints)
      : backend_(backend),
        surface_(terms.mesh->surface),
        terms_(std::move(terms)),
        constraints_(std::move(constraints)),
        held_(held),
        metric_(backend, surface_, held, &terms_.mesh->ties),
        facets_(backend, surface_.face_count) {
    for (const auto& [term, weight] : terms_.separate) term->start_at(x);
  }

  [[nodiscard]] const Sum& terms() const { return terms_; }
  void set_terms(Sum terms) {
    terms_ = std::move(terms);
    jumps_ = 0;
  }
  Constraints& constraints() { return constraints_; }
  [[nodiscard]] const ShellMetric<Backend>& metric() const { return metric_; }

  [[nodiscard]] Views views(const Vec3* x, Role role = Role::present) const {
    return terms_.mesh->views(x, facets_of(role));
  }

  double move(const Vec3* from, double length, const Float4* direction, Vec3* to) {
    move_along(backend_, surface_.vertex_count, from, length, direction, to);
    level_ties(backend_, terms_.mesh->ties.view(), held_, to);
    return constraints_.restore(to) ? free_share(from, to) : 0;
  }

  double free_share(const Vec3* from, const Vec3* to) const {
    double share = 1;
    for (const auto& [term, weight] : terms_.separate) share = lesser(share, term->free_share(from, to));
    return share;
  }

  /// What the terms have added to the value by changing themselves. It is taken off, so that the values along
  /// a descent can be compared.
  [[nodiscard]] double jumps() const { return jumps_; }

  void evaluate(const Vec3* x, Role role, Totals* totals, const GradientReceiver& receiver) {
    if (role == Role::trial && trial_facets_.empty()) trial_facets_ = Array<Facet>(backend_, facets_.size());
    find_facets(backend_, surface_, terms_.mesh->links.data(), x,
                role == Role::trial ? facets_.data() : nullptr, facets_of(role), &totals->facets);
    constraints_.evaluate(terms_, views(x, role), totals, receiver);
    for (const auto& [term, weight] : terms_.separate) jumps_ += weight * term->take_jump();
    if (jumps_ != 0) add_to(backend_, &totals->of_stars, -jumps_);
  }

  void accept_trial() { facets_.swap(trial_facets_); }

  bool refresh(const Vec3* x) {
    trial_facets_ = {};
    bool has_changed = false;
    for (const auto& [term, weight] : terms_.separate) has_changed = term->refresh(x) || has_changed;
    Stiffness stiffness = terms_.stiffness(views(x));
    constraints_.stiffen(views(x), stiffness);
    metric_.refresh(views(x), std::move(stiffness));
    return constraints_.refresh(views(x), metric_) || has_changed;
  }

  /// The metric is dear, and changes ever more slowly.
  [[nodiscard]] int metric_life(int iterations) const {
    for (const auto& [term, weight] : terms_.separate) {
      if (term->is_changeable()) return 10;
    }
    return std::clamp(iterations / 2, 10, 30);
  }

 private:
  [[nodiscard]] Facet* facets_of(Role role) const {
    return (role == Role::trial ? trial_facets_ : facets_).data();
  }

  Backend& backend_;
  const Surface& surface_;
  Sum terms_;
  Constraints constraints_;
  const std::uint8_t* held_;
  ShellMetric<Backend> metric_;
  Array<Facet> facets_;
  Array<Facet> trial_facets_;
  double jumps_ = 0;
};

template <class Backend, class Terms, class Constraints = Unconstrained>
class Optimizer : public QuasiNewton<Backend, SurfaceObjective<Backend, Terms, Constraints>> {
 public:
  using Sum = TermSum<Backend, Terms>;

  /// Starts at `x`. `held` marks the vertices that stay, and may be null. It must outlive this.
  Optimizer(Sum terms, const std::uint8_t* held, const Vec3* x, Constraints constraints = {})
      : Optimizer::QuasiNewton(*terms.backend, terms.mesh->surface.vertex_count, held, x, held, x,
                               std::move(terms), std::move(constraints)) {}

  /// `value()` leaves out what the terms have added by changing themselves, and so can be negative.
  [[nodiscard]] double energy() const { return this->value() + this->objective().jumps(); }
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
    const bool is_restored =
        constraints().restore(restored.data()) && this->objective().free_share(x, restored.data()) == 1;
    const Vec3* chosen = is_restored ? restored.data() : x;
    Vec3* own = this->own_positions();
    if (chosen != own) this->backend().copy(own, chosen, this->count() * sizeof(Vec3));
    constraints().measure(own);
    this->restart();
  }
};

}  // namespace flo::detail
