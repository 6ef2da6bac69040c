#pragma once

// The stages of a flow's first step, one at a time, on any back end.

#include <cstddef>
#include <memory>

#include "back_end.hpp"
#include "compile_job.hpp"
#include "flo/detail/core/stopwatch.hpp"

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
        spinner_(detail::build_spinner(backend_, surface_, {})),
        shape_(backend_, surface_.vertex_count),
        trial_(backend_, surface_.vertex_count),
        descent_(backend_, surface_.vertex_count) {
    spinner_.is_quick = true;
    backend_.copy(shape_.positions.data(), surface_.rest.data(), surface_.rest.size() * sizeof(detail::Vec3));
    measure();
    project();
    detail::solve_rotations(backend_, spinner_, shape_, descent_.data(), 1, 1);
  }

  Timing time(Stage stage) override {
    switch (stage) {
      case Stage::project:
        return timed([&] { project(); });
      case Stage::dirac_assembly:
        return timed([&] { assemble(); });
      case Stage::rotation_solve:
        prepare_rotations();
        return timed([&] { solve_rotations(); });
      case Stage::positions:
        return timed([&] { solve_positions(); });
      case Stage::settle:
        solve_positions();
        detail::measure_in_place(backend_, spinner_, trial_);
        return timed([&] { settle(); });
      case Stage::measure:
        return timed([&] { measure(); });
      case Stage::laplacian_product:
        return time_product(detail::ScalarSystem{}, sizeof(float), 0);
      case Stage::dirac_product:
        return time_product(spinner_.dirac.system(), sizeof(detail::Float4), sizeof(detail::Float4));
    }
    return {};
  }

  /// Leaves the rotations' matrix and right side in the spinner.
  void prepare_rotations() {
    detail::prepare_shifted(backend_, spinner_.solver, 1, shape_.mass.data(), nullptr);
    assemble();
  }

  /// With the multigrid's update for the new diagonal.
  void solve_rotations() {
    detail::prepare(backend_, spinner_.solver);
    detail::solve_quaternion(backend_, spinner_.solver, spinner_.dirac.system(), spinner_.rotation_accuracy(),
                             nullptr);
  }

  detail::Spinner& spinner() { return spinner_; }

 private:
  template <class Work>
  Timing timed(Work work) {
    return {seconds_of(backend_, work)};
  }

  void project() {
    detail::update_constraints(backend_, spinner_, shape_);
    detail::project(backend_, spinner_.constraints, shape_.mass.data(), surface_.vertex_count,
                    shape_.curvature.data(), -1, descent_.data(), &spinner_.readings.data()->projected);
  }

  void assemble() {
    detail::assemble_dirac(backend_, surface_, shape_.positions.data(), descent_.data(), 1,
                           spinner_.solver.diagonal.data(), spinner_.dirac, spinner_.solver.right_side());
  }

  void solve_positions() { detail::solve_positions(backend_, spinner_, shape_, trial_.positions.data()); }

  void settle() {
    detail::settle(backend_, spinner_, trial_, shape_.curvature.data(), descent_.data(), 1, 30);
  }

  void measure() { detail::measure(backend_, surface_, shape_, &spinner_.readings.data()->totals); }

  /// Each entry's column and value count once, and so do each row's offset, diagonal, input and output.
  template <class System>
  Timing time_product(System system, std::size_t value_bytes, std::size_t row_sum_bytes) {
    const RepeatedProduct<System> program{spinner_.solver.cycle, system, spinner_.solver.workspaces[0]};
    const detail::Rows rows = surface_.laplacian();
    const std::size_t row_bytes = sizeof(Index) + sizeof(float) + row_sum_bytes + 2 * sizeof(detail::Float4);
    const std::size_t bytes = rows.count * row_bytes + rows.entries * (sizeof(Index) + value_bytes);
    const double seconds = seconds_of(backend_, [&] { backend_.run_teams(1, rows.count, program); });
    return {seconds / program.repeats, static_cast<double>(bytes)};
  }

  Backend backend_;
  detail::LoadedMesh mesh_;
  const detail::Surface& surface_;
  detail::Spinner spinner_;
  detail::Shape shape_;
  detail::Shape trial_;
  detail::Array<double> descent_;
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

}  // namespace flo::bench

/// Takes the flow and its slowly compiled stages from the library.
#define FLO_FROM_LIBRARY(Backend)                                                                           \
  FLO_SHARED_STAGES(extern, Backend)                                                                        \
  namespace flo::detail {                                                                                   \
  extern template std::unique_ptr<Engine> start_on<Backend, FlowOptions>(const Placement&, const MeshView&, \
                                                                         const FlowOptions&);               \
  }
