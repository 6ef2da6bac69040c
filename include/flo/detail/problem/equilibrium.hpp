// The search for a formulation's equilibrium. See docs/minimize.md.
#pragma once

#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "flo/detail/descent/inertia.hpp"
#include "flo/detail/descent/nudges.hpp"
#include "flo/detail/descent/recent_gain.hpp"
#include "flo/detail/problem/formulation.hpp"
#include "flo/detail/problem/stage.hpp"

namespace flo::detail {

template <class Backend>
double farthest_from_origin(Backend& backend, Index count, const Vec3* x) {
  return std::sqrt(reduce(
      backend, count, 0.0, [=] FLO_KERNEL(Index i) { return dot(x[i], x[i]); }, Greatest{}));
}

template <class Backend>
double largest_strain(Backend& backend, const Surface& surface, const Vec3* x) {
  const Face* faces = surface.connectivity.faces.data();
  const Vec3* rest = surface.rest.data();
  const auto of_face = [=] FLO_KERNEL(Index f) {
    const Triple<double> before = squared_lengths(edges_of(rest, faces[f]));
    const Triple<double> after = squared_lengths(edges_of(x, faces[f]));
    double largest = 1;
    for (int c = 0; c < 3; ++c) {
      if (before[c] > 0)
        largest = greater(largest, greater(before[c], after[c]) / lesser(before[c], after[c]));
    }
    return largest;
  };
  return std::log(reduce(backend, surface.face_count, 1.0, of_face, Greatest{})) / 2;
}

template <class Backend>
class Equilibrium {
 public:
  using Descent = Optimizer<Backend, AllKernels, ConstraintSet<Backend>>;

  /// Starts at x. The formulation and the anchors must outlive this. See ProblemOptions for the tolerance.
  Equilibrium(Backend& backend, Formulation<Backend>& formulation, const Anchors& anchors, const Vec3* x,
              double tolerance)
      : backend_(backend),
        formulation_(formulation),
        surface_(formulation.mesh().surface),
        held_(anchors.held.marks.data()),
        tolerance_(tolerance),
        shifts_(ways_left(backend, surface_, anchors, x)),
        optimizer_(formulation.energy().sum(), held_, x,
                   {backend, formulation.mesh(), held_, formulation.quantities(), x,
                    formulation.couples_components()}),
        first_value_(optimizer_.value()) {
    reached_ = optimizer_.constraints().starts_at_goals() && shifts_.empty() ? 1 : 0;
    // The value makes up for so small an error, and a last move removes it.
    optimizer_.constraints().set_tolerance(lesser(tolerance / 3, 1e-5));
    optimizer_.refresh_metric();
    recent_.restart(optimizer_.value());
    // The metric has floats.
    if (!(modulus() > 1e-31 && optimizer_.metric().moduli().overall < 1e31))
      throw OptionError(
          "the terms are too faint or too stiff; scale their weights to bring the energy between 1e-30 and "
          "1e30");
    if (formulation.weigh_contact(modulus())) {
      optimizer_.set_terms(formulation.energy().sum());
      recent_.restart(first_value_ = optimizer_.value());
    }
    if (!formulation.is_bending_alone() && formulation.needs().bending > 0) {
      const double bending = std::abs(formulation.scaled(1, 0).value_at(x)) + modulus();
      firming_ = lesser(greater(1.0, promise() / (tolerated_pull * bending)), most_firming);
    }
    stage_ = firming_ > 1 ? Stage::easing : reached_ < 1 ? Stage::approaching : Stage::descending;
  }

  /// Makes one visible move.
  void step() {
    if (stage_ == Stage::easing) {
      ease();
    } else if (stage_ == Stage::approaching) {
      approach();
    } else if (stage_ == Stage::probing) {
      probe();
    } else {
      descend();
    }
    const bool is_constrained = !optimizer_.constraints().quantities().empty();
    if (!formulation_.is_bending_alone() || formulation_.asks_for_another_size()) watch_size();
    // Triangles that are about to turn over can hold the steps back, which then gain as little as at a
    // minimum.
    if (stage_ == Stage::settled && !formulation_.is_bending_alone()) {
      optimizer_.refresh_metric();
      if (promise() > unseen_gain()) stage_ = Stage::stuck;
    }
    if (!is_constrained || !has_ended()) return;
    optimizer_.constraints().set_tolerance(0);
    optimizer_.return_to(optimizer_.positions());
  }

