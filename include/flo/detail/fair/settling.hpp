// Where fairing would close a thin wall or a narrow gap, going back towards the input brings its noise back.
// From there, descent with contact finds the smooth surface nearest to fair's own that does not cross itself.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "flo/detail/contact/contact_term.hpp"
#include "flo/detail/descent/optimizer.hpp"
#include "flo/detail/descent/recent_gain.hpp"
#include "flo/detail/engine/part_job.hpp"
#include "flo/detail/surface/loading.hpp"
#include "flo/detail/surface/soundness.hpp"
#include "flo/terms/distortion.hpp"
#include "flo/terms/folds.hpp"
#include "flo/terms/helfrich.hpp"
#include "flo/terms/springs.hpp"

namespace flo::detail {

/// The faces within two rings of a marked vertex, which is what bending there depends on, as a surface at x.
template <class Backend>
Surface patch_around(Backend& backend, const HeldBack& mesh, const std::uint8_t* marks, const Vec3* x) {
  const Rings rings = mesh.rings;
  const Array<Index> all_faces = those_where(backend, mesh.face_count, [=] FLO_KERNEL(Index f) {
    int near = 0;
    for (const Index i : rings.faces[f].item) {
      for (Index k = rings.offsets[i]; k < rings.offsets[i + 1] && near == 0; ++k)
        near = marks[rings.columns[k]];
    }
    return near != 0;
  });
  const auto face_count = static_cast<Index>(all_faces.size());
  const Index* chosen = all_faces.data();
  const Array<Index> all_places = zeros<Index>(backend, mesh.vertex_count);
  Index* places = all_places.data();
  backend.for_each(3 * face_count, [=] FLO_KERNEL(Index corner) {
    atomic_store(places + rings.faces[chosen[corner / 3]][corner % 3], 1);
  });
  const Array<Index> all_vertices =
      those_where(backend, mesh.vertex_count, [=] FLO_KERNEL(Index i) { return places[i] != 0; });
  const Index* vertices = all_vertices.data();
  backend.for_each(static_cast<Index>(all_vertices.size()),
                   [=] FLO_KERNEL(Index k) { places[vertices[k]] = k; });
  const Array<Face> own_faces(backend, face_count);
  Face* faces = own_faces.data();
  backend.for_each(3 * face_count, [=] FLO_KERNEL(Index corner) {
    faces[corner / 3][corner % 3] = places[rings.faces[chosen[corner / 3]][corner % 3]];
  });
  return build_surface(backend,
                       {x, vertices, static_cast<Index>(all_vertices.size()), faces, face_count, nullptr});
}

/// Springs to the goals, in the patch's frame. With them, bending blurs over an edge, or over fair's radius
/// if that is less.
template <class Backend>
terms::Springs springs_to(Backend& backend, const Surface& patch, const Array<Vec3>& goals, double radius,
                          std::optional<double> length) {
  // Softer springs would smooth more than was asked, and firmer ones take longer to settle.
  constexpr double firmness = 3;
  const std::vector<Index> sources = downloaded(backend, patch.source_vertices);
  const std::vector<Vec3> found = downloaded(backend, goals);
  terms::Springs springs{{}, std::vector<double>()};
  for (const double own_mass : downloaded(backend, patch.rest_mass)) {
    const std::size_t i = springs.places.size();
    const double mass = greater(own_mass, 1e-3 / patch.vertex_count);
    const double edges =
        std::clamp(length ? *length / patch.frame.scale / std::sqrt(mass) : radius, 0.1, 1.0);
    springs.places.push_back({sources[i], {found[i].x, found[i].y, found[i].z}});
    springs.stiffness.values.push_back(firmness / (8 * pi * mass * std::pow(edges, 4)));
  }
  return springs;
}

template <class Backend>
void settle_in_contact(Backend& backend, const HeldBack mesh, double radius, std::optional<double> length,
                       Vec3* x) {
  constexpr int most_iterations = 200;
  // Of the patch's energy, in ten iterations.
  constexpr double negligible_gain = 0.01;
  // Enough to keep the triangles sound, for a patch of 10,000 faces.
  constexpr double distortion_price = 5;
  const Array<std::uint8_t> marks(backend, mesh.vertex_count);
  std::uint8_t* is_free = marks.data();
  const auto mark = [=] FLO_KERNEL(Index i) {
    const bool is_on_wall = mesh.walls != nullptr && mesh.walls[i] != none;
    return Index{is_free[i] = coincide(x[i], mesh.goals[i]) || is_on_wall ? 0 : 1};
  };
  if (sum<Index>(backend, mesh.vertex_count, mark) == 0) return;
  const Surface patch = patch_around(backend, mesh, is_free, x);
  if (!patch.has_area) return;
  const Array<std::uint8_t> all_held(backend, patch.vertex_count);
  std::uint8_t* held = all_held.data();
  const Index* source = patch.source_vertices.data();
  const Array<Vec3> goals(backend, patch.vertex_count);
  Vec3* goal = goals.data();
  const Frame frame = patch.frame;
  backend.for_each(patch.vertex_count, [=] FLO_KERNEL(Index i) {
    held[i] = 1 - is_free[source[i]];
    goal[i] = frame.from_caller(mesh.goals[source[i]]);
  });

  const Copies no_copies;
  const Discretization discretization(backend, patch, {mesh.vertex_count, &no_copies});
  using Kernels = TermList<HelfrichKernel, FoldsKernel, DistortionKernel, SpringsKernel>;
  Energy<Backend, Kernels> energy(backend, discretization);
  const Vec3* start = patch.rest.data();
  energy.add(terms::Helfrich(), 1, start);
  energy.add(terms::Folds(), 1, start);
  energy.add(terms::Distortion{0.1, 1e-3}, distortion_price * patch.face_count / 1e4, start);
  energy.add(springs_to(backend, patch, goals, radius, length), 1, start);
  energy.add(std::make_unique<ContactTerm<Backend>>(backend, discretization), 1);
  Optimizer<Backend, Kernels> optimizer(energy.sum(), held, start);
  const Shape shape(backend, patch.vertex_count);
  const auto bending_at = [&](const Vec3* at) {
    backend.copy(shape.positions.data(), at, shape.positions.size() * sizeof(Vec3));
    return assess(backend, patch, shape).totals.energy;
  };
  const double wanted = bending_at(goals.data());
  RecentGain recent;
  recent.restart(optimizer.value());
  while (recent.iterations() < most_iterations && recent.gain(10) > negligible_gain * optimizer.energy() &&
         bending_at(optimizer.positions()) > wanted && optimizer.iterate())
    recent.note(optimizer.value());
  store(backend, patch, optimizer.positions(), held, x);
}

}  // namespace flo::detail
