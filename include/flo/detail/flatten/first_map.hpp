#pragma once

// A map of a disc with holes to the plane z = 1 that has no flips, however distorted it is. With the holes
// filled, positive weights and a convex rim, a harmonic map is one to one (Tutte, "How to Draw a Graph",
// 1963).

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "flo/detail/map/mapper.hpp"
#include "flo/detail/map/relaxation.hpp"
#include "flo/detail/mesh/host_mesh.hpp"

namespace flo::detail::flattening {

/// A surface with a cone on each boundary loop. The last cone closes the longest loop, which is the rim.
struct Capped {
  HostMesh mesh;
  /// Anticlockwise.
  std::vector<Index> rim;

  [[nodiscard]] Index disc_vertices() const { return static_cast<Index>(mesh.positions.size()) - 1; }
  [[nodiscard]] Index disc_faces() const { return static_cast<Index>(mesh.faces.size() - rim.size()); }
};

inline double length_of(const std::vector<Index>& loop, const std::vector<Vec3>& x) {
  double length = 0;
  for (std::size_t k = 0; k < loop.size(); ++k) length += norm(x[loop[(k + 1) % loop.size()]] - x[loop[k]]);
  return length;
}

using Loops = std::vector<std::vector<Index>>;

/// Of a manifold. They run as their faces do.
template <class Backend>
Loops boundary_loops(Backend& backend, const Surface& surface) {
  const Rings rings = surface.rings();
  const Array<Index> all_following(backend, surface.vertex_count);
  Index* on_device = all_following.data();
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    on_device[i] = none;
    for (Index k = rings.offsets[i]; k < rings.offsets[i + 1]; ++k) {
      if (rings.right[k] == none) on_device[i] = rings.columns[k];
    }
  });
  std::vector<Index> following = downloaded(backend, all_following);
  Loops loops;
  for (Index first = 0; first < surface.vertex_count; ++first) {
    if (following[first] != none) loops.emplace_back();
    for (Index i = first; following[i] != none; i = std::exchange(following[i], none))
      loops.back().push_back(i);
  }
  return loops;
}

inline Capped capped(HostMesh mesh, Loops loops) {
  std::vector<double> lengths;
  lengths.reserve(loops.size());
  for (const std::vector<Index>& loop : loops) lengths.push_back(length_of(loop, mesh.positions));
  loops[std::max_element(lengths.begin(), lengths.end()) - lengths.begin()].swap(loops.back());
  for (const std::vector<Index>& loop : loops) {
    Vec3 hub{};
    for (std::size_t k = 0; k < loop.size(); ++k) {
      hub += (1.0 / static_cast<double>(loop.size())) * mesh.positions[loop[k]];
      mesh.faces.push_back(
          {{loop[(k + 1) % loop.size()], loop[k], static_cast<Index>(mesh.positions.size())}});
    }
    mesh.positions.push_back(hub);
  }
  return {std::move(mesh), std::move(loops.back())};
}

/// The rim on a circle that is small enough to lift to the sphere, and all else at its centre.
inline std::vector<Vec3> rim_on_circle(const Capped& disc) {
  constexpr double radius = 0.5;
  const std::vector<Vec3>& rest = disc.mesh.positions;
  const double length = length_of(disc.rim, rest);
  const auto count = static_cast<double>(disc.rim.size());
  std::vector<Vec3> map(disc.disc_vertices(), {0, 0, 1});
  double share = 0;
  for (std::size_t k = 0; k < disc.rim.size(); ++k) {
    map[disc.rim[k]] = {radius * std::cos(2 * pi * share), radius * std::sin(2 * pi * share), 1};
    const double edge = norm(rest[disc.rim[(k + 1) % disc.rim.size()]] - rest[disc.rim[k]]);
    share += 0.7 * edge / length + 0.3 / count;
  }
  return map;
}

