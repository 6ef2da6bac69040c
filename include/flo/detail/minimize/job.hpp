#pragma once

// The job that finds a membrane's equilibrium, and what it reports.

#include <cmath>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "flo/detail/descent/drafting.hpp"
#include "flo/detail/engine/parts_engine.hpp"
#include "flo/detail/minimize/followed.hpp"
#include "flo/detail/minimize/neighbours.hpp"
#include "flo/detail/problem/job.hpp"
#include "flo/minimize.hpp"
#include "flo/types/problem_options.hpp"

namespace flo::detail {
namespace membrane {

struct PlacedOptions : WithPlacement<MinimizeOptions> {
  bool is_draft = false;
};

template <class Backend>
std::unique_ptr<Engine> start_membranes(const MeshView& mesh, const PlacedOptions& options);

/// What the caller asks of all components.
struct Demands {
  PlacedOptions options;
  Copies copies;
  const std::vector<Index>& wall_leaders;
  Index vertex_count;
  Holds holds;
  /// Those of each surface that has several.
  std::map<const Surface*, std::vector<Component>> joined;

  template <class Backend>
  Demands(Backend& backend, LoadedMesh& mesh, const PlacedOptions& given)
      : options(given),
        copies(backend, mesh.leaders),
        wall_leaders(mesh.wall_leaders),
        vertex_count(static_cast<Index>(mesh.positions.size())),
        holds(backend, mesh, given.held, given.targets, given.clamp) {
    if (!given.keep_apart || mesh.surfaces.size() < 2) return;
    const std::vector<std::vector<Component>> components = join_neighbours(backend, mesh, holds);
    for (std::size_t k = 0; k < components.size(); ++k) joined[&mesh.surfaces[k]] = components[k];
  }

  /// An excerpt is open, but has the whole surface's volume before it has swept any.
  [[nodiscard]] std::vector<Component> components_of(const Surface& surface, Index vertex) const {
    if (surface.whole != nullptr && surface.whole->is_closed())
      return {{4 * pi, surface.whole->volume * std::pow(surface.entire_radius(), 3), 0, false, vertex}};
    return joined.count(&surface) > 0 ? joined.at(&surface) : std::vector<Component>();
  }
};

/// The components, or for an excerpt the one that it is part of.
inline std::vector<Component> bodies_of(const Discretization& mesh) {
  std::vector<Component> bodies = mesh.components;
  if (mesh.surface.whole == nullptr) return bodies;
  bodies[0].area /= mesh.surface.area_share();
  bodies[0].is_closed = mesh.surface.whole->is_closed();
  return bodies;
}

/// Turns values with that power of a length from each component's units into the working frame's.
template <class Backend>
PerVertex in_frame(Backend& backend, const Discretization& mesh, std::vector<double> given, int power) {
  const std::size_t count = mesh.caller.vertex_count;
  if (mesh.components.size() == 1) {
    for (double& value : given) value *= std::pow(mesh.surface.entire_radius(), power);
    return given;
  }
  if (given.size() == 1 ? given[0] == 0 : given.size() != count) return given;
  const std::vector<Index> own = own_vertices(backend, mesh);
  const std::vector<Index> part_of = downloaded(backend, mesh.surface.crowd.of_vertex);
  std::vector<double> values(count);
  for (std::size_t i = 0; i < count; ++i)
    values[i] = own[i] == none
                    ? 0
                    : given[i % given.size()] * std::pow(radius_of(mesh.components[part_of[own[i]]]), power);
  return values;
}

/// The number of each component's vertices that are not held.
template <class Backend>
std::vector<Index> count_free(Backend& backend, const Surface& surface, const std::uint8_t* held) {
  const Array<Index> counts(backend, surface.parts().count);
  sum_over_vertices(backend, surface, counts.data(),
                    [=] FLO_KERNEL(Index i) { return is_held(held, i) ? 0 : 1; });
  return downloaded(backend, counts);
}

/// The options have the units of docs/minimize.md, and the energy is divided by 4 pi.
template <class Backend>
Formulation<Backend>& formulate(Backend& backend, Formulation<Backend>& formulation,
                                const MinimizeOptions& options, const Anchors& anchors) {
  const Discretization& mesh = formulation.mesh();
  const Vec3* x = mesh.surface.rest.data();
  formulation.add(
      terms::Helfrich{in_frame(backend, mesh,
                               options.curvature.empty() ? std::vector<double>{0} : options.curvature, -1)},
      1, x);
  formulation.add(terms::AreaDifference{options.area_difference}, options.area_difference_stiffness, x);
  if (options.tension)
    formulation.add(terms::Tension{in_frame(backend, mesh, {*options.tension}, -2)}, 1 / (4 * pi), x);
  const std::vector<Component> bodies = bodies_of(mesh);
  const std::vector<Index> free_counts = count_free(backend, mesh.surface, anchors.held.marks.data());
  for (std::size_t part = 0; part < mesh.components.size(); ++part) {
    const Component& component = bodies[part];
    if (options.pressure) {
      const auto own = mesh.components.size() > 1 ? std::optional(component.vertex) : std::nullopt;
      formulation.add(terms::Pressure{*options.pressure / std::pow(radius_of(component), 3), own},
                      1 / (4 * pi), x);
    }
    // An obstacle or a container is as it is.
    if (free_counts[part] == 0 &&
        (mesh.components.size() > 1 || mesh.surface.vertex_count < mesh.caller.vertex_count))
      continue;
    if (!options.tension && component.is_closed)
      formulation.hold(Measure::Kind::area, part, mesh.components[part].area);
    if (!options.volume && !options.keep_volume) continue;
    require_closed(component);
    formulation.hold(Measure::Kind::volume, part,
                     options.volume ? mesh.outwards() * *options.volume * sphere_volume(component.area)
                                    : component.volume);
  }
  for (PerVertex& domain : domains_of(options.curvature))
    formulation.hold(constraints::DomainArea{std::move(domain)}, /*may_be_absent=*/true);
  return formulation;
}

template <class Backend>
class PartMinimize final : public PartJob {
 public:
  using Shared = Demands;

