// A problem on one mesh.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "flo/detail/apart/tangles.hpp"
#include "flo/detail/apart/walls.hpp"
#include "flo/detail/core/stopwatch.hpp"
#include "flo/detail/descent/drafting.hpp"
#include "flo/detail/engine/amending.hpp"
#include "flo/detail/problem/corner_term.hpp"
#include "flo/detail/problem/function_term.hpp"
#include "flo/detail/problem/hessian.hpp"
#include "flo/detail/problem/joining.hpp"
#include "flo/detail/problem/points_term.hpp"
#include "flo/detail/problem/problem_engine.hpp"
#include "flo/detail/problem/resolution.hpp"
#include "flo/detail/problem/star_term.hpp"
#include "flo/detail/surface/soundness.hpp"
#include "flo/types/problem_options.hpp"

namespace flo::detail {

template <class Backend>
class ProblemOnMesh final : public FixedProblem {
 public:
  /// It goes on with the report, which must outlive it.
  ProblemOnMesh(const Placement& placement, const MeshView& mesh, const ProblemOptions& options,
                Report& report)
      : backend_(placement), interrupt_(options.interrupt), tolerance_(options.tolerance), report_(report) {
    [[maybe_unused]] const auto scope = backend_.enter();
    const Stopwatch stopwatch;
    loaded_ = load(backend_, mesh, {options.weld ? Seams::joined : Seams::open});
    triangles_ = import_rows<Face>(backend_, mesh.triangles);
    if (options.keep_apart && options.weld) find_walls(backend_, loaded_);
    std::vector<Component> components = join_components(backend_, loaded_.surfaces, loaded_.positions.data());
    copies_ = Copies(backend_, loaded_.leaders);
    const Surface& surface = loaded_.surfaces.front();
    mesh_.emplace(
        backend_, surface,
        CallerSide{static_cast<Index>(mesh.positions.rows), &copies_, surface.frame, &loaded_.wall_leaders},
        std::move(components));
    rows_.emplace(backend_, *mesh_, loaded_.positions);
    holds_.emplace(backend_, loaded_, options.held, options.targets, options.clamp);
    anchors_ = anchors_on(backend_, surface, *holds_);
    formulation_.emplace(backend_, *mesh_, options.keep_apart);
    x_ = copied(backend_, surface.rest.data(), surface.rest.size());
    report_.device = backend_.name();
    report_.vertices = static_cast<Index>(mesh.positions.rows);
    report_.triangles = static_cast<Index>(mesh.triangles.rows);
    restart();
    note_shape();
    if (report_.steps > 0) return;
    report_.energy_before = report_.energy;
    report_.seconds.setup = stopwatch.seconds();
  }

  void set_leg(std::optional<Leg> leg) override {
    if (std::exchange(leg_, leg) != leg) restart();
    formulation_->set_firmness(leg == Leg::last    ? firmness_of_last_leg
                               : leg == Leg::draft ? firmness_of_draft
                                                   : 1);
  }

  void nudge() override {
    [[maybe_unused]] const auto scope = backend_.enter();
    equilibrium().nudge();
  }

  double strain() override {
    [[maybe_unused]] const auto scope = backend_.enter();
    return equilibrium().strain();
  }

  Checkup checkup() override {
    [[maybe_unused]] const auto scope = backend_.enter();
    Equilibrium<Backend>& search = equilibrium();
    return {search.stage(),
            search.share_reached(),
            search.optimizer().energy(),
            search.scale(),
            search.optimizer().metric().moduli().is_sprung,
            resolution().error()};
  }

