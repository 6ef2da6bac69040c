// Solves a problem in legs, each on a mesh that was made for the shape so far. See docs/minimize.md.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "flo/detail/core/interrupt.hpp"
#include "flo/detail/core/stopwatch.hpp"
#include "flo/detail/follow/balance.hpp"
#include "flo/detail/follow/edge_survey.hpp"
#include "flo/detail/follow/lineage.hpp"
#include "flo/detail/follow/problem_draft.hpp"
#include "flo/detail/follow/workshop.hpp"

namespace flo::detail {

class Follower final : public ProblemEngine {
 public:
  /// `keeps_domains` says that each value of a field is to keep the area that it had at the start.
  Follower(Workshop workshop, const MeshView& mesh, ProblemOptions options, bool keeps_domains = false)
      : workshop_(std::move(workshop)),
        keeps_domains_(keeps_domains),
        options_(std::move(options)),
        fixed_(workshop_.pose(mesh, options_, report_)) {}

  FixedProblem& fixed() override { return *fixed_; }
  Report& report() override { return report_; }
  const NewMesh* new_mesh() override { return lineage_ ? &lineage_->latest() : nullptr; }
  void write_positions(const View<double>& positions) override { fixed_->write_positions(positions); }
  bool allow_for(const Rounding& round) override {
    std::vector<Vec3> x = host_positions(*this);
    if (report_.status != Status::converged || fixed_->has_crossings(rows_of(x))) return false;
    round(x);
    if (fixed_->has_crossings(rows_of(x))) end(Status::stalled, crossing_in_floats);
    return false;
  }

  void restart() override { search_.reset(); }

  void resume(std::optional<double> accuracy) override {
    if (report_.status != Status::running || accuracy != accuracy_) restart();
    accuracy_ = accuracy;
    if (!search_) fixed_->set_leg(accuracy ? std::optional(Leg::on_the_way) : std::nullopt);
    fixed_->resume();
  }

  bool step() override {
    if (report_.status != Status::running) return false;
    const bool tries_draft =
        !accuracy_ && std::exchange(options_.draft, false) && fixed_->may_start_from_draft();
    if (!accuracy_ && !tries_draft) return fixed_->step();
    const double seconds = report_.seconds.steps;
    const Stopwatch stopwatch;
    try {
      if (accuracy_) {
        follow();
      } else if (!start_from_draft(workshop_, options_, *fixed_)) {
        fixed_->step();
      }
    } catch (const Interrupted&) {
      end(Status::cancelled, cancellation);
    }
    report_.seconds.steps = seconds + stopwatch.seconds();
    return report_.status == Status::running;
  }

 private:
  /// The turn of the normal along an edge, in radians, while the shape is on its way.
  static constexpr double first_angle = 0.35;
  /// No edge is longer than on a sphere of this share of the surface's radius.
  static constexpr double flattest_radius = 0.6;
  /// Nor shorter than on one of this share. A neck that asks for less is closing.
  static constexpr double sharpest_radius = 0.005;
  /// A leg under this strain has hardly moved.
  static constexpr double slight_strain = 0.15;
  /// The shape is at rest once this many legs in a row have gained under this share of the accuracy.
  static constexpr int calm_legs = 2;
  static constexpr double negligible_gain = 0.1;
  /// Refinement aims at this share of the accuracy, so that once is enough.
  static constexpr double aim = 0.75;
  static constexpr double negligible_unevenness = 0.004;
  static constexpr double clear_unevenness = 0.02;
  static constexpr int most_nudges = 3;
  static constexpr int most_legs = 400;
  static constexpr int most_failures = 3;
  /// That of 15 degrees.
  static constexpr double sliver_sine = 0.26;

  struct Search {
    /// As the present leg began.
    HostMesh rest;
    double first_area = 0;
    /// The mean edge at the start, which data may need.
    double first_edge = 0;
    double angle = first_angle;
    int legs = 0;
    /// Legs in a row that got nowhere, and that ended with a neck at the limit.
    int failures = 0;
    int closings = 0;
    Leg leg = Leg::on_the_way;
    /// The least of the legs at this angle, and how many have since brought neither down.
    double least_total = HUGE_VAL;
    double least_edge = HUGE_VAL;
    int calm = 0;
    double last_total = HUGE_VAL;
    /// The total before the last nudge.
    double nudged_total = HUGE_VAL;
    int nudges = 0;
    bool is_gentle = false;
    bool is_smooth = false;
    bool has_ended = false;
  };