  PartMinimize(Backend& backend, const Surface& surface, const Demands& demands)
      : backend_(backend),
        demands_(demands),
        mesh_(backend, surface,
              {demands.vertex_count, &demands.copies, CallerSide().frame, &demands.wall_leaders},
              demands.components_of(surface, fetch(backend, surface.source_vertices.data()))),
        anchors_(anchors_on(backend, surface, demands.holds)),
        formulation_(backend, mesh_, demands.options.keep_apart),
        bending_(formulate(backend, formulation_, demands.options, anchors_)
                     .energy()
                     .alone(Formulation<Backend>::guards)) {
    progress_.is_anchored = anchors_.held.count > 0;
    const PlacedOptions& options = demands.options;
    if (options.is_draft) formulation_.set_firmness(firmness_of_draft);
    if (options.draft && suits_draft(surface) && !progress_.is_anchored && options.curvature.size() <= 1) {
      progress_.energy = start_at_rest(backend, surface, Shape(backend, surface.vertex_count));
    } else {
      start_at(surface.rest.data());
    }
    progress_.energy_before = progress_.energy;
  }

  [[nodiscard]] const Progress& progress(Index /*part*/) const override { return progress_; }

  void step() override {
    if (!equilibrium_ && start_from_draft()) return void(++progress_.steps);
    equilibrium_->step();
    ++progress_.steps;
    if (!equilibrium_->has_ended())
      return note_figures(equilibrium_->optimizer().constraints().multipliers());
    note_figures(equilibrium_->multipliers_without_guards());
    if (!demands_.holds.places.empty()) {
      std::vector<double> radii;
      for (const Component& component : bodies_) radii.push_back(radius_of(component));
      progress_.figures["force"].value =
          4 * pi *
          largest_force(backend_, mesh_.surface, demands_.holds, anchors_, equilibrium_->forces(), radii);
    }
    progress_.reason = reason();
    progress_.conclude();
  }

  void store(Vec3* positions) override {
    if (progress_.steps == 0) return;
    store_anchored(backend_, mesh_.surface, demands_.holds, anchors_, equilibrium_->optimizer().positions(),
                   equilibrium_->share_reached() == 1, positions);
  }

