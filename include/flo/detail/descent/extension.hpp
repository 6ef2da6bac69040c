#pragma once

// Spreads the moves of held vertices over the others, as a shell would follow them.

#include <cstdint>

#include "flo/detail/descent/shell_metric.hpp"
#include "flo/detail/surface/holding.hpp"

namespace flo::detail {

/// Conjugate gradients on the shell, until the error's energy has fallen a billionfold. Descent mends the
/// rest.
struct ExtendProgram {
  ShellCycle cycle;
  const std::uint8_t* held;
  Float4* moves;
  Float4* residual;
  Float4* direction;
  Float4* product;

  template <class Team>
  FLO_HD void operator()(Team& team, Index /*task*/, Index /*slot*/) const {
    const Index count = cycle.shell.laplacian.count;
    const std::uint8_t* marks = held;
    Float4* const u = moves;
    Float4* const r = residual;
    Float4* const p = direction;
    Float4* const q = product;
    cycle.shell.multiply(team, u, [=](Index i, const Float4& force) {
      r[i] = is_held(marks, i) ? Float4::zero() : -1 * force;
      p[i] = Float4::zero();
    });
    double first = 0;
    double last = 0;
    for (int iteration = 0; iteration < 100; ++iteration) {
      cycle.apply(team, r, q);
      const double size = team.sum(count, [=](Index i) { return dot(r[i], q[i]); });
      if (iteration == 0) first = size;
      if (!(size > 1e-9 * first)) return;
      const auto turn = static_cast<float>(iteration == 0 ? 0 : size / last);
      team.each(count, [=](Index i) { p[i] = q[i] + turn * p[i]; });
      cycle.shell.multiply(
          team, p, [=](Index i, const Float4& force) { q[i] = is_held(marks, i) ? Float4::zero() : force; });
      const double curvature = team.sum(count, [=](Index i) { return dot(p[i], q[i]); });
      if (!(curvature > 0)) return;
      const auto length = static_cast<float>(size / curvature);
      team.each(count, [=](Index i) {
        u[i] = u[i] + length * p[i];
        r[i] = r[i] - length * q[i];
      });
      last = size;
    }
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
                    ExtendProgram{metric.cycle(first + 3 * count), held, moves.data(), first, first + count,
                                  first + 2 * count});
}

}  // namespace flo::detail