  [[nodiscard]] Stage stage() const { return stage_; }
  [[nodiscard]] bool has_ended() const { return stage_ >= Stage::settled; }
  /// The share of their way that the constraints and the targets have come.
  [[nodiscard]] double share_reached() const { return reached_; }
  [[nodiscard]] int iterations() const { return iterations_; }
  Descent& optimizer() { return optimizer_; }

  /// The size of the energy. A value may hold a large constant, so in general the stiffness bounds it.
  [[nodiscard]] double scale() const {
    const double size = greater(std::abs(optimizer_.energy()), 0.01 * modulus());
    if (formulation_.is_bending_alone()) return size;
    return lesser(size, std::sqrt(modulus()) * std::sqrt(optimizer_.metric().moduli().overall));
  }

  /// For a start in the shape of a draft. That has been probed, and what is left to gain comes at once.
  void expect_little() {
    probes_ = most_probes;
    patience_ = usual_patience / 2;
  }

  /// Makes the search one leg of several, each on a new mesh. It then does not probe, and a step ends early
  /// once an edge has that strain. The shape comes to rest after each stride of the targets, so that it takes
  /// the branch that a slow pull would: one tube, say, instead of one at each end.
  void make_leg(double strain) {
    probes_ = most_probes;
    worn_strain_ = strain;
  }

  /// The largest logarithm of an edge's growth or shrinkage.
  double strain() { return largest_strain(backend_, surface_, optimizer_.positions()); }

  /// Takes the shape off any saddle that symmetry holds it on. Returns whether it has moved.
  bool nudge() {
    std::vector<Nudge> nudges;
    for (const Inertia& inertia : inertia_of_parts(backend_, surface_, optimizer_.views()))
      nudges.push_back(nudge_for(inertia, 0, probe_skew));
    const Stage stage = std::exchange(stage_, Stage::probing);
    const bool has_moved = take(nudges);
    stage_ = stage;
    recent_.restart(optimizer_.value());
    return has_moved;
  }

  /// The guards would weigh on them by a few per cent.
  std::vector<double> multipliers_without_guards() {
    const Array<Vec3> gradient(backend_, surface_.vertex_count);
    formulation_.without_guards().value_at(optimizer_.positions(), gradient.data());
    optimizer_.constraints().measure(optimizer_.positions());
    return optimizer_.constraints().multipliers_for(gradient.data(), /*is_reading=*/true);
  }

  /// The gradient of the Lagrangian. At a held vertex it is the force that holds it.
  Array<Vec3> forces() {
    Array<Vec3> gradient(backend_, surface_.vertex_count);
    optimizer_.terms().value_at(optimizer_.positions(), gradient.data());
    ConstraintSet<Backend>& constraints = optimizer_.constraints();
    constraints.measure(optimizer_.positions());
    constraints.add_forces(optimizer_.views(), constraints.multipliers_for(gradient.data()), gradient.data());
    return gradient;
  }

  /// The gradient times the metric's response to it: twice what a Newton step would gain.
  double promise() {
    const Array<Float4> response(backend_, surface_.vertex_count);
    const Float4* moves = response.data();
    const Float4* gradient = optimizer_.gradient();
    optimizer_.metric().respond(gradient, response.data());
    return positive_part(sum<double>(backend_, surface_.vertex_count,
                                     [=] FLO_KERNEL(Index i) { return double{dot(gradient[i], moves[i])}; }));
  }

 private:
  using Freed = typename ConstraintSet<Backend>::Freed;

