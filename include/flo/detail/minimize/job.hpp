#pragma once

// The job that finds a membrane's equilibrium, and what it reports.

#include <cmath>
#include <memory>
#include <string>

#include "flo/detail/engine/parts_engine.hpp"
#include "flo/detail/intersections/finder.hpp"
#include "flo/detail/mesh/magnitude.hpp"
#include "flo/detail/minimize/demands.hpp"
#include "flo/detail/minimize/equilibrium.hpp"

namespace flo::detail {
namespace membrane {

struct Readings {
  double helfrich;
  /// That of WillmoreTerm, which errs on the high side.
  double willmore;
  /// The gradient times the metric's response to it: twice what a Newton step would gain.
  double promise;

  FLO_HD friend Readings operator+(const Readings& a, const Readings& b) {
    return {a.helfrich + b.helfrich, a.willmore + b.willmore, a.promise + b.promise};
  }
};

template <class Backend>
Readings take_readings(Backend& backend, Index count, const Views views, const HelfrichTerm bending,
                       const ShellMetric<Backend>& metric, const Float4* gradient) {
  const Array<Float4> response(backend, count);
  const Float4* moves = response.data();
  metric.respond(gradient, response.data());
  bending.prepare(backend, views, count);
  return sum<Readings>(backend, count, [=] FLO_KERNEL(Index i) {
    const StarView star = views.star(i);
    StarDerivatives unused{};
    return Readings{bending.on_star(star, unused), WillmoreTerm::on_star(star, unused),
                    dot(gradient[i], moves[i])};
  });
}

/// A held vertex gets its target bit for bit, once it has come the whole way.
template <class Backend>
void store_held(Backend& backend, const Surface& surface, const Anchors& anchors, const Vec3* places,
                const Vec3* x, bool has_arrived, Vec3* positions) {
  const Index* source = surface.source_vertices.data();
  const Vec3* shifts = anchors.shifts.data();
  const Vec3* rest = surface.rest.data();
  const Frame frame = surface.frame;
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    if (coincide(shifts[i], {0, 0, 0})) return;
    const Vec3 place = places[source[i]];
    const Vec3 miss = frame.from_caller(place) - (rest[i] + shifts[i]);
    // The neighbours of a clamped boundary move without a target.
    const bool is_at_target = has_arrived && dot(miss, miss) < 0.01 * dot(shifts[i], shifts[i]);
    positions[source[i]] = is_at_target ? place : frame.to_caller(x[i]);
  });
}

template <class Backend>
class PartMinimize final : public PartJob {
 public:
  using Shared = Demands;

  PartMinimize(Backend& backend, const Surface& surface, const Demands& demands)
      : backend_(backend),
        surface_(surface),
        demands_(demands),
        anchors_(anchors_on(backend, surface, demands)),
        curvature_(curvature_on(backend, surface, demands)),
        total_curvature_(backend, 1),
        equilibrium_(backend, surface, bending(),
                     {anchors_.held.marks.data(), anchors_.shifts.data(), volume_goal()}) {
    note_figures();
    progress_.energy_before = progress_.energy;
  }

  [[nodiscard]] const Progress& progress(Index /*part*/) const override { return progress_; }

  void step() override {
    equilibrium_.step();
    ++progress_.steps;
    note_figures();
    const Stage stage = equilibrium_.stage();
    if (stage != Stage::settled && stage != Stage::out_of_reach && stage != Stage::stuck) return;
    equilibrium_.drop_guards();
    note_multipliers();
    progress_.reason = stage == Stage::out_of_reach               ? shortfall()
                       : stage == Stage::stuck || is_unresolved() ? too_coarse
                                                                  : "";
    progress_.conclude();
    if (progress_.reason.empty() && uncertainty_ > 0.05)
      progress_.warning =
          "the mesh is coarse for this shape, so its energy is uncertain by more than 5%; subdivide it";
  }

  void store(Vec3* positions) override {
    if (progress_.steps == 0) return;
    const Vec3* x = equilibrium_.optimizer().positions();
    detail::store(backend_, surface_, x, anchors_.held.marks.data(), positions);
    if (!anchors_.shifts.empty())
      store_held(backend_, surface_, anchors_, demands_.places.data(), x, equilibrium_.share_reached() == 1,
                 positions);
  }

 private:
  static constexpr const char* too_coarse =
      "the mesh cannot follow the shape, as at a narrow neck or a long limb; give it more and evener "
      "triangles, or round it with flow first";

  [[nodiscard]] bool is_unresolved() const { return uncertainty_ > 0.08 && progress_.distortion > 2; }

