#pragma once

// The metric for terms of bending and distortion: one V-cycle for the shell's stiffness.

#include <cstdint>

#include "flo/detail/descent/shell_galerkin.hpp"
#include "flo/detail/descent/shell_rows.hpp"
#include "flo/detail/descent/ties.hpp"

namespace flo::detail {

struct ShellCycle {
  Shell shell;
  /// Where the shell was stiffened.
  const Vec3* x;
  BlockCycle coarse;
  Float4* residual;
  TieView ties;
  const std::uint8_t* held;
  /// Workspace, if there are ties.
  Float4* shared_forces;

  /// Sets `moves` to about those that the forces cause. The result is linear and symmetric in the forces.
  template <class Team>
  FLO_HD void apply(Team& team, const Float4* forces, Float4* moves) const {
    const Matrix3* smoothers = shell.smoothers;
    const Vec3* points = x;
    const Nodes nodes = coarse.levels[0];
    Float4* rest = residual;
    const Index count = shell.laplacian.count;
    const TieView tied = ties;
    const std::uint8_t* is_held = held;
    if (tied.count > 0) {
      Float4* shared = shared_forces;
      team.each(count, [=](Index i) { shared[i] = forces[i]; });
      team.each(tied.count, [=](Index tie) { tied.level(tie, is_held, shared); });
      forces = shared;
    }
    team.each(count, [=](Index i) { moves[i] = shell_damping * times(smoothers[i], forces[i]); });
    shell.multiply(team, moves, [=](Index i, const Float4& product) { rest[i] = forces[i] - product; });
    coarse.levels[0].gather_loads(team, points,
                                  [=](Index i, Vec3 arm) { return load_of(widened(rest[i]).v, arm); });
    coarse.apply(team);
    team.each(count, [=](Index i) {
      const Interpolation row = nodes.weights[i];
      Vec3 move{0, 0, 0};
      for (int c = 0; c < Interpolation::width; ++c)
        move += row.weights[c] *
                move_at(nodes.results[row.columns[c]], points[i] - nodes.centres[row.columns[c]]);
      moves[i] = moves[i] + narrowed(move);
    });
    // In place, since the second half of a product reads only a vertex's own move.
    shell.multiply(team, moves, [=](Index i, const Float4& product) {
      moves[i] = moves[i] + shell_damping * times(smoothers[i], forces[i] - product);
    });
    if (tied.count > 0) team.each(tied.count, [=](Index tie) { tied.level(tie, is_held, moves); });
  }
};

struct RespondProgram {
  ShellCycle cycle;
  const Float4* forces;
  Float4* moves;

  template <class Team>
  FLO_HD void operator()(Team& team, Index /*task*/, Index /*slot*/) const {
    cycle.apply(team, forces, moves);
  }
};

/// A metric has `refresh`, which takes up the terms' stiffness at some positions, and `cycle`, whose `apply`
/// turns forces into moves, given `workspace_size` vectors of workspace.
template <class Backend>
class ShellMetric {
 public:
  /// `held` and `ties` may be null. They and the surface must outlive this.
  ShellMetric(Backend& backend, const Surface& surface, const std::uint8_t* held, const Ties* ties = nullptr)
      : backend_(backend),
        surface_(surface),
        held_(held),
        ties_(ties != nullptr && !ties->pairs.empty() ? ties : nullptr),
        hierarchy_(skin_levels(backend, surface.laplacian(), held, surface.parts().count)),
        incidence_(backend, surface, hierarchy_.levels.front().skin),
        storage_(backend, surface),
        positions_(backend, surface.vertex_count) {
    incidence_.lay_out(backend, {}, hierarchy_);
  }

  void refresh(const Views& views, Stiffness stiffness) {
    moduli_ = sum_up(backend_, surface_, views, stiffness);
    // Only forces are left, so any scale will do.
    if (!(moduli_.overall > 0)) moduli_.overall = 1;
    if (ties_ != nullptr) add_springs_of_ties(stiffness);
    set_rows(backend_, views, stiffness, moduli_, storage_);
    if (set_pair_rows(backend_, stiffness.pairs, storage_))
      incidence_.lay_out(backend_, storage_.pairs(), hierarchy_);
    stiffness = {};
    storage_.grips = {backend_,
                      storage_.springs.empty() && storage_.paired.empty() ? 0 : storage_.bending.size()};
    backend_.copy(positions_.data(), views.x, positions_.size() * sizeof(Vec3));
    const Shell shell = storage_.shell(surface_);
    set_smoothers(backend_, shell, held_, storage_.smoothers.data(), storage_.grips.data());
    restrict_shell(backend_, shell, positions_.data(), incidence_, hierarchy_);
  }

  /// As of the last refresh.
  [[nodiscard]] const Moduli& moduli() const { return moduli_; }

  [[nodiscard]] std::size_t workspace_size() const {
    return (ties_ == nullptr ? 2 : 3) * static_cast<std::size_t>(surface_.vertex_count) +
           3 * static_cast<std::size_t>(surface_.face_count) + storage_.pair_rows.size();
  }

  [[nodiscard]] ShellCycle cycle(Float4* workspace) const {
    Shell shell = storage_.shell(surface_);
    shell.moments = workspace + surface_.vertex_count;
    shell.corner_forces = shell.moments + surface_.vertex_count;
    shell.pair_forces = shell.corner_forces + std::size_t{3} * surface_.face_count;
    return {shell,
            positions_.data(),
            hierarchy_.cycle(),
            workspace,
            ties_ == nullptr ? TieView{} : ties_->view(),
            held_,
            shell.pair_forces + shell.pairs.count};
  }

  /// The forces are 0 at held vertices.
  void respond(const Float4* forces, Float4* moves) const {
    const Array<Float4> workspace(backend_, workspace_size());
    backend_.run_teams(1, surface_.vertex_count, RespondProgram{cycle(workspace.data()), forces, moves});
  }

 private:
  /// With them the copies move nearly alike already, so taking their mean makes no kink at a wall's rim.
  void add_springs_of_ties(Stiffness& stiffness) const {
    constexpr double firmness = 30;
    const double spring = firmness * moduli_.overall * surface_.vertex_count /
                          (4 * pi * surface_.parts().count * moduli_.growth);
    for (const auto& [first, second] : ties_->pairs)
      stiffness.pairs.push_back(
          {first, second, {{spring * unit_vector(0), spring * unit_vector(1), spring * unit_vector(2)}}});
  }

  Backend& backend_;
  const Surface& surface_;
  const std::uint8_t* held_;
  const Ties* ties_;
  BlockHierarchy hierarchy_;
  ShellIncidence incidence_;
  ShellStorage storage_;
  Array<Vec3> positions_;
  Moduli moduli_{};
};

}  // namespace flo::detail