template <class Backend>
Array<Vec3> tutte_map(Backend& backend, const Capped& disc, SolveTally* tally) {
  const Index count = disc.disc_vertices();
  const Connectivity connectivity =
      connect(backend, uploaded(backend, disc.mesh.faces.data(), disc.disc_faces()), count);
  const Rings rings = connectivity.rings();
  const Array<Vec3> positions = uploaded(backend, disc.mesh.positions);
  const Array<float> entries(backend, connectivity.columns.size());
  const Array<float> diagonals(backend, count);
  const Vec3* rest = positions.data();
  float* weights = entries.data();
  float* diagonal = diagonals.data();
  backend.for_each(count, [=] FLO_KERNEL(Index i) {
    const auto share = [&](Index corner) {
      if (corner == none) return 0.0;
      const Edges edges = edges_of(rest, rings.faces[corner / 3]);
      return half_cotangents(edges, norm(area_vector(edges)), 0.02)[corner % 3];
    };
    for (Index k = rings.offsets[i]; k < rings.offsets[i + 1]; ++k)
      weights[k] = static_cast<float>(greater(share(rings.left[k]) + share(rings.right[k]), 0.02));
    diagonal[i] = is_on_border(rings, i) ? held_diagonal : 0;
  });
  const Rows laplacian{count, static_cast<Index>(entries.size()), rings.offsets, rings.columns, weights};
  const Solver solver = build_solver(backend, laplacian);
  prepare(backend, solver, diagonal);
  Array<Vec3> map = uploaded(backend, rim_on_circle(disc));
  Vec3* x = map.data();
  const auto force = [=] FLO_KERNEL(Index i) { return narrowed(-laplacian_at(laplacian, x, i)); };
  // One solve in floats would leave errors as large as the small faces.
  for (int refinement = 0; refinement < 2; ++refinement)
    add_moves(backend, count, x, solve(backend, solver, ScalarSystem{}, force, {{1e-4}, tally}), x);
  return map;
}

template <class Backend>
Index count_flawed(Backend& backend, const maps::Sheet sheet, const Vec3* x, double floor) {
  return sum<Index>(backend, sheet.face_count, [=] FLO_KERNEL(Index f) {
    return spherical::is_flawed(x, sheet.rings.faces[f], floor) ? 1 : 0;
  });
}

/// A long limb shrinks out of reach. Seen from the origin the plane is a cap of the sphere, where limbs can
/// be collapsed and grown again. Returns whether that gave a map.
inline bool regrow_limbs(const Capped& disc, const spherical::RestMetric& rest_metric, bool everywhere,
                         std::vector<Vec3>& map) {
  const Index count = disc.disc_vertices() + 1;
  spherical::PartialMap partial{spherical::ProgressiveMesh(disc.mesh.faces, count), disc.mesh.positions,
                                std::vector<double>(count, 4 * pi / count), map,
                                std::vector<std::uint8_t>(count, everywhere ? 1 : 0)};
  for (Vec3& p : partial.map) p = normalized(p);
  partial.map.push_back({0, 0, -1});
  std::vector<Index> flawed;
  for (Index f = 0; f < partial.face_count() && !everywhere; ++f) {
    if (spherical::is_flawed(partial.map.data(), partial.mesh.face(f), rest_metric.floor))
      flawed.push_back(f);
  }
  spherical::loosen_flaws(partial, flawed, rest_metric.floor);
  partial.loose.back() = 0;
  for (const Index vertex : disc.rim) partial.loose[vertex] = 0;
  std::vector<spherical::Round> rounds = spherical::Coarsening(partial, rest_metric.floor).run();
  if (partial.loose.back() != 0 || !spherical::is_embedded(partial)) return false;
  spherical::Refinement(partial, std::move(rounds), rest_metric).run();
  const auto is_in_sight = [](Vec3 p) { return p.z > 0.01; };
  if (!spherical::is_embedded(partial) ||
      !std::all_of(partial.map.begin(), partial.map.end() - 1, is_in_sight))
    return false;
  for (std::size_t i = 0; i < map.size(); ++i) map[i] = (1 / partial.map[i].z) * partial.map[i];
  return true;
}

/// Its first rows are the surface's vertices. `sheet` is the surface, which is a disc with or without holes.
template <class Backend>
Array<Vec3> first_map(Backend& backend, const HostMesh& mesh, const Loops& loops, const maps::Sheet sheet,
                      double floor, SolveTally* tally) {
  const Capped disc = capped(mesh, loops);
  Array<Vec3> map = tutte_map(backend, disc, tally);
  if (count_flawed(backend, sheet, map.data(), floor) == 0) return map;
  std::vector<Vec3> on_host = downloaded(backend, map);
  spherical::RestMetric rest_metric{4 * pi / sheet.face_count, floor, 0.02, 0.1};
  for (int attempt = 0; attempt < 3; ++attempt, rest_metric = rest_metric.eased()) {
    if (regrow_limbs(disc, rest_metric, attempt > 0, on_host)) break;
  }
  return uploaded(backend, on_host);
}

}  // namespace flo::detail::flattening