  [[nodiscard]] HelfrichTerm bending() const {
    const double sign = outwards_of(surface_);
    return {{},
            curvature_.data(),
            sign * demands_.uniform_curvature,
            demands_.stiffness,
            sign * demands_.area_difference,
            total_curvature_.data()};
  }

  [[nodiscard]] std::optional<double> volume_goal() const {
    if (!demands_.volume && !demands_.keeps_volume) return std::nullopt;
    if (!surface_.is_closed()) {
      throw InputError("a volume needs a closed surface, but the component with vertex " +
                       std::to_string(fetch(backend_, surface_.source_vertices.data())) +
                       " has a boundary or a non-manifold edge");
    }
    return demands_.volume ? outwards_of(surface_) * *demands_.volume
                           : reduced_volume_of(4 * pi, surface_.volume);
  }

  std::string shortfall() {
    if (anchors_.shifts.empty()) {
      return "the reduced volume got no further than " +
             short_text(progress_.figures["reduced_volume"].value) +
             "; the mesh is too coarse for more, or its held vertices leave no room";
    }
    return "the targets came only " + percent(equilibrium_.share_reached()) +
           " of their way; going on would fold the mesh" +
           (surface_.is_closed() ? ", or need more area" : "");
  }

  void note_figures() {
    auto& optimizer = equilibrium_.optimizer();
    const Shape shape(backend_, surface_.vertex_count);
    backend_.copy(shape.positions.data(), optimizer.positions(), shape.positions.size() * sizeof(Vec3));
    const ShapeFigures figures = assess(backend_, surface_, shape);
    progress_.energy = figures.totals.energy;
    progress_.distortion = figures.distortion.mean;
    progress_.named_iterations["descent"] = equilibrium_.iterations();
    const Readings readings = take_readings(backend_, surface_.vertex_count, optimizer.views(), bending(),
                                            optimizer.metric(), optimizer.gradient());
    uncertainty_ = (readings.willmore - progress_.energy) / greater(readings.willmore, 1.0);
    progress_.figures["helfrich_energy"] = {readings.helfrich, Figure::Summary::total};
    progress_.figures["gradient"] = {std::sqrt(greater(readings.promise, 0.0)), Figure::Summary::largest};
    note_multipliers();
  }

  /// The terms are divided by 4 pi, and the multipliers that are reported are not.
  void note_multipliers() {
    if (!surface_.is_closed()) return;
    auto& optimizer = equilibrium_.optimizer();
    const double sign = outwards_of(surface_);
    const Multipliers multipliers = optimizer.constraints().multipliers();
    progress_.figures["reduced_volume"] = {sign * optimizer.constraints().reduced_volume(),
                                           Figure::Summary::mean};
    progress_.figures["tension"] = {4 * pi * multipliers.tension, Figure::Summary::mean};
    progress_.figures["pressure"] = {4 * pi * sign * multipliers.pressure, Figure::Summary::mean};
  }

  Backend& backend_;
  const Surface& surface_;
  const Demands& demands_;
  Anchors anchors_;
  Array<float> curvature_;
  Array<double> total_curvature_;
  Equilibrium<Backend> equilibrium_;
  Progress progress_;
  /// How far the two estimates of the Willmore energy are apart, as a share.
  double uncertainty_ = 0;
};

inline void count_intersections(const HostMesh& result, int threads, Report& report) {
  const std::vector<std::uint8_t> marks = intersecting_faces(
      result.faces, scaled_down(result.view().positions, magnitude(result.view())), threads);
  const auto count = std::count(marks.begin(), marks.end(), 1);
  report.figures["self_intersections"] = static_cast<double>(count);
  if (count > 0) {
    report.warnings.push_back("the result intersects itself in " + std::to_string(count) +
                              " triangles; nothing keeps a membrane from passing through itself");
  }
}

}  // namespace membrane

template <>
struct Job<MinimizeOptions> {
  template <class Backend>
  static std::unique_ptr<Engine> start(const Placement& placement, const MeshView& mesh,
                                       const MinimizeOptions& options) {
    if (options.volume && options.keep_volume)
      throw OptionError("give a volume or keep the input's, not both");
    EngineHooks hooks;
    hooks.is_interruptible = true;
    hooks.summarize = [](const std::vector<WeightedProgress>& /*parts*/, Report& report) {
      report.steps_by_method.descent = report.steps;
    };
    hooks.examine = membrane::count_intersections;
    return start_parts<Backend, membrane::PartMinimize<Backend>>(placement, mesh, options, hooks);
  }
};

}  // namespace flo::detail
