// A membrane whose mesh follows it, as a Problem in the caller's units.
#pragma once

#include <cmath>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "flo/detail/follow/follower.hpp"
#include "flo/detail/minimize/domains.hpp"
#include "flo/minimize.hpp"

namespace flo::detail::membrane {

/// A component's unit of length.
inline double radius_of(const Component& component) { return std::sqrt(component.area / (4 * pi)); }

class FollowedMembrane final : public Engine {
 public:
  FollowedMembrane(Workshop workshop, const MeshView& mesh, const MinimizeOptions& options)
      : options_(options),
        follower_(std::move(workshop), mesh,
                  {static_cast<const Options&>(options), options.held, options.targets, options.clamp,
                   ProblemOptions().tolerance, options.keep_apart},
                  /*keeps_domains=*/true) {
    const Statement input = follower_.fixed().statement();
    std::vector<Index> free_counts(input.components.size());
    for (const Index part : input.component_of) {
      if (part != none) ++free_counts[part];
    }
    for (const Index vertex : input.held) --free_counts[input.component_of[vertex]];
    add_terms(input);
    for (std::size_t part = 0; part < free_counts.size(); ++part) {
      // An obstacle or a container is as it is.
      if (free_counts[part] > 0) constrain(input.components[part]);
    }
    for (PerVertex& domain : domains_of(options.curvature))
      follower_.fixed().hold(constraints::DomainArea{std::move(domain)});
    const Index pulled = options.targets.empty() ? none : input.component_of[options.targets.front().vertex];
    force_unit_ = pulled == none ? 0 : 4 * pi * radius_of(input.components[pulled]);
    follower_.resume(options.accuracy);
  }

  bool step() override {
    if (report().status != Status::running) return false;
    follower_.step();
    note_figures();
    return report().status == Status::running;
  }

  void write_positions(const View<double>& positions) override { follower_.write_positions(positions); }
  bool allow_for(const Rounding& round) override { return follower_.allow_for(round); }
  const NewMesh* new_mesh() override { return follower_.new_mesh(); }
  Report& report() override { return follower_.report(); }

 private:
  void add_terms(const Statement& input) {
    const auto in_units = [&](const std::vector<double>& given, int power) -> PerVertex {
      if (given.size() == 1 && (input.components.size() == 1 || given[0] == 0))
        return given[0] * std::pow(radius_of(input.components[0]), power);
      if (given.size() != 1 && given.size() != input.component_of.size()) return given;
      std::vector<double> values;
      for (const Index part : input.component_of)
        values.push_back(part == none ? 0
                                      : given[values.size() % given.size()] *
                                            std::pow(radius_of(input.components[part]), power));
      return values;
    };
    FixedProblem& problem = follower_.fixed();
    problem.add(terms::Helfrich{in_units(
                    options_.curvature.empty() ? std::vector<double>{0} : options_.curvature, -1)},
                1, "");
    if (options_.area_difference_stiffness > 0)
      problem.add(terms::AreaDifference{options_.area_difference}, options_.area_difference_stiffness, "");
    if (options_.tension) problem.add(terms::Tension{in_units({*options_.tension}, -2)}, 1 / (4 * pi), "");
    for (std::size_t part = 0; options_.pressure && part < input.components.size(); ++part) {
      const Component& component = input.components[part];
      problem.add(terms::Pressure{*options_.pressure / std::pow(radius_of(component), 3), component.vertex},
                  1 / (4 * pi), "");
    }
  }

  void constrain(const Component& component) {
    FixedProblem& problem = follower_.fixed();
    if (!options_.tension && component.is_closed)
      problem.hold(constraints::Area{component.area, component.vertex});
    if (!options_.volume && !options_.keep_volume) return;
    require_closed(component);
    problem.hold(constraints::Volume{
        options_.volume ? *options_.volume * sphere_volume(component.area) : component.volume,
        {},
        component.vertex});
  }

  /// Those of docs/minimize.md take the place of the problem's.
  void note_figures() {
    std::map<std::string, double> figures;
    for (const char* name : {"gradient", "self_intersections", "energy_error", "force"}) {
      if (report().figures.count(name) > 0) figures[name] = report().figures[name];
    }
    figures["force"] *= force_unit_;
    for (const TermReading& term : follower_.fixed().terms()) {
      if (term.name == terms::Helfrich::name || term.name == terms::AreaDifference::name)
        figures["helfrich_energy"] += term.weight * term.value;
    }
    if (report().status == Status::converged || report().status == Status::stalled) note_loads(figures);
    report().figures = std::move(figures);
  }

  /// Each is a mean by area over the membranes that have it.
  void note_loads(std::map<std::string, double>& figures) {
    const Statement now = follower_.fixed().statement();
    std::vector<double> areas(now.components.size());
    std::vector<double> volumes(now.components.size());
    for (const Face& face : now.mesh.faces) {
      const Index part = now.component_of[face[0]];
      if (part == none) continue;
      const Vec3 area = area_vector(edges_of(now.mesh.positions.data(), face));
      areas[part] += norm(area);
      volumes[part] +=
          dot(area, now.mesh.positions[face[0]] - now.mesh.positions[now.components[part].vertex]) / 3;
    }
    std::map<std::string, double> weights;
    const auto note = [&](const std::string& name, Index part, double value) {
      figures[name] += areas[part] / (weights[name] += areas[part]) * (value - figures[name]);
    };
    std::vector<bool> is_membrane(areas.size(), options_.tension.has_value());
    for (const ConstraintReading& held : follower_.fixed().constraints()) {
      const Index part = now.component_of[held.component];
      const double radius = std::sqrt(areas[part] / (4 * pi));
      is_membrane[part] = true;
      if (held.name.rfind("area", 0) == 0) note("tension", part, 4 * pi * radius * radius * held.multiplier);
      // The goal is in the input's units, which a tension may have left.
      if (held.name.rfind("volume", 0) == 0)
        note("pressure", part,
             4 * pi * held.multiplier *
                 (options_.volume ? held.goal / (*options_.volume * 4 * pi / 3) : std::pow(radius, 3)));
    }
    for (Index part = 0; part < static_cast<Index>(areas.size()); ++part) {
      if (is_membrane[part] && now.components[part].is_closed)
        note("reduced_volume", part, std::abs(volumes[part]) / sphere_volume(areas[part]));
    }
    if (options_.tension) figures["tension"] = *options_.tension;
    if (options_.pressure || figures.count("reduced_volume") > 0)
      figures.try_emplace("pressure", options_.pressure.value_or(0));
  }

  MinimizeOptions options_;
  Follower follower_;
  double force_unit_ = 0;
};

}  // namespace flo::detail::membrane