  Statement statement() override {
    [[maybe_unused]] const auto scope = backend_.enter();
    Statement all{{downloaded(backend_, stored()), host_triangles()},
                  {},
                  formulation_->held_at(x_.data()),
                  mesh_->components,
                  {},
                  {},
                  {}};
    for (std::size_t number = 0; number < names_.size(); ++number) {
      if (number >= Formulation<Backend>::guards || formulation_->is_guard_set(number))
        all.terms.push_back({terms_[number], energy().weight(number), names_[number]});
    }
    all.constraints.insert(all.constraints.end(), values_.begin(), values_.end());
    for (Component& component : all.components) {
      component.area *= std::pow(length(), 2);
      component.volume = std::abs(component.volume) * std::pow(length(), 3);
    }
    const std::vector<Index> part_of = downloaded(backend_, mesh_->surface.crowd.of_vertex);
    const std::vector<std::uint8_t> listed = downloaded(backend_, holds_->held.listed);
    const std::vector<std::uint8_t> held = downloaded(backend_, anchors_.held.marks);
    for (const Index own : own_vertices(backend_, *mesh_)) {
      const auto vertex = static_cast<Index>(all.component_of.size());
      all.component_of.push_back(own == none ? none : part_of.empty() ? 0 : part_of[own]);
      if (own != none && !listed.empty() && listed[vertex] != 0) all.pins.push_back(vertex);
      if (own != none && !held.empty() && held[own] != 0) all.held.push_back(vertex);
    }
    return all;
  }

  bool has_crossings(const View<const double>& positions) override {
    [[maybe_unused]] const auto scope = backend_.enter();
    return keeps_apart() && !crossings_at(rows_->positions_in(positions).data()).empty();
  }

  std::string add(const Term& term, double weight, const std::string& name) override {
    [[maybe_unused]] const auto scope = backend_.enter();
    Binding<Backend>::number(weight, "the weight");
    if (!name.empty() && is_taken(name)) throw OptionError("the name '" + name + "' is taken");
    restart();
    const auto [number, usual_name] =
        std::visit([&](const auto& own) { return std::pair(add_term(own, weight), own.name); }, term);
    if (number < Formulation<Backend>::guards) return names_[number];
    std::string chosen = name.empty() ? usual_name : name;
    for (int k = 2; is_taken(chosen); ++k) chosen = usual_name + ('_' + std::to_string(k));
    terms_.push_back(term);
    return names_.emplace_back(chosen);
  }

  void hold(const Constraint& constraint) override {
    [[maybe_unused]] const auto scope = backend_.enter();
    restart();
    std::visit([&](const auto& own) { hold_constraint(own); }, constraint);
  }

  void set_weight(const std::string& name, double weight) override {
    const auto found = std::find(names_.begin(), names_.end(), name);
    if (found == names_.end()) throw OptionError("there is no term '" + name + "'");
    formulation_->set_weight(found - names_.begin(), Binding<Backend>::number(weight, "the weight"));
    restart();
  }

  void set_positions(const View<const double>& positions) override {
    [[maybe_unused]] const auto scope = backend_.enter();
    Array<Vec3> x = rows_->positions_in(positions);
    copy_held(backend_, anchors_, x_, x.data());
    restart();
    x_ = std::move(x);
    has_moved_ = true;
    note_shape();
  }

  bool may_start_from_draft() override {
    return !has_moved_ && anchors_.held.count == 0 && suits_draft(mesh_->surface);
  }

  bool start_from(Draft draft, double total) override {
    [[maybe_unused]] const auto scope = backend_.enter();
    for (std::vector<Vec3>* points : {&draft.rest.positions, &draft.result}) {
      for (Vec3& p : *points) p = mesh_->caller.frame.from_caller(p);
    }
    Array<Vec3> x = shaped_as(backend_, mesh_->surface, draft);
    // A term of the caller's may depend on the mesh.
    if (x.empty() || !(std::abs(energy().sum().value_at(x.data()) - total) < 0.05 * std::abs(total)))
      return false;
    restart();
    x_ = std::move(x);
    has_moved_ = true;
    equilibrium().expect_little();
    report_.steps_by_method.descent = ++report_.steps;
    report_.named_iterations["draft"] = draft.iterations;
    report_.figures["total"] = equilibrium_->optimizer().energy();
    note_shape();
    return true;
  }

  void resume() override {
    if (report_.status != Status::running) restart();
  }