 private:
  void start_at(const Vec3* x) {
    equilibrium_.emplace(backend_, formulation_, anchors_, x, ProblemOptions().tolerance);
    if (mesh_.surface.whole != nullptr) note_remainder();
    note_figures(equilibrium_->optimizer().constraints().multipliers());
  }

  /// Or else from the input. Returns whether it has moved.
  bool start_from_draft() {
    PlacedOptions own = demands_.options;
    own.draft = false;
    own.is_draft = true;
    own.held = {};
    own.targets.clear();
    const std::optional<Draft> draft =
        draft_of(backend_, mesh_.surface, own, usual_draft_vertices,
                 [&](const MeshView& copy) { return start_membranes<Backend>(copy, own); });
    const Array<Vec3> x = draft ? shaped_as(backend_, mesh_.surface, *draft) : Array<Vec3>();
    start_at(x.empty() ? mesh_.surface.rest.data() : x.data());
    if (x.empty()) return false;
    equilibrium_->expect_little();
    progress_.named_iterations["draft"] = draft->iterations;
    return true;
  }

  void note_remainder() {
    const Discretization whole(backend_, *mesh_.surface.whole, mesh_.caller);
    const std::vector<double>& curvature = demands_.options.curvature;
    Energy<Backend, AllKernels> bending(backend_, whole);
    bending.add(terms::Helfrich{curvature.empty() ? PerVertex(0) : PerVertex(curvature)}, 1,
                whole.surface.rest.data());
    const BendingSums own = sum_bending(backend_, mesh_.surface, equilibrium_->optimizer().views(),
                                        anchors_.held.marks.data(), bending_.fused)
                                .front();
    other_helfrich_ = bending.sum().value_at(whole.surface.rest.data()) - own.helfrich;
    other_volume_ = mesh_.components[0].volume - own.volume;
  }

  std::string reason() {
    const Stage stage = equilibrium_->stage();
    if (stage == Stage::out_of_reach && anchors_.shifts.empty()) {
      return "the reduced volume got no further than " +
             short_text(progress_.figures["reduced_volume"].value) +
             "; its held vertices or its contacts leave no room, or the mesh is too coarse for more, which "
             "--remesh cures";
    }
    if (stage == Stage::out_of_reach) {
      return "the targets came only " + percent(lesser(equilibrium_->share_reached(), 0.99)) +
             " of their way; going on would fold the mesh, or take it through a surface" +
             (mesh_.surface.is_closed() ? ", or need more area" : "") + "; try --remesh";
    }
    if (stage == Stage::stuck)
      return "the mesh cannot follow the shape, as at a narrow neck or a long limb; use --remesh";
    return stage == Stage::settled ? resolution_.reason("--remesh") : lack_of_minimum(stage);
  }

