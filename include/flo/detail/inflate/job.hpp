#pragma once

// Inflation: a few implicit steps of mean curvature flow, with the input's Laplacian so that no neck pinches.
// How far each vertex travels along its normal meanwhile is its depth, as in Fischl, Sereno and Dale,
// "Cortical Surface-Based Analysis II", 1999.

#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>

#include "flo/detail/engine/caller_order.hpp"
#include "flo/detail/engine/parts_engine.hpp"
#include "flo/detail/map/figures.hpp"
#include "flo/detail/map/sheet.hpp"
#include "flo/inflate.hpp"

namespace flo::detail {
namespace inflation {

/// Minus the mean curvature of a measured shape, blurred over `length`.
template <class Backend>
Array<double> concavity_of(Backend& backend, const Solver& solver, const Shape& shape, double length,
                           SolveTally* tally) {
  const double stiffness = 1 / (length * length);
  const double* mass = shape.mass.data();
  const double* curvature = shape.curvature.data();
  prepare_shifted(backend, solver, {stiffness, mass, nullptr});
  const auto source = [=] FLO_KERNEL(Index i) {
    return narrowed(Vec3{-stiffness * mass[i] * curvature[i], 0, 0});
  };
  const Quaternion* blurred = solve(backend, solver, ScalarSystem{}, source, {{0.01}, tally});
  Array<double> result(backend, solver.rows());
  double* values = result.data();
  backend.for_each(solver.rows(), [=] FLO_KERNEL(Index i) { values[i] = blurred[i].v.x; });
  return result;
}

/// Positive weights pull the vertices of slivers along the surface, even where it is flat. Returns that pull
/// on the input, for the steps to leave out, as far as it outweighs the curvature. On a scan it is empty.
template <class Backend>
Array<Vec3> drift_of(Backend& backend, const Rows laplacian, const Shape& shape) {
  const auto count = static_cast<Index>(shape.positions.size());
  Array<Vec3> result(backend, count);
  Vec3* drift = result.data();
  const Vec3* x = shape.positions.data();
  const Vec3* normals = shape.normals.data();
  const auto sizes = sum<Sums<2>>(backend, count, [=] FLO_KERNEL(Index i) {
    const Vec3 pull = laplacian_at(laplacian, x, i);
    drift[i] = pull - dot(pull, normals[i]) * normals[i];
    return Sums<2>{{norm(drift[i]), norm(pull)}};
  });
  const double share = lesser((sizes[0] / sizes[1] - 0.85) / 0.1, 1.0);
  if (!(share > 0)) return {};
  backend.for_each(count, [=] FLO_KERNEL(Index i) { drift[i] = share * drift[i]; });
  return result;
}

/// Moves a measured shape, measures it, and adds the moves along its normals to the depth.
template <class Backend>
void spread_heat(Backend& backend, const Surface& surface, const Solver& solver, const Shape& shape,
                 const Vec3* drift, double weight, double* depth, SolveTally* tally, Totals* totals) {
  const Rows laplacian = solver.hierarchy.finest;
  Vec3* x = shape.positions.data();
  const Vec3* normals = shape.normals.data();
  const std::uint8_t* border = surface.border.data();
  const auto force = [=] FLO_KERNEL(Index i) {
    const Vec3 pull = (drift != nullptr ? drift[i] : Vec3{0, 0, 0}) - laplacian_at(laplacian, x, i);
    // Nothing balances the pull along the surface at a rim, which would crush the faces there.
    return narrowed(border[i] == 0 ? pull : dot(pull, normals[i]) * normals[i]);
  };
  const Quaternion* moves = solve(backend, solver, ScalarSystem{}, force, {{0.02}, tally});
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    depth[i] += weight / 2 * dot(moves[i].v, normals[i]);
    x[i] += moves[i].v;
  });
  measure(backend, surface, shape, totals);
  backend.for_each(surface.vertex_count,
                   [=] FLO_KERNEL(Index i) { depth[i] += weight / 2 * dot(moves[i].v, normals[i]); });
}

template <class Backend>
void remove_mean(Backend& backend, const Surface& surface, double* values) {
  const double* mass = surface.rest_mass.data();
  const double mean =
      sum<double>(backend, surface.vertex_count, [=] FLO_KERNEL(Index i) { return mass[i] * values[i]; }) /
      (4 * pi);
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) { values[i] -= mean; });
}