  bool step() override {
    if (report_.status != Status::running) return false;
    [[maybe_unused]] const auto scope = backend_.enter();
    const Stopwatch stopwatch;
    try {
      const InterruptScope interruptible(interrupt_);
      take_step();
    } catch (const Interrupted&) {
      equilibrium_.reset();
      report_.status = Status::cancelled;
      report_.reason = cancellation;
    } catch (...) {
      // The next step starts from the last one's result.
      equilibrium_.reset();
      throw;
    }
    report_.seconds.steps += stopwatch.seconds();
    return report_.status == Status::running;
  }

  void write_positions(const View<double>& positions) override {
    [[maybe_unused]] const auto scope = backend_.enter();
    export_rows(backend_, stored(), positions);
  }

  Report& report() override { return report_; }

  std::vector<TermReading> terms() override {
    [[maybe_unused]] const auto scope = backend_.enter();
    std::vector<TermReading> readings;
    for (std::size_t k = 0; k < names_.size(); ++k) {
      const std::size_t number = (k + Formulation<Backend>::guards) % names_.size();
      readings.push_back({names_[number], energy().weight(number), value_of(number)});
    }
    return readings;
  }

  std::vector<ConstraintReading> constraints() override {
    [[maybe_unused]] const auto scope = backend_.enter();
    const std::vector<double> multipliers = equilibrium().multipliers_without_guards();
    const ConstraintSet<Backend>& set = equilibrium().optimizer().constraints();
    std::vector<ConstraintReading> readings;
    std::map<std::string, int> counts;
    for (std::size_t place = 0; place < multipliers.size(); ++place) {
      const HeldQuantity& quantity = set.quantities()[place % set.quantities().size()];
      const std::size_t part = place / set.quantities().size();
      if (!quantity.goals[part]) continue;
      const bool is_volume = quantity.measure.kind == Measure::Kind::volume;
      const double unit = quantity.function ? 1 : std::pow(mesh_->caller.frame.scale, is_volume ? 3 : 2);
      std::string name = quantity.function                           ? "value"
                         : is_volume                                 ? "volume"
                         : quantity.measure.domain.values != nullptr ? "domain_area"
                                                                     : "area";
      if (const int count = ++counts[name]; count > 1) name += '_' + std::to_string(count);
      const double scale = (is_volume ? mesh_->outwards() : 1) * unit;
      readings.push_back({name, mesh_->components[part].vertex, scale * *quantity.goals[part],
                          scale * set.values()[place], (is_volume ? -1 : 1) * multipliers[place] / scale});
    }
    return readings;
  }

  double evaluate(const View<const double>& positions, const View<double>& gradient) override {
    [[maybe_unused]] const auto scope = backend_.enter();
    const Array<Vec3> own(backend_, x_.size());
    const double value = energy().sum().value_at(rows_->positions_in(positions).data(), own.data());
    export_rows(backend_, rows_->spread(own.data(), 1 / length(), /*is_force=*/true), gradient);
    return value;
  }

  void write_forces(const View<double>& forces) override {
    [[maybe_unused]] const auto scope = backend_.enter();
    export_rows(backend_, rows_->spread(equilibrium().forces().data(), -1 / length(), /*is_force=*/true),
                forces);
  }

  void multiply_hessian(const View<const double>& direction, const View<double>& product) override {
    [[maybe_unused]] const auto scope = backend_.enter();
    const Array<Vec3> move =
        rows_->gathered(rows_->imported(direction, "the direction").data(), 1 / length(), /*is_force=*/false);
    const Array<Vec3> own(backend_, x_.size());
    detail::multiply_hessian(energy().sum(), Posed<double>(backend_, *mesh_, x_.data()).views, move.data(),
                             own.data());
    export_rows(backend_, rows_->spread(own.data(), 1 / length(), /*is_force=*/true), product);
  }

