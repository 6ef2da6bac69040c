// The second derivatives of a formulation at its equilibrium.
#pragma once

#include <cmath>
#include <functional>
#include <vector>

#include "flo/detail/descent/modes.hpp"
#include "flo/detail/problem/equilibrium.hpp"

namespace flo::detail {

/// Adds the change of a gradient along a direction, by central differences. `add_gradient` adds to its array.
template <class Backend>
void add_difference(Backend& backend, const Discretization& mesh, const Views views, const Vec3* direction,
                    const std::function<void(const Posed<double>&, Vec3*)>& add_gradient, Vec3* product) {
  // Of a face's size. It leaves an error of about 1e-6.
  constexpr double step_share = 1e-4;
  const Index count = mesh.surface.vertex_count;
  const double least_mass = 1e-4 * mesh.rest_area() / count;
  const double steepest = reduce(
      backend, count, 0.0,
      [=] FLO_KERNEL(Index i) { return norm(direction[i]) / sqrt(greater(views.star(i).mass, least_mass)); },
      Greatest{});
  if (steepest == 0) return;
  const Array<Vec3> all_moved(backend, count);
  Vec3* moved = all_moved.data();
  for (const double step : {step_share / steepest, -step_share / steepest}) {
    backend.for_each(count, [=] FLO_KERNEL(Index i) { moved[i] = views.x[i] + step * direction[i]; });
    const Array<Vec3> found = zeros<Vec3>(backend, count);
    const Vec3* gradient = found.data();
    add_gradient(Posed<double>(backend, mesh, moved), found.data());
    backend.for_each(count, [=] FLO_KERNEL(Index i) { product[i] += (0.5 / step) * gradient[i]; });
  }
}

/// Exact for the built-in terms. The user's own, and the constraints if there are any, go by differences.
template <class Backend>
void multiply_hessian(const TermSum<Backend, AllKernels>& terms, const Views& views, const Vec3* direction,
                      Vec3* product, ConstraintSet<Backend>* constraints = nullptr,
                      const std::vector<double>& multipliers = {}) {
  terms.multiply_fused(views.x, direction, product);
  if (terms.separate.empty() && multipliers.empty()) return;
  const auto add_gradient = [&](const Posed<double>& moved, Vec3* gradient) {
    for (const auto& [term, weight] : terms.separate)
      term->add(moved.views, weight, &moved.totals.data()->of_stars, gradient);
    if (constraints != nullptr) constraints->add_forces(moved.views, multipliers, gradient);
  };
  add_difference(*terms.backend, *terms.mesh, views, direction, add_gradient, product);
}

/// Those of the Lagrangian along the normals, without the guards.
template <class Backend>
Vibrations vibrations_of(Backend& backend, const Formulation<Backend>& formulation,
                         Equilibrium<Backend>& equilibrium, const std::uint8_t* held, int count) {
  constexpr int most_iterations = 1000;
  const Index vertex_count = formulation.mesh().surface.vertex_count;
  auto& optimizer = equilibrium.optimizer();
  ConstraintSet<Backend>& constraints = optimizer.constraints();
  optimizer.refresh_metric();
  const std::vector<double> multipliers = equilibrium.multipliers_without_guards();
  const TermSum<Backend, AllKernels> terms = formulation.without_guards();
  ModeRequest request{count, 3 + count / 4, most_iterations, /*is_along_normals=*/true,
                      [&](const Vec3* move, Vec3* product) {
                        multiply_hessian(terms, optimizer.views(), move, product, &constraints, multipliers);
                      }};
  for (std::size_t place = 0; place < multipliers.size(); ++place) {
    if (!constraints.is_held(place) || constraints.is_volume_of_sphere(place)) continue;
    std::vector<double> weights(multipliers.size());
    weights[place] = 1;
    request.workless_forces.push_back(zeros<Vec3>(backend, vertex_count));
    constraints.add_forces(optimizer.views(), weights, request.workless_forces.back().data());
  }
  return lowest_modes(backend, vertex_count, optimizer.views(), held, optimizer.metric(), request);
}

}  // namespace flo::detail