  void end(Status status, std::string reason) {
    report_.status = status;
    report_.reason = std::move(reason);
    if (search_) search_->has_ended = true;
  }

  void follow() {
    if (!search_) begin();
    if (report_.status == Status::running) fixed_->step();
    if (report_.status != Status::cancelled && !search_->has_ended) go_on();
  }

  void begin() {
    Statement statement = fixed_->statement();
    vertices_to_keep(statement);
    const EdgeSurvey edges = survey_edges(statement.mesh);
    const double area = area_of(statement.mesh);
    search_ = Search{statement.mesh, area, edges.mean};
    // A raw surface has no curvature to go by, so it gets even triangles first.
    const double coarsest = first_angle * flattest_radius * radius_of(area, statement);
    const double length = greater(lesser(edges.mean, coarsest / 2), coarsest / 6);
    if (edges.least_sine < sliver_sine || edges.mean > 2 * coarsest)
      remesh(statement, {0, length / 8, length, 0, /*is_curved=*/false});
  }

  static double radius_of(double area, const Statement& statement) {
    return std::sqrt(area / (4 * pi * static_cast<double>(statement.components.size())));
  }

  /// After each step of a leg.
  void go_on() {
    Search& search = *search_;
    const double strain = fixed_->strain();
    if (report_.status == Status::running && strain < worn_strain) return;
    const Checkup checkup = fixed_->checkup();
    if (checkup.stage == Stage::collapsed || checkup.stage == Stage::unbounded) return;
    const bool has_failed = checkup.stage > Stage::settled && strain < slight_strain;
    search.failures = has_failed ? search.failures + 1 : 0;
    if (search.failures == most_failures) return;

    const double negligible = negligible_gain * *accuracy_ * checkup.scale;
    const bool is_settled = checkup.stage == Stage::settled;
    const bool is_accurate = checkup.energy_error <= *accuracy_;
    const bool is_refined = search.angle < first_angle;
    if (is_settled && is_accurate && (search.leg == Leg::last || (is_refined && strain < slight_strain)))
      return;
    Statement statement = fixed_->statement();
    const bool is_balanced = is_refined || balances(statement, negligible_unevenness);
    const double change = std::abs(std::exchange(search.last_total, checkup.total) - checkup.total);
    // A neck can go on closing for next to no gain.
    const double edge = survey_edges(search.rest).shortest;
    const bool is_calm = checkup.share_reached == 1 && is_balanced &&
                         checkup.total > search.least_total - negligible && edge > 0.8 * search.least_edge &&
                         (is_settled || change < 5 * negligible);
    search.calm = is_calm ? search.calm + 1 : 0;
    search.least_edge = lesser(search.least_edge, edge);
    if (checkup.share_reached == 1) search.least_total = lesser(search.least_total, checkup.total);
    // A rough input has sharp places too, but it is still losing energy fast.
    search.is_smooth = change < 0.05 * checkup.scale;
    const bool is_at_rest =
        is_refined ? search.calm > 0 || (is_settled && strain < 2 * slight_strain) : search.calm >= calm_legs;
    // A nudge that led lower may have led to another saddle.
    const bool nudges = is_at_rest && !is_refined && search.nudges < most_nudges &&
                        search.least_total < search.nudged_total - 3 * negligible;
    search.leg = is_at_rest && !nudges && is_accurate ? Leg::last : Leg::on_the_way;
    search.is_gentle = search.leg == Leg::last;
    if (nudges) {
      search.nudged_total = search.least_total;
      search.calm = 0;
      ++search.nudges;
    } else if (is_at_rest && !is_accurate) {
      search.angle *= greater(0.4, lesser(0.9, std::sqrt(aim * *accuracy_ / checkup.energy_error)));
      search.least_total = search.least_edge = HUGE_VAL;
      // A domain has no line tension, so on a fine mesh a bud would slowly be drawn out into a ridge.
      if (has_domains(statement)) search.leg = Leg::last;
      search.calm = 0;
    }
    next_leg(statement, checkup);
    // Descent on a coarse mesh would undo a single step.
    for (bool is_even = is_balanced; !is_even && report_.status == Status::running;) {
      statement = fixed_->statement();
      is_even = balances(statement, clear_unevenness);
      if (!is_even) next_leg(statement, checkup);
    }
    if (nudges && report_.status == Status::running) fixed_->nudge();
  }