  std::vector<double> modes(int count, double* shapes) override {
    [[maybe_unused]] const auto scope = backend_.enter();
    Vibrations found;
    try {
      const InterruptScope interruptible(interrupt_);
      found = vibrations_of(backend_, *formulation_, equilibrium(), anchors_.held.marks.data(), count);
    } catch (const Interrupted&) {
      throw Error("the search for the modes was cancelled");
    }
    if (found.values.size() < static_cast<std::size_t>(count))
      throw OptionError("the surface has only " + std::to_string(found.values.size()) + " modes");
    if (!found.has_converged)
      throw InputError(
          "the modes did not converge; slivers and terms that are not smooth are the usual causes");
    for (int k = 0; k < count; ++k) {
      export_rows(backend_, rows_->spread(found.moves[k].data(), 1 / length(), /*is_force=*/false),
                  {shapes + std::size_t{3} * k * report_.vertices, report_.vertices});
      found.values[k] /= std::pow(length(), 4);
    }
    return found.values;
  }

 private:
  [[nodiscard]] const Energy<Backend, AllKernels>& energy() const { return formulation_->energy(); }
  [[nodiscard]] double value_of(std::size_t term) const { return energy().alone(term).value_at(x_.data()); }
  [[nodiscard]] double length() const { return mesh_->caller.frame.scale; }

  /// A term's value goes among the report's figures.
  [[nodiscard]] bool is_taken(const std::string& name) const {
    for (const char* figure : {"total", "gradient", "force", "self_intersections", "energy_error"}) {
      if (name == figure) return true;
    }
    return std::find(names_.begin(), names_.end(), name) != names_.end();
  }

  const std::vector<Face>& host_triangles() {
    if (host_triangles_.empty()) host_triangles_ = downloaded(backend_, std::exchange(triangles_, {}));
    return host_triangles_;
  }

  void restart() {
    equilibrium_.reset();
    report_.status = Status::running;
    report_.reason.clear();
    report_.figures.clear();
    report_.warnings = loaded_.warnings;
  }

  std::unique_ptr<SeparateTerm> separate(const terms::Function& term) {
    return std::make_unique<FunctionTerm<Backend>>(backend_, *mesh_, *rows_, rows_of(host_triangles()), term);
  }

  std::unique_ptr<SeparateTerm> separate(const terms::Points& term) {
    return std::make_unique<PointsTerm<Backend>>(backend_, *mesh_, term);
  }

  std::unique_ptr<SeparateTerm> separate(const terms::Elements& term) {
    if (Sampler<Backend>::is_relayed(term)) {
      loaded_.warnings.emplace_back(
          "a lambda runs on the host, which is slow beside the GPU; write it with FLO_LAMBDA, and compile it "
          "with nvcc");
      report_.warnings = loaded_.warnings;
    }
    if (term.kind == ElementKind::star) return std::make_unique<StarTerm<Backend>>(backend_, *mesh_, term);
    return std::make_unique<CornerTerm<Backend>>(backend_, *mesh_, term);
  }

  template <class Own>
  static constexpr bool is_separate =
      std::is_same_v<Own, terms::Function> || std::is_same_v<Own, terms::Points> ||
      std::is_same_v<Own, terms::Elements>;

  template <class Own>
  std::size_t add_term(const Own& term, double weight) {
    if constexpr (is_separate<Own>) {
      std::unique_ptr<SeparateTerm> own = separate(term);
      const GuardNeeds needs = std::is_same_v<Own, terms::Elements> ? measured_needs(*own) : GuardNeeds{};
      return formulation_->add(std::move(own), needs, weight);
    } else {
      return formulation_->add(term, weight, x_.data());
    }
  }

  GuardNeeds measured_needs(SeparateTerm& term) {
    const Posed<double> posed(backend_, *mesh_, x_.data());
    Stiffness stiffness =
        stiffness_of(backend_, mesh_->surface, posed.views, AllKernels{}, /*has_springs=*/true);
    term.stiffen(posed.views, 1, stiffness);
    const Moduli moduli = sum_up(backend_, mesh_->surface, posed.views, stiffness);
    // Less is rounding.
    const auto clear = [&](double modulus) { return modulus > 1e-6 * moduli.overall ? modulus : 0; };
    return {clear(moduli.bending), clear(moduli.tension / static_cast<double>(mesh_->components.size()))};
  }

