// Makes a surface's draft, and carries the draft's shape back to it.
#pragma once

#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <utility>

#include "flo/detail/descent/draft.hpp"
#include "flo/detail/engine/nesting.hpp"
#include "flo/detail/engine/start.hpp"
#include "flo/detail/proximity/crossings.hpp"
#include "flo/detail/proximity/nearest.hpp"
#include "flo/detail/solver/solver.hpp"
#include "flo/detail/surface/soundness.hpp"

namespace flo::detail {

/// Nothing of it may be held.
inline bool suits_draft(const Surface& surface) {
  return surface.vertex_count >= 10'000 && surface.parts().count == 1 && surface.is_closed() &&
         surface.topology.defective_vertices == 0;
}

/// In the surface's frame. start(mesh) starts the job on a coarse copy. There is none unless that converges.
template <class Backend, class JobOptions, class Start>
std::optional<Draft> draft_of(Backend& backend, const Surface& surface,
                              const WithPlacement<JobOptions>& options, Index most_vertices,
                              const Start& start) {
  backend.wait();
  const std::unique_ptr<Engine> remesher =
      start_on<Backend>(options.placement,
                        {{&surface.rest.data()->x, surface.vertex_count},
                         {surface.connectivity.faces.data()->item, surface.face_count}},
                        remeshing_for_draft(options, surface.vertex_count, most_vertices));
  run_within(*remesher);
  HostMesh rest{host_positions(*remesher), remesher->new_mesh()->faces};
  const std::unique_ptr<Engine> job = start(rest.view());
  if (!run_within(*job)) return std::nullopt;
  Report& report = job->report();
  return Draft{std::move(rest), host_positions(*job), report.energy, report.named_iterations["descent"]};
}

/// Each vertex goes where the draft takes its nearest point.
template <class Backend>
Array<Vec3> carried_by(Backend& backend, const Surface& surface, const Draft& draft) {
  const Array<Vec3> coarse_rest = uploaded(backend, draft.rest.positions);
  const Array<Vec3> coarse_result = uploaded(backend, draft.result);
  const Array<Face> faces = uploaded(backend, draft.rest.faces);
  const FaceTree tree =
      build_tree(backend, coarse_rest.data(), {faces.data(), static_cast<Index>(faces.size())}, 4);
  const Array<Box> boxes = fit_boxes(backend, tree, coarse_rest.data());
  const NearestSearch search{tree.view(), boxes.data(), coarse_rest.data()};
  Array<Vec3> result(backend, surface.vertex_count);
  const Vec3* rest = surface.rest.data();
  const Vec3* corners = coarse_result.data();
  Vec3* x = result.data();
  backend.for_each_search(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    const Nearest place = search(rest[i]);
    x[i] = {0, 0, 0};
    for (int c = 0; c < 3; ++c) x[i] += place.weights[c] * corners[search.tree.faces[place.rank][c]];
  });
  return result;
}

/// Blurs away the draft's facets. The input's Laplacian also gives the triangles their shapes back. What the
/// blur takes is blurred too and put back, so that the surface does not shrink.
template <class Backend>
void round_facets(Backend& backend, const Surface& surface, double radius, Vec3* x) {
  const Rows rows = surface.laplacian();
  const Solver solver = build_solver(backend, rows);
  prepare_shifted(backend, solver, {1 / (radius * radius), surface.rest_mass.data(), nullptr});
  const Array<SolveTally> tally = zeros<SolveTally>(backend, 1);
  const Array<Vec3> all_taken = copied(backend, x, rows.count);
  Vec3* taken = all_taken.data();
  for (Vec3* field : {x, taken}) {
    const auto force = [=] FLO_KERNEL(Index i) { return narrowed(-laplacian_at(rows, field, i)); };
    for (int pass = 0; pass < 2; ++pass)
      add_moves(backend, rows.count, field,
                solve(backend, solver, ScalarSystem{}, force, {{1e-3}, tally.data()}), field);
    if (field == x) backend.for_each(rows.count, [=] FLO_KERNEL(Index i) { taken[i] -= x[i]; });
  }
  backend.for_each(rows.count, [=] FLO_KERNEL(Index i) { x[i] += taken[i]; });
}

/// The surface in the shape of its draft, which is in the same frame. It is empty if that is no better a
/// start than the input: where the draft has hardly moved, or the mesh cannot follow it.
template <class Backend>
Array<Vec3> shaped_as(Backend& backend, const Surface& surface, const Draft& draft) {
  const double edge = std::sqrt(8 * pi / (std::sqrt(3.0) * static_cast<double>(draft.result.size())));
  double farthest = 0;
  for (std::size_t i = 0; i < draft.result.size(); ++i)
    farthest = greater(farthest, norm(draft.result[i] - draft.rest.positions[i]));
  if (farthest < 0.25 * edge) return {};
  Array<Vec3> x = carried_by(backend, surface, draft);
  round_facets(backend, surface, 0.5 * edge, x.data());
  const Shape shape(backend, surface.vertex_count);
  backend.copy(shape.positions.data(), x.data(), x.size() * sizeof(Vec3));
  const ShapeFigures figures = assess(backend, surface, shape);
  const bool follows = is_sound(figures, Tears::tolerated) && figures.totals.energy < 1.1 * draft.energy &&
                       find_intersections(backend, x.data(), surface.vertex_count,
                                          {surface.connectivity.faces.data(), surface.face_count})
                           .empty();
  return follows ? std::move(x) : Array<Vec3>();
}

}  // namespace flo::detail
