// A surface's terms, with the guards that they bring, and its constraints.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "flo/detail/contact/contact_term.hpp"
#include "flo/detail/descent/constraint_set.hpp"
#include "flo/terms/constraints.hpp"

namespace flo::detail {

/// What a term at a weight of 1 asks of the guards.
struct GuardNeeds {
  /// Its stiffness, beside Helfrich's.
  double bending = 0;
  /// Its tension, times the area of a component.
  double tension = 0;
};

/// Vertices would otherwise go on sliding to where the mesh's own error is least. A draft would hand that
/// distortion on to the mesh.
inline constexpr double firmness_of_last_leg = 10;
inline constexpr double firmness_of_draft = 50;

template <class Backend>
class Formulation {
 public:
  using Sum = TermSum<Backend, AllKernels>;
  /// They are the first terms.
  static constexpr std::size_t guards = 4;
  static constexpr std::size_t contact = 3;

  /// The mesh must outlive this.
  Formulation(Backend& backend, const Discretization& mesh, bool keeps_apart)
      : backend_(backend), mesh_(mesh), energy_(backend, mesh) {
    const Vec3* rest = mesh.surface.rest.data();
    energy_.add(terms::Folds(), 0, rest);
    energy_.add(terms::Sliding(), 0, rest);
    energy_.add(terms::Stretching(), 0, rest);
    energy_.add(std::make_unique<ContactTerm<Backend>>(backend, mesh), 0);
    is_guard_set_[contact] = !keeps_apart;
    needs_.resize(guards);
    for (const Measure::Kind kind : {Measure::Kind::area, Measure::Kind::volume})
      quantities_.push_back(unheld({kind}));
  }

  [[nodiscard]] const Discretization& mesh() const { return mesh_; }
  [[nodiscard]] const Energy<Backend, AllKernels>& energy() const { return energy_; }

  /// Binds a built-in term at the positions x, and returns its number. A guard only gets its weight.
  template <class Term>
  std::size_t add([[maybe_unused]] const Term& term, double weight, [[maybe_unused]] const Vec3* x) {
    constexpr std::size_t guard = is_one_of<Term, terms::Contact>      ? contact
                                  : is_one_of<Term, terms::Folds>      ? 0
                                  : is_one_of<Term, terms::Sliding>    ? 1
                                  : is_one_of<Term, terms::Stretching> ? 2
                                                                       : guards;
    std::size_t number = guard;
    if constexpr (guard == guards) {
      number = energy_.add(term, weight, x);
      needs_.push_back(needs_of(term));
    }
    is_bending_alone_ =
        is_bending_alone_ && (guard < guards || is_one_of<Term, terms::Helfrich, terms::AreaDifference>);
    set_weight(number, weight);
    return number;
  }

  std::size_t add(std::unique_ptr<SeparateTerm> term, GuardNeeds needs, double weight) {
    const std::size_t number = energy_.add(std::move(term), weight);
    needs_.push_back(needs);
    is_bending_alone_ = false;
    has_separate_term_ = true;
    set_weight(number, weight);
    return number;
  }

  /// Until it is set, a guard has the weight of all the bending. A soap film has none, and needs only that
  /// against stretching, without which its triangles would degenerate.
  void set_weight(std::size_t number, double weight) {
    // It lets Spot shrink to a drop, and moves a cap by 1e-4 of its radius.
    constexpr double stretching_per_tension = 3;
    energy_.set_weight(number, weight);
    if (number < guards) is_guard_set_[number] = true;
    const GuardNeeds all = needs();
    for (std::size_t k = 0; k < guards; ++k) {
      const double without_bending = k == 2         ? stretching_per_tension * positive_part(all.tension)
                                     : k == contact ? 1
                                                    : 0;
      if (!is_guard_set_[k])
        energy_.set_weight(k, (k == 2 ? firmness_ : 1) * (all.bending > 0 ? all.bending : without_bending));
    }
  }

  /// Multiplies the guard against stretching, unless its weight is set.
  void set_firmness(double firmness) {
    if (!is_guard_set_[2]) energy_.set_weight(2, energy_.weight(2) * firmness / firmness_);
    firmness_ = firmness;
  }

  /// Without bending, contact weighs as much as the stiffness that the metric has found. Returns whether that
  /// has changed its weight.
  bool weigh_contact(double modulus) {
    if (is_guard_set_[contact] || needs().bending > 0) return false;
    energy_.set_weight(contact, modulus);
    return true;
  }

  [[nodiscard]] GuardNeeds needs() const {
    GuardNeeds all;
    for (std::size_t k = guards; k < energy_.size(); ++k) {
      all.bending += needs_[k].bending * energy_.weight(k);
      all.tension += needs_[k].tension * energy_.weight(k);
    }
    return all;
  }

