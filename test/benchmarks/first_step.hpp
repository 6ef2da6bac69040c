#pragma once

// The stages of a flow's first step, one at a time, on any back end.

#include <cstddef>
#include <memory>

#include "back_end.hpp"
#include "flo/detail/core/stopwatch.hpp"
#include "flo/flow.hpp"
#include "shared_stages.hpp"

namespace flo::bench {

template <class Backend, class Work>
double seconds_of(Backend& backend, Work work) {
  backend.wait();
  const detail::Stopwatch stopwatch;
  work();
  backend.wait();
  return stopwatch.seconds();
}

/// The product as conjugate gradients run it: inside a team's program, with its sum and its barrier.
template <class System>
struct RepeatedProduct {
  static constexpr int repeats = 20;
  detail::VCycle cycle;
  System system;
  detail::SolveVectors vectors;

  template <class Team>
  FLO_HD void operator()(Team& team, Index /*task*/, Index /*slot*/) const {
    for (int turn = 0; turn < repeats; ++turn) {
      const double size = system.multiply(team, cycle, vectors.direction, vectors.cycle.result);
      if (!(size >= 0)) return;  // never, but it keeps the sum from being optimized away
    }
  }
};

/// For a closed mesh of genus 0, and a step of size 1.
template <class Backend>
class FirstStep final : public Stages {
 public:
  FirstStep(const detail::Placement& placement, const MeshView& mesh)
      : backend_(placement),
        mesh_(detail::load(backend_, mesh)),
        surface_(mesh_.surfaces.at(0)),
        projection_(detail::build_projection(backend_, surface_)),
        rotations_(backend_, surface_),
        shape_(backend_, surface_.vertex_count),
        trial_(backend_, surface_.vertex_count),
        rho_(backend_, surface_.vertex_count),
        diagonal_(backend_, surface_.vertex_count),
        right_side_(backend_, surface_.vertex_count),
        readings_(detail::zeros<detail::SpinReadings>(backend_, 1)) {
    detail::start_at_rest(backend_, surface_, shape_);
    project();
    detail::solve_rotations(backend_, surface_, solver(), shape_, change(), nullptr, rotations_,
                            {detail::rotation_accuracy(true), tally()});
  }

  Timing time(Stage stage) override {
    switch (stage) {
      case Stage::project:
        return timed([&] { project(); });
      case Stage::dirac_assembly:
        return timed([&] { assemble(); });
      case Stage::rotation_solve:
        assemble();
        return timed([&] { solve_rotations(true); });
      case Stage::positions:
        return timed([&] { solve_positions(); });
      case Stage::settle:
        solve_positions();
        detail::measure(backend_, surface_, trial_, totals());
        detail::normalize(backend_, trial_, totals());
        return timed([&] { settle(); });
      case Stage::measure:
        return timed([&] { detail::measure(backend_, surface_, shape_, totals()); });
      case Stage::laplacian_product:
        return time_product(detail::ScalarSystem{}, sizeof(float), 0);
      case Stage::dirac_product:
        return time_product(dirac().system(), sizeof(detail::Float4), sizeof(detail::Float4));
    }
    return {};
  }

  /// Sets `dirac()` and `right_side()`.
  void assemble() {
    detail::assemble_dirac(backend_, surface_, shape_.positions.data(), rho_.data(), 1,
                           {1, shape_.mass.data(), nullptr}, dirac(), diagonal_.data(), right_side_.data());
  }

  /// With the multigrid's update for the new diagonal.
  const detail::Quaternion* solve_rotations(bool is_loose) {
    detail::prepare(backend_, solver(), diagonal_.data());
    return detail::solve(backend_, solver(), dirac().system(), detail::StoredRows{right_side()},
                         {detail::rotation_accuracy(is_loose), tally()});
  }

  [[nodiscard]] const detail::Surface& surface() const { return surface_; }
  [[nodiscard]] const detail::DiracMatrix& dirac() const { return rotations_.dirac; }
  [[nodiscard]] const detail::Float4* right_side() const { return right_side_.data(); }

 private:
  template <class Work>
  Timing timed(Work work) {
    return {seconds_of(backend_, work)};
  }

