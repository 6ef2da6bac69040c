#pragma once

// The job that finds a membrane's equilibrium, and what it reports.

#include <cmath>
#include <memory>
#include <string>

#include "flo/detail/engine/parts_engine.hpp"
#include "flo/detail/intersections/count.hpp"
#include "flo/detail/problem/equilibrium.hpp"
#include "flo/detail/problem/resolution.hpp"
#include "flo/minimize.hpp"
#include "flo/types/problem_options.hpp"

namespace flo::detail {
namespace membrane {

/// What the caller asks of all components.
struct Demands {
  MinimizeOptions options;
  terms::Helfrich bending;
  Copies copies;
  Index vertex_count;
  Holds holds;

  template <class Backend>
  Demands(Backend& backend, const LoadedMesh& mesh, const MinimizeOptions& given)
      : options(given),
        bending{given.curvature.empty() ? PerVertex(0) : PerVertex(given.curvature)},
        copies(backend, mesh.leaders),
        vertex_count(static_cast<Index>(mesh.positions.size())),
        holds(backend, mesh, given.held, given.targets, given.clamp) {
    for (std::size_t i = 0; i < given.curvature.size(); ++i) {
      if (!(std::abs(given.curvature[i]) <= 1e4))
        throw InputError("the curvature of vertex " + std::to_string(i) + " is not from -1e4 to 1e4");
    }
  }
};

/// The working frame has the units of docs/minimize.md, and the energy is divided by 4 pi.
template <class Backend>
Formulation<Backend>& formulate(Formulation<Backend>& formulation, const Demands& demands) {
  const MinimizeOptions& options = demands.options;
  const Component& component = formulation.mesh().components.front();
  const Vec3* x = formulation.mesh().surface.rest.data();
  formulation.add(demands.bending, 1, x);
  formulation.add(terms::AreaDifference{options.area_difference}, options.area_difference_stiffness, x);
  if (options.tension) formulation.add(terms::Tension{*options.tension}, 1 / (4 * pi), x);
  if (options.pressure) formulation.add(terms::Pressure{*options.pressure}, 1 / (4 * pi), x);
  if (!options.tension && component.is_closed) formulation.hold(constraints::Area());
  if (options.volume || options.keep_volume) {
    formulation.require_closed(component);
    formulation.hold(options.volume ? constraints::Volume{*options.volume * sphere_volume(4 * pi)}
                                    : constraints::Volume());
  }
  return formulation;
}

template <class Backend>
class PartMinimize final : public PartJob {
 public:
  using Shared = Demands;

  PartMinimize(Backend& backend, const Surface& surface, const Demands& demands)
      : backend_(backend),
        demands_(demands),
        mesh_(backend, surface, {demands.vertex_count, &demands.copies}),
        anchors_(anchors_on(backend, surface, demands.holds)),
        formulation_(backend, mesh_),
        equilibrium_(backend, formulate(formulation_, demands), anchors_, surface.rest.data(),
                     ProblemOptions().tolerance),
        bending_(formulation_.energy().alone(Formulation<Backend>::guards)) {
    note_figures(equilibrium_.optimizer().constraints().multipliers());
    progress_.energy_before = progress_.energy;
  }

  [[nodiscard]] const Progress& progress(Index /*part*/) const override { return progress_; }

  void step() override {
    equilibrium_.step();
    ++progress_.steps;
    if (!equilibrium_.has_ended()) return note_figures(equilibrium_.optimizer().constraints().multipliers());
    note_figures(equilibrium_.multipliers_without_guards());
    if (!demands_.holds.places.empty())
      progress_.figures["force"].value =
          4 * pi * largest_force(backend_, mesh_.surface, demands_.holds, equilibrium_.forces().data());
    progress_.reason = reason();
    progress_.conclude();
    if (progress_.reason.empty() && resolution_.is_doubtful()) progress_.warning = Resolution::warning;
  }

  void store(Vec3* positions) override {
    if (progress_.steps == 0) return;
    store_anchored(backend_, mesh_.surface, demands_.holds, anchors_, equilibrium_.optimizer().positions(),
                   equilibrium_.share_reached() == 1, positions);
  }

 private:
  std::string reason() {
    const Stage stage = equilibrium_.stage();
    if (stage == Stage::out_of_reach && anchors_.shifts.empty()) {
      return "the reduced volume got no further than " +
             short_text(progress_.figures["reduced_volume"].value) +
             "; the mesh is too coarse for more, or its held vertices leave no room";
    }
    if (stage == Stage::out_of_reach) {
      return "the targets came only " + percent(lesser(equilibrium_.share_reached(), 0.99)) +
             " of their way; going on would fold the mesh" +
             (mesh_.surface.is_closed() ? ", or need more area" : "");
    }
    if (stage == Stage::stuck) return Resolution::too_coarse;
    return stage == Stage::settled ? resolution_.reason() : lack_of_minimum(stage);
  }

  void note_figures(const std::vector<double>& multipliers) {
    const Shape shape(backend_, mesh_.surface.vertex_count);
    backend_.copy(shape.positions.data(), equilibrium_.optimizer().positions(),
                  shape.positions.size() * sizeof(Vec3));
    const ShapeFigures figures = assess(backend_, mesh_.surface, shape);
    const BendingSums found =
        sum_bending(backend_, mesh_.surface, equilibrium_.optimizer().views(), bending_.fused);
    const MinimizeOptions& options = demands_.options;
    const double strain = mesh_.outwards() * found.curvature / (4 * pi) - options.area_difference;
    progress_.energy = figures.totals.energy;
    progress_.distortion = figures.distortion.mean;
    progress_.named_iterations["descent"] = equilibrium_.iterations();
    resolution_ = {found.willmore, progress_.energy, progress_.distortion};
    progress_.figures["helfrich_energy"] = {
        found.helfrich + options.area_difference_stiffness * strain * strain, Figure::Summary::total};
    progress_.figures["gradient"] = {std::sqrt(equilibrium_.promise()), Figure::Summary::largest};
    progress_.figures["force"] = {0, Figure::Summary::largest};

    const bool is_closed = mesh_.surface.is_closed();
    const auto note = [&](const char* name, double value) {
      progress_.figures[name] = {value, Figure::Summary::mean};
    };
    if (is_closed)
      note("reduced_volume", mesh_.outwards() * found.volume / sphere_volume(figures.totals.area));
    if (is_closed || options.tension)
      note("tension", options.tension ? *options.tension : 4 * pi * multipliers.front());
    if (is_closed || options.pressure) {
      const bool holds_volume = options.volume || options.keep_volume;
      note("pressure",
           holds_volume ? -4 * pi * mesh_.outwards() * multipliers.back() : options.pressure.value_or(0));
    }
  }

  Backend& backend_;
  const Demands& demands_;
  Discretization mesh_;
  Anchors anchors_;
  Formulation<Backend> formulation_;
  Equilibrium<Backend> equilibrium_;
  TermSum<Backend, AllKernels> bending_;
  Progress progress_;
  Resolution resolution_;
};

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
    EngineHooks hooks;
    hooks.is_interruptible = true;
    hooks.summarize = [](const std::vector<WeightedProgress>& /*parts*/, Report& report) {
      report.steps_by_method.descent = report.steps;
    };
    hooks.examine = count_intersections;
    return start_parts<Backend, membrane::PartMinimize<Backend>>(placement, mesh, options, hooks);
  }
};

}  // namespace flo::detail