template <class Backend>
class PartInflate final : public PartJob {
 public:
  struct Shared {
    std::optional<double> length;

    Shared(Backend& /*backend*/, const LoadedMesh& /*mesh*/, const InflateOptions& options)
        : length(options.length) {}
  };

  PartInflate(Backend& backend, const Surface& surface, const Shared& shared)
      : backend_(backend),
        surface_(surface),
        length_(shared.length ? *shared.length / surface.frame.scale : usual_length),
        weights_(weights_of(backend, surface)),
        shape_(backend, surface.vertex_count),
        depth_(zeros<double>(backend, surface.vertex_count)),
        totals_(backend, 1),
        solves_(zeros<SolveTally>(backend, 1)) {
    Rows laplacian = surface.laplacian();
    laplacian.values = weights_.data();
    solver_ = build_solver(backend, laplacian);
    progress_.energy = progress_.energy_before = start_at_rest(backend, surface, shape_);
    concavity_ = concavity_of(backend, solver_, shape_, blur_of_curvature, solves_.data());
    drift_ = drift_of(backend, laplacian, shape_);
    if (length_ < 1e-6) progress_.status = Status::converged;
    if (length_ <= longest) return;
    length_ = longest;
    progress_.warning =
        "the length is more than the size of the surface, and was cut to that; it is in the mesh's own units";
  }

  [[nodiscard]] const Progress& progress(Index /*part*/) const override { return progress_; }

  void step() override {
    prepare_shifted(backend_, solver_, {steps / (length_ * length_), shape_.mass.data(), nullptr});
    const double weight = progress_.steps < steps_of_depth ? 1 : 0;
    spread_heat(backend_, surface_, solver_, shape_, drift_.data(), weight, depth_.data(), solves_.data(),
                totals_.data());
    normalize(backend_, shape_, totals_.data());
    if (progress_.steps + 1 < steps) {
      ++progress_.steps;
      return;
    }
    maps::count_map(backend_, surface_, shape_.positions.data(), progress_);
    progress_.solves = fetch(backend_, solves_.data());
    progress_.iterations.positions = progress_.solves.iterations;
    progress_.status = Status::converged;
  }

  void store(Vec3* positions) override {
    if (progress_.steps > 0) detail::store(backend_, surface_, shape_.positions.data(), nullptr, positions);
  }

  void store_arrays(Report& report) override {
    const CallerOrder order(backend_, surface_.source_vertices);
    const double outwards = surface_.is_closed() && surface_.volume < 0 ? -1 : 1;
    const double scale = surface_.frame.scale;
    const Array<double> depth = copied(backend_, depth_.data(), depth_.size());
    remove_mean(backend_, surface_, depth.data());
    order.scatter(downloaded(backend_, depth), outwards * scale, job_array(report, Element::vertex, "depth"));
    order.scatter(downloaded(backend_, concavity_), outwards / scale,
                  job_array(report, Element::vertex, "curvature"));
  }

 private:
  static constexpr int steps = 6;
  /// The later steps round off whole lobes, which says nothing of sulci.
  static constexpr int steps_of_depth = 4;
  // In radii of the sphere with the surface's area, which is about 85 mm for a hemisphere.
  static constexpr double usual_length = 0.175;
  static constexpr double blur_of_curvature = 0.015;
  static constexpr double longest = 1;

  /// Negative weights would fold the surface, and slivers slow the solves.
  static Array<float> weights_of(Backend& backend, const Surface& surface) {
    const Array<maps::Goal> goals = maps::goals_of(backend, surface, maps::usual_fattening);
    const maps::Sheet sheet{surface.vertex_count, surface.face_count, surface.rings(), goals.data(), false};
    return maps::positive_weights(backend, sheet, surface.laplacian().entries, 0.02F);
  }

  Backend& backend_;
  const Surface& surface_;
  double length_;
  Array<float> weights_;
  Solver solver_;
  Shape shape_;
  Array<Vec3> drift_;
  Array<double> depth_;
  Array<double> concavity_;
  Array<Totals> totals_;
  Array<SolveTally> solves_;
  Progress progress_;
};

}  // namespace inflation

template <>
struct Job<InflateOptions> {
  template <class Backend>
  static std::unique_ptr<Engine> start(const Placement& placement, const MeshView& mesh,
                                       const InflateOptions& options) {
    return start_parts<Backend, inflation::PartInflate<Backend>>(placement, mesh, options);
  }
};

}  // namespace flo::detail