  template <class Own>
  void hold_constraint(const Own& constraint) {
    formulation_->hold(constraint);
  }

  void hold_constraint(const constraints::Value& constraint) {
    const auto own = std::make_shared<Energy<Backend, AllKernels>>(backend_, *mesh_);
    std::visit(
        [&](const auto& term) {
          if constexpr (std::is_same_v<decltype(term), const terms::Contact&>) {
            throw OptionError("contact cannot be held at a value");
          } else if constexpr (is_separate<std::decay_t<decltype(term)>>) {
            own->add(separate(term), 1);
          } else {
            own->add(term, 1, x_.data());
          }
        },
        constraint.term);
    const double at_rest = own->sum().value_at(mesh_->surface.rest.data());
    if (!std::isfinite(at_rest)) throw InputError("the held term or its gradient is not finite at the input");
    const double goal = Binding<Backend>::number(constraint.goal.value_or(at_rest), "the goal");
    formulation_->hold([own](const Vec3* x, Vec3* gradient) { return own->sum().value_at(x, gradient); },
                       goal);
    values_.push_back({constraint.term, goal});
  }

  Equilibrium<Backend>& equilibrium() {
    if (equilibrium_) return *equilibrium_;
    if (energy().size() == Formulation<Backend>::guards)
      throw OptionError("the problem has no term; add one");
    if (!std::isfinite(energy().sum().value_at(x_.data()))) {
      for (std::size_t number = 0; number < names_.size(); ++number) {
        if (energy().weight(number) != 0 && !std::isfinite(energy().weight(number) * value_of(number)))
          throw InputError("the term '" + names_[number] +
                           "' or its gradient is not finite at the present positions");
      }
    }
    started_crossed_ = keeps_apart() && !crossings_at(x_.data()).empty();
    equilibrium_.emplace(backend_, *formulation_, anchors_, x_.data(), tolerance_);
    if (is_one_of_several()) equilibrium_->make_leg(worn_strain);
    return *equilibrium_;
  }

  void take_step() {
    Equilibrium<Backend>& search = equilibrium();
    const int before = search.iterations();
    search.step();
    const InterruptScope uninterrupted(nullptr);
    backend_.copy(x_.data(), search.optimizer().positions(), x_.size() * sizeof(Vec3));
    has_moved_ = true;
    has_arrived_ = has_arrived_ || search.share_reached() == 1;
    report_.steps_by_method.descent = ++report_.steps;
    report_.named_iterations["descent"] += search.iterations() - before;
    report_.figures["total"] = search.optimizer().energy();
    note_shape();
    if (search.has_ended()) conclude(search);
  }

  void conclude(Equilibrium<Backend>& search) {
    for (std::size_t number = 0; number < names_.size(); ++number) {
      if (energy().weight(number) != 0) report_.figures[names_[number]] = value_of(number);
    }
    for (const ConstraintReading& held : constraints())
      report_.figures[held.name + "_multiplier"] = held.multiplier;
    report_.figures["gradient"] = std::sqrt(search.promise());
    if (!holds_->places.empty())
      report_.figures["force"] =
          largest_force(backend_, mesh_->surface, *holds_, anchors_, search.forces()) / length();
    report_.reason = lack_of_minimum(search.stage());
    if (search.stage() == Stage::out_of_reach) {
      report_.reason = "the constraints and the targets came only " +
                       percent(lesser(search.share_reached(), 0.99)) +
                       " of their way; they contradict each other, or the mesh cannot follow them";
    } else if (search.stage() == Stage::stuck) {
      report_.reason =
          "no step lowers the energy, although it is not at a minimum; either a gradient is wrong, "
          "which check_gradient shows, or the triangles have degenerated, which the guards resist";
    } else if (report_.reason.empty() && !is_one_of_several() && formulation_->needs().bending > 0) {
      report_.reason = resolution().reason("remesh");
    }
    report_.figures["energy_error"] = resolution().error();
    Array<Crossing> crossings = crossings_at(x_.data());
    if (!crossings.empty() && keeps_apart() && !started_crossed_) crossings = untangled(crossings);
    if (!crossings.empty() && keeps_apart() && !started_crossed_ && report_.reason.empty())
      report_.reason = "the surface has come to cross itself; triangles without area are the usual cause";
    report_.status = report_.reason.empty() ? Status::converged : Status::stalled;
    note_intersections(static_cast<Index>(crossings.size()), keeps_apart() && started_crossed_, report_);
  }