  void note_figures(const std::vector<double>& multipliers) {
    const Shape shape(backend_, mesh_.surface.vertex_count);
    backend_.copy(shape.positions.data(), equilibrium_->optimizer().positions(),
                  shape.positions.size() * sizeof(Vec3));
    const std::vector<ShapeFigures> figures = assess_parts(backend_, mesh_.surface, shape);
    const std::vector<BendingSums> sums =
        sum_bending(backend_, mesh_.surface, equilibrium_->optimizer().views(), anchors_.held.marks.data(),
                    bending_.fused);
    const MinimizeOptions& options = demands_.options;
    const ConstraintSet<Backend>& constraints = equilibrium_->optimizer().constraints();
    const std::size_t width = constraints.quantities().size();
    // Domains come after the area and the volume.
    const auto place_of = [&](Measure::Kind kind) {
      std::size_t k = 0;
      while (k < width && (constraints.quantities()[k].measure.kind != kind ||
                           constraints.quantities()[k].measure.domain.values != nullptr))
        ++k;
      return k;
    };
    const std::size_t area = place_of(Measure::Kind::area);
    const std::size_t volume = place_of(Measure::Kind::volume);
    double helfrich = other_helfrich_;
    progress_.energy = progress_.distortion = 0;
    // The sums of the values times the areas, and of the areas.
    std::map<std::string, Sums<2>> means;
    for (std::size_t part = 0; part < sums.size(); ++part) {
      const Component& component = bodies_[part];
      const double radius = radius_of(component);
      const double strain =
          mesh_.outwards() * sums[part].curvature / (4 * pi * radius) - options.area_difference;
      progress_.energy += figures[part].totals.energy;
      progress_.distortion += figures[part].distortion.mean * 4 * pi / mesh_.rest_area();
      helfrich += sums[part].helfrich + options.area_difference_stiffness * strain * strain;
      const auto note = [&](const char* name, double value) {
        means[name] = means[name] + Sums<2>{{component.area * value, component.area}};
      };
      // Only an obstacle is closed and holds nothing that the others hold.
      if (component.is_closed && lesser(area, volume) < width && !constraints.is_held(part * width)) continue;
      if (component.is_closed)
        note("reduced_volume",
             mesh_.outwards() * (sums[part].volume + other_volume_) /
                 sphere_volume(figures[part].totals.area + component.area - mesh_.components[part].area));
      if (component.is_closed || options.tension)
        note("tension", options.tension ? *options.tension
                        : area == width ? 0
                                        : 4 * pi * radius * radius * multipliers[part * width]);
      const bool holds_volume = volume < width;
      if (component.is_closed || options.pressure)
        note("pressure", holds_volume ? -4 * pi * std::pow(radius, 3) * mesh_.outwards() *
                                            multipliers[part * width + volume]
                                      : options.pressure.value_or(0));
    }
    resolution_ = {formulation_, sums, progress_.energy, multipliers};
    progress_.figures["energy_error"] = {resolution_.error(), Figure::Summary::largest};
    progress_.named_iterations["descent"] = equilibrium_->iterations();
    progress_.figures["helfrich_energy"] = {helfrich, Figure::Summary::total};
    progress_.figures["gradient"] = {std::sqrt(equilibrium_->promise()), Figure::Summary::largest};
    progress_.figures["force"] = {0, Figure::Summary::largest};
    for (const auto& [name, mean] : means)
      progress_.figures[name] = {mean[0] / mean[1], Figure::Summary::mean};
  }

  Backend& backend_;
  const Demands& demands_;
  Discretization mesh_;
  std::vector<Component> bodies_ = bodies_of(mesh_);
  Anchors anchors_;
  Formulation<Backend> formulation_;
  /// Empty while a draft is due.
  std::optional<Equilibrium<Backend>> equilibrium_;
  TermSum<Backend, AllKernels> bending_;
  Progress progress_;
  Resolution resolution_;
  /// What the rest of the surface adds to an excerpt.
  double other_helfrich_ = 0;
  double other_volume_ = 0;
};

template <class Backend>
std::unique_ptr<Engine> start_membranes(const MeshView& mesh, const PlacedOptions& options) {
  EngineHooks hooks;
  // The area difference is that of the whole surface.
  if (options.area_difference_stiffness == 0) hooks.held = &options.held;
  hooks.is_interruptible = true;
  hooks.summarize = [](const std::vector<WeightedProgress>& /*parts*/, Report& report) {
    report.steps_by_method.descent = report.steps;
  };
  if (options.keep_apart) hooks.apart = Apart::as_bodies;
  hooks.counts_intersections = true;
  return start_parts<Backend, PartMinimize<Backend>>(options.placement, mesh, options, hooks);
}

}  // namespace membrane

template <>
struct Job<MinimizeOptions> {
  template <class Backend>
  static std::unique_ptr<Engine> start(const Placement& placement, const MeshView& mesh,
                                       const MinimizeOptions& options) {
    if (options.volume && options.keep_volume)
      throw OptionError("give a volume or keep the input's, not both");
    if (options.pressure && (options.volume || options.keep_volume))
      throw OptionError("give a volume or a pressure, not both");
    for (std::size_t i = 0; i < options.curvature.size(); ++i) {
      if (!(std::abs(options.curvature[i]) <= 1e4))
        throw InputError("the curvature of vertex " + std::to_string(i) + " is not from -1e4 to 1e4");
    }
    if (options.remesh)
      return std::make_unique<membrane::FollowedMembrane>(workshop_on<Backend>(placement), mesh, options);
    return membrane::start_membranes<Backend>(mesh, {{options, placement}});
  }
};

}  // namespace flo::detail
