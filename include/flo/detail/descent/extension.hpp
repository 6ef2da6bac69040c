#pragma once

// Spreads the moves of held vertices over the others, as a shell would follow them.

#include <cstdint>

#include "flo/detail/descent/shell_metric.hpp"
#include "flo/detail/solver/conjugate_gradients.hpp"
#include "flo/detail/surface/holding.hpp"

namespace flo::detail {

/// Conjugate gradients on the shell. Descent mends what they leave.
struct ExtendProgram : SearchVectors<Float4> {
  ShellCycle cycle;
  const std::uint8_t* held;
  Float4* residual;

  template <class Team>
  FLO_HD void operator()(Team& team, Index /*task*/, Index /*slot*/) const {
    const std::uint8_t* marks = held;
    Float4* const r = residual;
    Float4* const p = direction;
    cycle.shell.multiply(team, solution, [=](Index i, const Float4& force) {
      r[i] = is_held(marks, i) ? Float4::zero() : -1 * force;
      p[i] = Float4::zero();
    });
    iterate_conjugate(team, *this, {3e-5, 100});
  }

  template <class Team>
  FLO_HD double precondition(Team& team) const {
    cycle.apply(team, residual, scratch);
    return team.sum(count, [r = residual, z = scratch](Index i) { return dot(r[i], z[i]); });
  }

  template <class Team>
  FLO_HD double multiply(Team& team) const {
    cycle.shell.multiply(team, direction, [marks = held, q = scratch](Index i, const Float4& force) {
      q[i] = is_held(marks, i) ? Float4::zero() : force;
    });
    return team.sum(count, [p = direction, q = scratch](Index i) { return dot(p[i], q[i]); });
  }

  template <class Team>
  FLO_HD void reduce(Team& team, float length) const {
    team.each(count, [length, r = residual, q = scratch](Index i) { r[i] = r[i] - length * q[i]; });
  }
};

/// `moves` has those of the held vertices, and a first guess for the others.
template <class Backend>
void extend(Backend& backend, const ShellMetric<Backend>& metric, const std::uint8_t* held,
            const Array<Float4>& moves) {
  const std::size_t count = moves.size();
  const Array<Float4> vectors(backend, 3 * count + metric.workspace_size());
  Float4* first = vectors.data();
  backend.run_teams(1, static_cast<Index>(count),
                    ExtendProgram{{static_cast<Index>(count), moves.data(), first, first + count},
                                  metric.cycle(first + 3 * count),
                                  held,
                                  first + 2 * count});
}

}  // namespace flo::detail