  static constexpr int most_iterations = 5000;
  static constexpr int iterations_per_step = 30;
  /// Descent ends when this many iterations together gain next to nothing.
  static constexpr int usual_patience = 10;
  /// A probe's nudge, in radii, and the iterations in which it must lead lower. Less would miss the saddle
  /// between the oblate and the prolate vesicles.
  static constexpr double probe_skew = 0.08;
  static constexpr int iterations_per_probe = 120;
  static constexpr int most_probes = 3;
  /// What the gradient may promise, as a multiple of the bending energy, before bending is made firmer.
  static constexpr double tolerated_pull = 10;
  static constexpr double most_firming = 1e12;
  static constexpr double easing_factor = 10;
  static constexpr int iterations_per_easing = 6;
  /// A stride towards the goals may raise the value by this share. Longer ones would crumple the mesh.
  static constexpr double rise_per_stride = 0.1;
  static constexpr int slow_relaxations = 40;
  static constexpr double shortest_stride = 1e-4;
  /// In radii.
  static constexpr double first_bulge = 0.2;
  /// The guards follow the total area once it has changed by these shares: on the way, and at the end. Each
  /// time costs a few iterations.
  static constexpr double unguarded_growth = 0.1;
  static constexpr double last_unguarded_growth = 0.005;
  /// In radii.
  static constexpr double runaway_distance = 1e5;

  [[nodiscard]] double modulus() const { return optimizer_.metric().moduli().softest(); }

  bool is_worn() { return worn_strain_ < HUGE_VAL && iterations_ % 2 == 0 && strain() > worn_strain_; }

  [[nodiscard]] double negligible() const { return tolerance_ * scale(); }

  /// What a gradient may promise at a minimum, where the metric is only a rough model.
  [[nodiscard]] double unseen_gain() const {
    return greater(100 * negligible(), 1e-12 * std::abs(optimizer_.energy()));
  }

  /// Takes the largest share of the nudges that leaves the mesh sound. Returns whether there is one.
  bool take(const std::vector<Nudge>& nudges) {
    optimizer_.refresh_metric();
    const Array<Float4> moves =
        moves_of(backend_, optimizer_.metric(), surface_, held_, optimizer_.positions(), nudges);
    // The input may be rough, but a shape that is probed is smooth.
    if (stage_ == Stage::probing) keep_part_across(backend_, optimizer_.views(), moves);
    for (const double share : {1.0, 0.3, 0.1, 0.03, 0.01}) {
      if (optimizer_.leap(moves.data(), share, optimizer_.value() + 9 * scale() + 10 * modulus()))
        return true;
    }
    return false;
  }

  static Nudge nudge_for(const Inertia& inertia, double stretch, double skew) {
    return {inertia.centre, std::sqrt(inertia.area / (4 * pi)), inertia.longest_axis, stretch, skew};
  }

  /// At a sphere no move changes the reduced volume to first order. The prolate shapes are the lowest near
  /// it.
  void leave_spheres() {
    ConstraintSet<Backend>& constraints = optimizer_.constraints();
    const std::vector<HeldQuantity>& held = constraints.quantities();
    if (held.size() < 2 || held[1].measure.kind != Measure::Kind::volume) return;
    std::vector<Nudge> nudges;
    bool is_any_round = false;
    for (const Inertia& inertia : inertia_of_parts(backend_, surface_, optimizer_.views())) {
      const std::size_t part = nudges.size();
      const Component& component = formulation_.mesh().components[part];
      const double* now = &constraints.values()[part * held.size()];
      const bool is_round =
          component.is_closed && component.genus == 0 && inertia.spreads[2] < 1.1 * inertia.spreads[0];
      const double drop = is_round && held[0].goals[part] && held[1].goals[part]
                              ? std::abs(now[1]) / sphere_volume(now[0]) -
                                    std::abs(*held[1].goals[part]) / sphere_volume(*held[0].goals[part])
                              : 0;
      is_any_round = is_any_round || drop > 1e-8;
      nudges.push_back(nudge_for(inertia, lesser(0.4, 2 * std::sqrt(positive_part(drop))), 0));
    }
    if (!is_any_round) return;
    constraints.set_freed(Freed::volume);
    if (!take(nudges)) constraints.measure(optimizer_.positions());
    constraints.set_freed(Freed::nothing);
  }

