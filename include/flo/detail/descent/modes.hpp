// The lowest modes of vibration of a surface: H u = value M u, where H is a Hessian and M has the masses.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "flo/detail/descent/shell_metric.hpp"
#include "flo/detail/solver/lobpcg.hpp"
#include "flo/detail/surface/holding.hpp"

namespace flo::detail {

/// Between a surface's moves or forces and the eigensolver's vectors, in which the masses are 1.
struct ModeCoordinates {
  /// The root of the mass, or 0 for a held vertex.
  const double* roots;
  /// Null if vertices may move in any direction.
  const Vec3* normals;

  [[nodiscard]] FLO_HD double factor(Index i, bool times_root) const {
    return times_root || roots[i] == 0 ? roots[i] : 1 / roots[i];
  }

  [[nodiscard]] FLO_HD Vec3 read(const double* vector, Index i, bool times_root) const {
    return factor(i, times_root) *
           (normals != nullptr ? vector[i] * normals[i] : reinterpret_cast<const Vec3*>(vector)[i]);
  }

  FLO_HD void write(double* vector, Index i, Vec3 value, bool times_root) const {
    if (normals != nullptr) {
      vector[i] = factor(i, times_root) * dot(value, normals[i]);
    } else {
      reinterpret_cast<Vec3*>(vector)[i] = factor(i, times_root) * value;
    }
  }
};

struct ModeRequest {
  int count;
  int spare;
  int most_iterations;
  bool is_along_normals;
  std::function<void(const Vec3* move, Vec3* product)> hessian;
  /// Those on which the modes do no work, such as the gradients of constraints.
  std::vector<Array<Vec3>> workless_forces = {};
};

struct Vibrations {
  std::vector<double> values;
  /// Each has a mass of 1.
  std::vector<Array<Vec3>> moves;
  bool has_converged;
};

template <class Backend>
void read_move(Backend& backend, Index count, const ModeCoordinates coordinates, const double* vector,
               Vec3* move) {
  backend.for_each(count, [=] FLO_KERNEL(Index i) { move[i] = coordinates.read(vector, i, false); });
}

template <class Backend>
void write_force(Backend& backend, Index count, const ModeCoordinates coordinates, const Vec3* force,
                 double* vector) {
  backend.for_each(count, [=] FLO_KERNEL(Index i) { coordinates.write(vector, i, force[i], false); });
}

template <class Backend>
void precondition_mode(Backend& backend, Index count, const ModeCoordinates coordinates,
                       const ShellMetric<Backend>& metric, const double* residual, double* result) {
  const Array<Float4> workspace(backend, std::size_t{2} * count);
  Float4* forces = workspace.data();
  Float4* moves = forces + count;
  backend.for_each(count,
                   [=] FLO_KERNEL(Index i) { forces[i] = narrowed(coordinates.read(residual, i, true)); });
  metric.respond(forces, moves);
  backend.for_each(count,
                   [=] FLO_KERNEL(Index i) { coordinates.write(result, i, widened(moves[i]).v, true); });
}

/// The metric must fit the views. `held` may be null.
template <class Backend>
Vibrations lowest_modes(Backend& backend, Index count, const Views views, const std::uint8_t* held,
                        const ShellMetric<Backend>& metric, const ModeRequest& request) {
  const Array<double> all_roots(backend, count);
  const Array<Vec3> all_normals(backend, request.is_along_normals ? count : 0);
  double* roots = all_roots.data();
  Vec3* normals = all_normals.data();
  backend.for_each(count, [=] FLO_KERNEL(Index i) {
    const StarView<double> star = views.star(i);
    roots[i] = is_held(held, i) || star.mass < 1e-30 ? 0 : sqrt(star.mass);
    if (normals != nullptr) normals[i] = normalized(star.volume_gradient);
  });
  const ModeCoordinates coordinates{roots, normals};
  const Index length = request.is_along_normals ? count : 3 * count;
  const Array<double> all_excluded(backend, request.workless_forces.size() * length);
  const Vectors excluded{all_excluded.data(), length, static_cast<int>(request.workless_forces.size())};
  for (int k = 0; k < excluded.count; ++k)
    write_force(backend, count, coordinates, request.workless_forces[k].data(), excluded[k]);

  const auto multiply = [&](const double* from, double* to) {
    const Array<Vec3> move(backend, count);
    const Array<Vec3> product(backend, count);
    read_move(backend, count, coordinates, from, move.data());
    request.hessian(move.data(), product.data());
    write_force(backend, count, coordinates, product.data(), to);
  };
  const auto precondition = [&](const double* from, double* to) {
    precondition_mode(backend, count, coordinates, metric, from, to);
  };
  const Eigenproblem problem{multiply,
                             precondition,
                             excluded,
                             request.count,
                             request.spare,
                             request.most_iterations,
                             metric.moduli().softest()};
  const Eigenpairs found = Lobpcg<Backend>(backend, problem).solve();
  Vibrations result{found.values, {}, found.has_converged};
  for (std::size_t k = 0; k < found.values.size(); ++k)
    read_move(backend, count, coordinates, found.vectors.data() + k * length,
              result.moves.emplace_back(backend, count).data());
  return result;
}

}  // namespace flo::detail