  /// The value is then never negative, and has no constant in it, so it can serve as a scale.
  [[nodiscard]] bool is_bending_alone() const { return is_bending_alone_; }

  /// With the bending terms and the guards at one multiple of their weights, and the others at another.
  [[nodiscard]] Sum scaled(double of_bending, double of_others) const {
    return energy_.sum([&](std::size_t number) {
      return (number < guards || needs_[number].bending > 0 ? of_bending : of_others) *
             energy_.weight(number);
    });
  }

  /// Contact stays, since its forces are real.
  [[nodiscard]] Sum without_guards() const {
    return energy_.sum([&](std::size_t number) { return number < contact ? 0 : energy_.weight(number); });
  }

  /// Whether a constraint may change the size of a component.
  [[nodiscard]] bool asks_for_another_size() const {
    for (std::size_t part = 0; part < mesh_.components.size(); ++part) {
      const std::optional<double>& area = quantities_[0].goals[part];
      if (area ? *area != mesh_.components[part].area : quantities_[1].goals[part] || quantities_.size() > 2)
        return true;
    }
    return false;
  }

  /// Keeps the guards from resisting a change of the whole surface's size. Returns whether they have changed.
  bool follow_size(const Vec3* x, double area, double largest_growth) {
    if (energy_.weight(2) == 0 || !(std::abs(std::log(area / guarded_area_)) > largest_growth)) return false;
    energy_.replace(2, terms::Stretching(), energy_.weight(2), x);
    guarded_area_ = area;
    return true;
  }

  void hold(const constraints::Area& area) {
    const std::optional<double> goal = in_frame(area.goal, 2, "the area", 1e-300);
    for (const std::size_t part : parts_with(area.component))
      quantities_[0].goals[part] = goal.value_or(mesh_.components[part].area);
  }

  void hold(const constraints::Volume& volume) {
    if (volume.goal && volume.reduced) throw OptionError("give a volume or a reduced volume, not both");
    if (volume.reduced && !(*volume.reduced > 0 && *volume.reduced < 1))
      throw OptionError("the reduced volume must be above 0 and under 1, not " + short_text(*volume.reduced));
    const std::optional<double> goal = in_frame(volume.goal, 3, "the volume", -HUGE_VAL);
    const std::vector<std::size_t> parts = parts_with(volume.component);
    for (const std::size_t part : parts) {
      if (volume.reduced) require_closed(mesh_.components[part]);
    }
    for (const std::size_t part : parts) {
      const Component& component = mesh_.components[part];
      quantities_[1].goals[part] = goal ? mesh_.outwards() * *goal : component.volume;
      reduced_volumes_[part] = volume.reduced;
      if (volume.reduced && !quantities_[0].goals[part]) quantities_[0].goals[part] = component.area;
    }
  }

  /// The area or the volume of one component, in the working frame.
  void hold(Measure::Kind kind, std::size_t part, double goal) {
    quantities_[kind == Measure::Kind::area ? 0 : 1].goals[part] = goal;
  }

  /// Holding the same domain again changes its goal.
  void hold(const constraints::DomainArea& area, bool may_be_absent = false) {
    const std::optional<double> goal = in_frame(area.goal, 2, "the domain's area", 1e-300);
    const std::vector<std::size_t> parts = parts_with(area.component);
    const std::size_t number =
        std::find(domains_.begin(), domains_.end(), area.domain.values) - domains_.begin();
    const bool is_new = number == domains_.size();
    HeldQuantity quantity =
        is_new ? unheld({Measure::Kind::area, field_of(area.domain)}) : quantities_[2 + number];
    const std::vector<double> at_rest =
        ConstraintSet<Backend>(backend_, mesh_, nullptr, {quantity}, mesh_.surface.rest.data()).values();
    if (std::none_of(parts.begin(), parts.end(), [&](std::size_t part) { return at_rest[part] > 0; })) {
      if (may_be_absent) return;
      throw InputError("the domain has no area");
    }
    for (const std::size_t part : parts) {
      if (at_rest[part] > 0) quantity.goals[part] = goal.value_or(at_rest[part]);
    }
    if (is_new) {
      domains_.push_back(area.domain.values);
      quantities_.insert(quantities_.begin() + 2 + static_cast<std::ptrdiff_t>(number), quantity);
    }
    quantities_[2 + number] = quantity;
  }

  /// The function is a HeldQuantity's.
  void hold(std::function<double(const Vec3*, Vec3*)> function, double goal) {
    quantities_.push_back(unheld({}));
    quantities_.back().goals[0] = goal;
    quantities_.back().function = std::move(function);
  }

  /// Whether one component's constraints must heed the others. That costs the square of their number, so for
  /// the sake of a user's term it is done only for a few.
  [[nodiscard]] bool couples_components() const {
    constexpr std::size_t few = 8;
    return quantities_.back().function || !mesh_.ties.pairs.empty() ||
           (has_separate_term_ && mesh_.components.size() <= few);
  }