  /// On a flat or a minimal surface no move changes the area to first order, so this blows it up a little,
  /// towards the volume that it should have. Returns whether it has.
  bool bulge() {
    ConstraintSet<Backend>& constraints = optimizer_.constraints();
    const std::vector<HeldQuantity>& held = constraints.quantities();
    if (std::exchange(has_bulged_, true) || held.empty() || held_ == nullptr || surface_.is_closed())
      return false;
    const bool is_sucked =
        held.size() > 1 && held[1].measure.kind == Measure::Kind::volume && held[1].goals[0].value_or(0) < 0;
    const Array<Float4> moves =
        response_to_pressure(backend_, optimizer_.metric(), optimizer_.views(), held_, surface_.vertex_count);
    constraints.set_freed(Freed::all);
    const bool has_moved = optimizer_.leap(moves.data(), is_sucked ? -first_bulge : first_bulge, HUGE_VAL);
    if (!has_moved) constraints.measure(optimizer_.positions());
    constraints.set_freed(Freed::nothing);
    return has_moved;
  }

  /// Terms that pull far harder than the surface resists would crumple it on their way. So bending starts
  /// firm, and is eased to its own weight.
  void ease() {
    optimizer_.set_terms(formulation_.scaled(firming_, 1));
    for (int count = 0; count < iterations_per_easing && optimizer_.iterate(); ++count) ++iterations_;
    firming_ = greater(1.0, firming_ / easing_factor);
    optimizer_.set_terms(formulation_.energy().sum());
    if (firming_ > 1) return;
    optimizer_.refresh_metric();
    first_value_ = optimizer_.value();
    recent_.restart(first_value_);
    stage_ = reached_ < 1 ? Stage::approaching : Stage::descending;
  }

  /// Goes as far towards the goals and the targets as leaves the energy about what it is, and relaxes there.
  void approach() {
    if (reached_ == 0) leave_spheres();
    optimizer_.refresh_metric();
    const Array<Float4> moves =
        moves_to_targets(backend_, optimizer_.metric(), surface_, held_, shifts_.data());
    const double rise = rise_per_stride * (greater(scale(), optimizer_.value() - first_value_) + modulus());
    for (;; stride_ /= 2) {
      const double next = lesser(reached_ + stride_, 1.0);
      optimizer_.constraints().hold_at(next);
      if (optimizer_.leap(moves.data(), next - reached_, optimizer_.value() + rise)) {
        reached_ = next;
        break;
      }
      if (stride_ < shortest_stride || iterations_ >= most_iterations) {
        optimizer_.constraints().hold_at(reached_);
        optimizer_.return_to(optimizer_.positions());
        stride_ = 1;
        if (reached_ > 0 || !bulge()) stage_ = Stage::out_of_reach;
        return;
      }
    }
    const int relaxations = stride_ < 0.02 ? 20 : 4;
    stride_ = lesser(2 * stride_, 1.0);
    if (reached_ == 1) {
      stage_ = Stage::descending;
      recent_.restart(optimizer_.value());
      return;
    }
    recent_.restart(optimizer_.value());
    const bool is_slow = worn_strain_ < HUGE_VAL && !shifts_.empty();
    for (int count = 0; count < (is_slow ? slow_relaxations : relaxations) && optimizer_.iterate(); ++count) {
      ++iterations_;
      recent_.note(optimizer_.value());
      if ((is_slow && recent_.gain(usual_patience) < 10 * negligible()) || is_worn()) break;
    }
  }