  /// Moves the statement's mesh towards the most even shape, if it may. Returns whether it was there already.
  bool balances(Statement& statement, double least_gain) {
    if (!is_moebius_free(statement) || search_->legs < 2) return true;
    HostMesh balanced = statement.mesh;
    if (balance(balanced) < least_gain || fixed_->has_crossings(rows_of(balanced.positions))) return true;
    statement.mesh = std::move(balanced);
    return false;
  }

  void next_leg(const Statement& statement, const Checkup& checkup) {
    Search& search = *search_;
    const double area = area_of(statement.mesh);
    const double further = checkup.is_sprung ? further_with_springs : 1;
    if (area < collapsed_area / further * search.first_area)
      return end(Status::stalled, lack_of_minimum(Stage::collapsed));
    if (area > runaway_area * further * search.first_area)
      return end(Status::stalled, lack_of_minimum(Stage::unbounded));
    if (++search.legs > most_legs)
      return end(Status::stalled,
                 "the shape was still changing after " + std::to_string(most_legs) + " meshes");
    const double radius = radius_of(area, statement);
    const EdgeSurvey edges = survey_edges(statement.mesh);
    const double least = search.angle * sharpest_radius * radius;
    search.closings = search.is_smooth && edges.shortest < least ? search.closings + 1 : 0;
    if (search.closings == most_failures) {
      const Vec3 place = edges.place_of_shortest;
      return end(Status::stalled, "a neck is closing at (" + short_text(place.x) + ", " +
                                      short_text(place.y) + ", " + short_text(place.z) +
                                      "), so the surface would have to change its topology");
    }
    double most = search.angle * flattest_radius * radius;
    if (checkup.is_sprung) most = lesser(most, search.first_edge * std::sqrt(area / search.first_area));
    // A sharp edge that descent is about to round is not worth many vertices.
    remesh(statement,
           {search.angle, lesser(greater(least, edges.shortest / 2), most), most, 0, true, search.is_gentle});
  }

  void remesh(const Statement& statement, Adaptation adaptation) {
    adaptation.most_vertices = max_followed_vertices;
    RemeshOptions options{static_cast<const Options&>(options_)};
    options.held.pins = vertices_to_keep(statement);
    options.adaptation = adaptation;
    const std::unique_ptr<Engine> remesher = workshop_.remesh(statement.mesh.view(), options);
    remesher->step();
    if (remesher->new_mesh() == nullptr) return end(remesher->report().status, remesher->report().reason);
    const NewMesh& made = *remesher->new_mesh();
    HostMesh mesh{host_positions(*remesher), made.faces};
    pose(Restater(statement, keeps_domains_ ? search_->rest : statement.mesh, mesh, made).restated(), mesh,
         made);
    if (!lineage_) lineage_.emplace(search_->rest);
    lineage_->extend(made);
    search_->rest = std::move(mesh);
    ++report_.named_iterations["remeshings"];
  }

  /// If that fails, the last leg stays.
  void pose(const Statement& statement, const HostMesh& mesh, const NewMesh& made) {
    ProblemOptions options = options_;
    options.held = {statement.pins, options_.held.boundary, {}};
    options.targets.clear();
    for (const Target& target : options_.targets) {
      if (made.kept[target.vertex] != none)
        options.targets.push_back({made.kept[target.vertex], target.position});
    }
    Report before = report_;
    try {
      std::unique_ptr<FixedProblem> next = workshop_.pose(mesh.view(), options, report_);
      next->set_leg(search_->leg);
      state_on(*next, statement);
      fixed_ = std::move(next);
    } catch (...) {
      report_ = std::move(before);
      throw;
    }
    options_.held = std::move(options.held);
    options_.targets = std::move(options.targets);
  }

  static bool has_domains(const Statement& statement) {
    return std::any_of(statement.constraints.begin(), statement.constraints.end(), [](const Constraint& own) {
      return std::holds_alternative<constraints::DomainArea>(own);
    });
  }

  Workshop workshop_;
  bool keeps_domains_;
  /// By the present mesh's numbers.
  ProblemOptions options_;
  Report report_;
  std::unique_ptr<FixedProblem> fixed_;
  std::optional<double> accuracy_;
  std::optional<Search> search_;
  std::optional<Lineage> lineage_;
};

}  // namespace flo::detail