  /// Those that some component holds.
  [[nodiscard]] std::vector<HeldQuantity> quantities() const {
    std::vector<HeldQuantity> all = quantities_;
    for (const auto& [part, reduced] : reduced_volumes_) {
      if (reduced) all[1].goals[part] = mesh_.outwards() * *reduced * sphere_volume(*all[0].goals[part]);
    }
    const auto is_idle = [](const HeldQuantity& quantity) {
      return std::none_of(quantity.goals.begin(), quantity.goals.end(),
                          [](const auto& goal) { return goal.has_value(); });
    };
    all.erase(std::remove_if(all.begin(), all.end(), is_idle), all.end());
    return all;
  }

  [[nodiscard]] bool is_guard_set(std::size_t number) const { return is_guard_set_[number]; }

  /// The areas, volumes and domains, as a caller would give them. An open component's volume goes from x.
  [[nodiscard]] std::vector<Constraint> held_at(const Vec3* x) const {
    std::vector<Constraint> all;
    std::size_t domain = 0;
    for (const HeldQuantity& quantity : quantities()) {
      if (quantity.function) continue;
      const bool is_volume = quantity.measure.kind == Measure::Kind::volume;
      const std::vector<double> now =
          ConstraintSet<Backend>(backend_, mesh_, nullptr, {quantity}, x).values();
      for (std::size_t part = 0; part < now.size(); ++part) {
        if (!quantity.goals[part]) continue;
        const Component& component = mesh_.components[part];
        const double goal = std::pow(mesh_.caller.frame.scale, is_volume ? 3 : 2) *
                            (*quantity.goals[part] - (is_volume && !component.is_closed ? now[part] : 0));
        if (is_volume) {
          all.emplace_back(constraints::Volume{mesh_.outwards() * goal, {}, component.vertex});
        } else if (quantity.measure.domain.values == nullptr) {
          all.emplace_back(constraints::Area{goal, component.vertex});
        } else {
          all.emplace_back(constraints::DomainArea{domains_[domain], goal, component.vertex});
        }
      }
      domain += quantity.measure.domain.values != nullptr ? 1 : 0;
    }
    return all;
  }

 private:
  template <class Term, class... Others>
  static constexpr bool is_one_of = (std::is_same_v<Term, Others> || ...);

  template <class Term>
  [[nodiscard]] GuardNeeds needs_of([[maybe_unused]] const Term& term) const {
    [[maybe_unused]] const auto mean = [](const PerVertex& field) {
      return std::accumulate(field.values.begin(), field.values.end(), 0.0) /
             static_cast<double>(field.values.size());
    };
    if constexpr (is_one_of<Term, terms::Helfrich>) return {mean(term.stiffness), 0};
    if constexpr (is_one_of<Term, terms::Tension>)
      return {0, mean(term.tension) * 4 * pi * std::pow(mesh_.caller.frame.scale, 2)};
    return {is_one_of<Term, terms::Willmore, terms::HingeBending> ? 1.0 : 0.0, 0};
  }

  [[nodiscard]] HeldQuantity unheld(const Measure& measure) const {
    return {measure, std::vector<std::optional<double>>(mesh_.components.size())};
  }

  VertexField field_of(const PerVertex& domain) {
    if (domain.values.size() == 1) throw InputError("the domain needs a value for each vertex");
    return Binding<Backend>(backend_, mesh_, nullptr, kept_).field(domain, "the domain", 1, 0, 1);
  }

  [[nodiscard]] std::optional<double> in_frame(std::optional<double> goal, int dimension, const char* name,
                                               double least) const {
    if (!goal) return std::nullopt;
    return Binding<Backend>::number(*goal, name, least) / std::pow(mesh_.caller.frame.scale, dimension);
  }

  [[nodiscard]] std::vector<std::size_t> parts_with(std::optional<Index> vertex) const {
    std::vector<std::size_t> parts(vertex ? 1 : mesh_.components.size());
    std::iota(parts.begin(), parts.end(), 0);
    if (vertex) parts[0] = component_with(backend_, mesh_, *vertex, "the constraint");
    return parts;
  }

  Backend& backend_;
  const Discretization& mesh_;
  Energy<Backend, AllKernels> energy_;
  std::vector<GuardNeeds> needs_;
  std::array<bool, guards> is_guard_set_{};
  double firmness_ = 1;
  bool is_bending_alone_ = true;
  bool has_separate_term_ = false;
  double guarded_area_ = mesh_.rest_area();
  /// The area, the volume, the domains, and the functions.
  std::vector<HeldQuantity> quantities_;
  std::map<std::size_t, std::optional<double>> reduced_volumes_;
  std::vector<std::vector<double>> domains_;
  KeptArrays kept_;
};

}  // namespace flo::detail