  Resolution resolution() {
    auto& optimizer = equilibrium_->optimizer();
    return {*formulation_,
            sum_bending(backend_, mesh_->surface, Posed<double>(backend_, *mesh_, x_.data()).views,
                        anchors_.held.marks.data()),
            report_.energy, optimizer.constraints().multipliers()};
  }

  [[nodiscard]] bool is_one_of_several() const { return leg_ && leg_ != Leg::draft; }
  [[nodiscard]] bool keeps_apart() const { return energy().weight(Formulation<Backend>::contact) != 0; }

  [[nodiscard]] Array<Crossing> crossings_at(const Vec3* x) {
    const Surface& surface = mesh_->surface;
    return find_intersections(backend_, x, surface.vertex_count,
                              {surface.connectivity.faces.data(), surface.face_count});
  }

  /// Returns the crossings that are left.
  Array<Crossing> untangled(const Array<Crossing>& crossings) {
    const Surface& surface = mesh_->surface;
    const Array<Vec3> fixed = copied(backend_, surface.rest.data(), x_.size());
    copy_held(backend_, anchors_, x_, fixed.data());
    smooth_out(backend_, {surface.connectivity.faces.data(), surface.face_count}, surface.vertex_count,
               crossings, thorough_smoothing, fixed.data(), x_.data(),
               [&](const Vec3* x) { return crossings_at(x); });
    level_ties(backend_, mesh_->ties.view(), anchors_.held.marks.data(), x_.data());
    return crossings_at(x_.data());
  }

  Array<Vec3> stored() {
    Array<Vec3> result = copied(backend_, loaded_.positions.data(), loaded_.positions.size());
    if (has_moved_)
      store_anchored(backend_, mesh_->surface, *holds_, anchors_, x_.data(), has_arrived_, result.data());
    follow_leaders(backend_, loaded_.leaders, result.data());
    return result;
  }

  void note_shape() {
    const Shape shape(backend_, mesh_->surface.vertex_count);
    backend_.copy(shape.positions.data(), x_.data(), x_.size() * sizeof(Vec3));
    report_.energy = report_.distortion = 0;
    for (const ShapeFigures& part : assess_parts(backend_, mesh_->surface, shape)) {
      report_.energy += part.totals.energy;
      report_.distortion += part.distortion.mean * 4 * pi / mesh_->rest_area();
    }
  }

  Backend backend_;
  std::function<bool()> interrupt_;
  double tolerance_;
  /// Its positions stay the input's.
  LoadedMesh loaded_;
  Copies copies_;
  std::optional<Discretization> mesh_;
  std::optional<CallerRows<Backend>> rows_;
  std::optional<Holds> holds_;
  Anchors anchors_;
  std::optional<Formulation<Backend>> formulation_;
  std::vector<std::string> names_{terms::Folds::name, terms::Sliding::name, terms::Stretching::name,
                                  terms::Contact::name};
  std::vector<Term> terms_{terms::Folds(), terms::Sliding(), terms::Stretching(), terms::Contact()};
  std::vector<constraints::Value> values_;
  /// The caller's, which come to the host when they are first needed there.
  Array<Face> triangles_;
  std::vector<Face> host_triangles_;
  /// The result of the last step.
  Array<Vec3> x_;
  bool has_moved_ = false;
  bool has_arrived_ = false;
  bool started_crossed_ = false;
  std::optional<Equilibrium<Backend>> equilibrium_;
  std::optional<Leg> leg_;
  Report& report_;
};

}  // namespace flo::detail