  [[nodiscard]] const detail::Solver& solver() const { return projection_.solver; }
  [[nodiscard]] detail::CurvatureChange change() const { return {rho_.data(), 1, 1}; }
  [[nodiscard]] detail::SolveTally* tally() const { return &readings_.data()->rotations; }
  [[nodiscard]] detail::Totals* totals() const { return &readings_.data()->trial.totals; }

  void project() {
    detail::update_constraints(backend_, surface_, projection_, shape_, dirac(), tally());
    detail::project(backend_, projection_.constraints, shape_.mass.data(), surface_.vertex_count,
                    shape_.curvature.data(), -1, rho_.data(), &readings_.data()->projected);
  }

  void solve_positions() {
    const detail::Totals* turned = rotations_.turned.data();
    detail::solve_positions(backend_, surface_, solver(), nullptr, shape_, {rotations_.lambda.data(), turned},
                            trial_.positions.data(),
                            {detail::position_accuracy(true, &turned->fineness), tally()});
  }

  void settle() {
    detail::settle(backend_, surface_, solver(), nullptr, trial_,
                   {shape_.curvature.data(), change(), nullptr, 30},
                   {detail::settling_accuracy(true, &totals()->fineness), tally()});
  }

  /// Each entry's column and value count once, and so do each row's offset, diagonal, input and output.
  template <class System>
  Timing time_product(System system, std::size_t value_bytes, std::size_t row_sum_bytes) {
    const RepeatedProduct<System> program{solver().cycle, system, solver().workspaces[0]};
    const detail::Rows rows = surface_.laplacian();
    const std::size_t row_bytes = sizeof(Index) + sizeof(float) + row_sum_bytes + 2 * sizeof(detail::Float4);
    const std::size_t bytes = rows.count * row_bytes + rows.entries * (sizeof(Index) + value_bytes);
    const double seconds = seconds_of(backend_, [&] { backend_.run_teams(1, rows.count, program); });
    return {seconds / program.repeats, static_cast<double>(bytes)};
  }

  Backend backend_;
  detail::LoadedMesh mesh_;
  const detail::Surface& surface_;
  detail::Projection projection_;
  detail::Rotations rotations_;
  detail::Shape shape_;
  detail::Shape trial_;
  detail::Array<double> rho_;
  detail::Array<float> diagonal_;
  detail::Array<detail::Float4> right_side_;
  detail::Array<detail::SpinReadings> readings_;
};

template <class Backend>
std::unique_ptr<Stages> first_step_on(const detail::Placement& placement, const MeshView& mesh) {
  return std::make_unique<FirstStep<Backend>>(placement, mesh);
}

/// Times copy(backend, to, from, bytes), and counts what is read and what is written.
template <class Backend, class Copy>
Timing time_copy_on(const detail::Placement& placement, Copy copy) {
  constexpr std::size_t bytes = std::size_t{1} << 29;
  constexpr int repeats = 10;
  Backend backend(placement);
  const auto from = detail::zeros<std::byte>(backend, bytes);
  const auto to = detail::zeros<std::byte>(backend, bytes);
  copy(backend, to.data(), from.data(), bytes);
  const double seconds = seconds_of(backend, [&] {
    for (int turn = 0; turn < repeats; ++turn) copy(backend, to.data(), from.data(), bytes);
  });
  return {seconds / repeats, 2.0 * bytes};
}

template <class Backend>
Timing time_crossings_on(const detail::Placement& placement, const MeshView& mesh) {
  Backend backend(placement);
  const auto x = detail::import_rows<Vec3>(backend, mesh.positions);
  const auto faces = detail::import_rows<detail::Face>(backend, mesh.triangles);
  const auto count = [&] {
    find_intersections(backend, x.data(), static_cast<Index>(x.size()),
                       {faces.data(), static_cast<Index>(faces.size())});
  };
  count();
  return {seconds_of(backend, count)};
}

}  // namespace flo::bench

/// Takes the flow and its slowly compiled stages from the library.
#define FLO_FROM_LIBRARY(Backend)                                                                           \
  FLO_SHARED_STAGES(extern, Backend)                                                                        \
  namespace flo::detail {                                                                                   \
  extern template std::unique_ptr<Engine> start_on<Backend, FlowOptions>(const Placement&, const MeshView&, \
                                                                         const FlowOptions&);               \
  }