  /// Returns the stage that follows.
  Stage iterate() {
    ++iterations_;
    // One long step would smooth a rough mesh by distorting it, and a stiff term would fold it.
    const double most_gain = greater(std::abs(optimizer_.energy()) / 2,
                                     formulation_.is_bending_alone() ? negligible() : modulus());
    if (!optimizer_.iterate(most_gain))
      return std::abs(optimizer_.promise()) < unseen_gain() ? Stage::settled : Stage::stuck;
    recent_.note(optimizer_.value());
    // A probe need only show whether it falls back.
    if (recent_.gain(patience_) <
        (stage_ == Stage::probing ? 5 : 1) * negligible() * patience_ / usual_patience)
      return Stage::settled;
    return iterations_ < most_iterations ? Stage::descending : Stage::exhausted;
  }

  /// For a fifth of the energy at most.
  void descend() {
    const double goal = optimizer_.value() - 0.2 * greater(std::abs(optimizer_.energy()), scale());
    stage_ = iterate();
    for (int count = 1; count < iterations_per_step && stage_ == Stage::descending &&
                        optimizer_.value() >= goal && !is_worn();
         ++count)
      stage_ = iterate();
    if (stage_ == Stage::settled && probes_ < most_probes) stage_ = Stage::probing;
  }

  /// Symmetry can hold descent on a saddle. So the shape is nudged, and is taken back unless it falls lower.
  void probe() {
    ++probes_;
    const double lower = optimizer_.value() - 10 * negligible();
    const Array<Vec3> kept = copied(backend_, optimizer_.positions(), surface_.vertex_count);
    const bool may_fall = lower > 0 || !formulation_.is_bending_alone();
    Stage outcome = may_fall && nudge() ? Stage::descending : Stage::settled;
    for (int count = 0;
         count < iterations_per_probe && outcome == Stage::descending && optimizer_.value() > lower; ++count)
      outcome = iterate();
    stage_ = optimizer_.value() <= lower ? Stage::descending : Stage::settled;
    recent_.restart(optimizer_.value());
    if (stage_ == Stage::settled) optimizer_.return_to(kept.data());
  }

  /// An energy need not have a minimum, and the guards must not pass for one.
  void watch_size() {
    const Vec3* x = optimizer_.positions();
    const std::vector<double> areas = component_areas(backend_, surface_, x);
    const std::vector<HeldQuantity>& held = optimizer_.constraints().quantities();
    const bool holds_area = !held.empty() && held[0].measure.kind == Measure::Kind::area;
    const double further = optimizer_.metric().moduli().is_sprung ? further_with_springs : 1;
    for (std::size_t part = 0; part < areas.size(); ++part) {
      const bool is_free = !holds_area || !held[0].goals[part];
      const double growth = is_free ? areas[part] / formulation_.mesh().components[part].area : 1;
      if (growth < collapsed_area / further) stage_ = Stage::collapsed;
      if (growth > runaway_area * further) stage_ = Stage::unbounded;
    }
    if (!(farthest_from_origin(backend_, surface_.vertex_count, x) < runaway_distance * first_reach_))
      stage_ = Stage::unbounded;
    const double growth = stage_ >= Stage::probing ? last_unguarded_growth : unguarded_growth;
    if (stage_ > Stage::settled ||
        !formulation_.follow_size(x, std::accumulate(areas.begin(), areas.end(), 0.0), growth))
      return;
    optimizer_.set_terms(formulation_.energy().sum());
    recent_.restart(optimizer_.value());
    if (stage_ > Stage::approaching) stage_ = Stage::descending;
  }

  Backend& backend_;
  Formulation<Backend>& formulation_;
  const Surface& surface_;
  const std::uint8_t* held_;
  double tolerance_;
  Array<Vec3> shifts_;
  Descent optimizer_;
  double first_value_;
  double first_reach_ = farthest_from_origin(backend_, surface_.vertex_count, optimizer_.positions());
  Stage stage_ = Stage::descending;
  double reached_ = 0;
  double stride_ = 1;
  /// Multiplies the bending while it is eased.
  double firming_ = 1;
  RecentGain recent_;
  int iterations_ = 0;
  int probes_ = 0;
  int patience_ = usual_patience;
  bool has_bulged_ = false;
  double worn_strain_ = HUGE_VAL;
};

}  // namespace flo::detail
