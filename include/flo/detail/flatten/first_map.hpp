#pragma once

// The maps of a disc to the plane z = 1 that a descent starts from. Each is harmonic, within a given rim.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "flo/detail/flatten/disc.hpp"
#include "flo/detail/map/mapper.hpp"
#include "flo/detail/map/relaxation.hpp"
#include "flo/detail/mesh/host_mesh.hpp"

namespace flo::detail::flattening {

/// Only as much as floats need to hold a goal.
inline constexpr maps::Fattening least_fattening{1e-9, 0};

/// Solves with a disc's Laplacian, while its rim is held.
template <class Backend>
class HeldRim {
 public:
  /// No weight is less than `least`. The disc must outlive this.
  HeldRim(Backend& backend, const Disc& disc, maps::Fattening fattening, float least, SolveTally* tally)
      : backend_(backend),
        disc_(disc),
        rim_(uploaded(backend, disc.rim().vertices)),
        corner_weights_(backend, 3 * disc.face_count()),
        weights_(backend, disc.connectivity().columns.size()),
        tally_(tally) {
    set_up(fattening, least);
  }

  /// The harmonic map that has the rim there.
  Array<Vec3> map_within(const std::vector<Vec3>& outline) {
    Array<Vec3> map(backend_, disc_.vertex_count());
    const Array<Vec3> given = uploaded(backend_, outline);
    Vec3* x = map.data();
    const Vec3* points = given.data();
    const Index* rim = rim_.data();
    backend_.for_each(disc_.vertex_count(), [=] FLO_KERNEL(Index i) { x[i] = {0, 0, 1}; });
    backend_.for_each(static_cast<Index>(rim_.size()), [=] FLO_KERNEL(Index k) { x[rim[k]] = points[k]; });
    const Rows rows = laplacian();
    const auto force = [=] FLO_KERNEL(Index i) { return narrowed(-laplacian_at(rows, x, i)); };
    // One solve in floats would leave errors as large as the small faces.
    for (int round = 0; round < 2; ++round)
      add_moves(backend_, rows.count, x, solve(backend_, solver_, ScalarSystem{}, force, {{1e-4}, tally_}),
                x);
    return map;
  }

  /// The angle by which the rim turns at each vertex, in the conformal map that keeps its lengths.
  std::vector<double> conformal_turns() {
    const Rings rings = disc_.connectivity().rings();
    const Rows rows = laplacian();
    const double* weights = corner_weights_.data();
    const auto angle_at = [=] FLO_KERNEL(Index i) {
      double angle = 0;
      maps::for_corners_at(rings, i,
                           [&](Index f, int c) { angle += pi / 2 - std::atan(2 * weights[3 * f + c]); });
      return angle;
    };
    const auto excess = [=] FLO_KERNEL(Index i) { return narrowed(Vec3{angle_at(i) - 2 * pi, 0, 0}); };
    const Quaternion* growth = solve(backend_, solver_, ScalarSystem{}, excess, {{1e-4}, tally_});
    const Array<double> result(backend_, rim_.size());
    double* turns = result.data();
    const Index* rim = rim_.data();
    backend_.for_each(static_cast<Index>(rim_.size()), [=] FLO_KERNEL(Index place) {
      const Index i = rim[place];
      turns[place] = pi - angle_at(i);
      for (Index k = rows.offsets[i]; k < rows.offsets[i + 1]; ++k)
        turns[place] -= rows.values[k] * growth[rows.columns[k]].v.x;
    });
    return downloaded(backend_, result);
  }

  // nvcc takes no kernel in a constructor or a private function.
  void set_up(maps::Fattening fattening, float least) {
    const Rings rings = disc_.connectivity().rings();
    const Vec3* rest = disc_.rest().data();
    const Index face_count = disc_.face_count();
    double* corners = corner_weights_.data();
    backend_.for_each(face_count, [=] FLO_KERNEL(Index f) {
      const maps::GoalShape shape(edges_of(rest, rings.faces[f]), fattening, face_count);
      for (int c = 0; c < 3; ++c) corners[3 * f + c] = shape.weights[c];
    });
    const Array<float> diagonals(backend_, disc_.vertex_count());
    float* weights = weights_.data();
    float* diagonal = diagonals.data();
    backend_.for_each(disc_.vertex_count(), [=] FLO_KERNEL(Index i) {
      const auto share = [&](Index corner) { return corner == none ? 0 : corners[corner]; };
      for (Index k = rings.offsets[i]; k < rings.offsets[i + 1]; ++k)
        weights[k] = greater(static_cast<float>(share(rings.left[k]) + share(rings.right[k])), least);
      diagonal[i] = is_on_border(rings, i) ? held_diagonal : 0;
    });
    solver_ = build_solver(backend_, laplacian());
    prepare(backend_, solver_, diagonal);
  }

 private:
  [[nodiscard]] Rows laplacian() const {
    const Rings rings = disc_.connectivity().rings();
    return {disc_.vertex_count(), static_cast<Index>(weights_.size()), rings.offsets, rings.columns,
            weights_.data()};
  }

  Backend& backend_;
  const Disc& disc_;
  Array<Index> rim_;
  Array<double> corner_weights_;
  Array<float> weights_;
  Solver solver_;
  SolveTally* tally_;
};

/// The closed curve that turns so, and whose edges differ least from the rim's.
inline std::vector<Vec3> outline_of(const Loop& rim, const std::vector<double>& turns) {
  const double total = std::accumulate(turns.begin(), turns.end(), 0.0);
  std::vector<Vec3> tangents;
  Vec3 gap{};
  Triple<Vec3> spread{{{}, {}, {0, 0, 1}}};
  double heading = 0;
  for (std::size_t k = 0; k < rim.size(); ++k) {
    heading += turns[k] + (2 * pi - total) / static_cast<double>(rim.size());
    const Vec3 tangent = tangents.emplace_back(Vec3{std::cos(heading), std::sin(heading), 0});
    gap += rim.edge(k) * tangent;
    spread[0] += rim.edge(k) * tangent.x * tangent;
    spread[1] += rim.edge(k) * tangent.y * tangent;
  }
  const Vec3 remedy = spherical::solved(spread[0], spread[1], spread[2], gap);
  std::vector<Vec3> outline{{0, 0, 0}};
  Vec3 centre{};
  for (std::size_t k = 0; k + 1 < rim.size(); ++k)
    centre +=
        outline.emplace_back(outline.back() + rim.edge(k) * (1 - dot(remedy, tangents[k])) * tangents[k]);
  for (Vec3& p : outline) p += Vec3{0, 0, 1} - centre / static_cast<double>(rim.size());
  return outline;
}

/// Nearly conformal, and exact for a surface that can be unrolled, but it may have flips (Sawhney and Crane,
/// "Boundary First Flattening", 2017). Its first rows are the surface's vertices.
template <class Backend>
Array<Vec3> conformal_map(Backend& backend, const Disc& disc, SolveTally* tally) {
  HeldRim<Backend> system(backend, disc, least_fattening, -HUGE_VALF, tally);
  return system.map_within(outline_of(disc.rim(), system.conformal_turns()));
}

/// It is small enough to lift to the sphere.
inline std::vector<Vec3> circle_for(const Loop& rim) {
  constexpr double radius = 0.5;
  std::vector<Vec3> circle;
  double share = 0;
  for (std::size_t k = 0; k < rim.size(); ++k) {
    circle.push_back({radius * std::cos(2 * pi * share), radius * std::sin(2 * pi * share), 1});
    share += 0.7 * rim.edge(k) / rim.length + 0.3 / static_cast<double>(rim.size());
  }
  return circle;
}

template <class Backend>
Index count_flawed(Backend& backend, const maps::Sheet sheet, const Vec3* x, double floor) {
  return sum<Index>(backend, sheet.face_count, [=] FLO_KERNEL(Index f) {
    return spherical::is_flawed(x, sheet.rings.faces[f], floor) ? 1 : 0;
  });
}

/// A long limb shrinks out of reach. Seen from the origin the plane is a cap of the sphere, where limbs can
/// be collapsed and grown again. Returns whether that gave a map.
inline bool regrow_limbs(const HostMesh& closed, const Loop& rim, const spherical::RestMetric& rest_metric,
                         bool everywhere, std::vector<Vec3>& map) {
  const auto count = static_cast<Index>(closed.positions.size());
  spherical::PartialMap partial{spherical::ProgressiveMesh(closed.faces, count), closed.positions,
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
  for (const Index vertex : rim.vertices) partial.loose[vertex] = 0;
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

/// With positive weights and a convex rim, a harmonic map is one to one, however distorted it is (Tutte, "How
/// to Draw a Graph", 1963). `sheet` is the surface, whose vertices are the map's first rows.
template <class Backend>
Array<Vec3> map_in_circle(Backend& backend, const Disc& disc, const maps::Sheet sheet, double floor,
                          SolveTally* tally) {
  Array<Vec3> map =
      HeldRim<Backend>(backend, disc, {0, 0.02}, 0.02F, tally).map_within(circle_for(disc.rim()));
  if (count_flawed(backend, sheet, map.data(), floor) == 0) return map;
  std::vector<Vec3> on_host = downloaded(backend, map);
  HostMesh closed{downloaded(backend, disc.rest()), downloaded(backend, disc.connectivity().faces)};
  closed.positions.push_back(disc.rim().cap(disc.vertex_count(), closed.faces));
  spherical::RestMetric rest_metric{4 * pi / sheet.face_count, floor, 0.02, 0.1};
  for (int attempt = 0; attempt < 3; ++attempt, rest_metric = rest_metric.eased()) {
    if (regrow_limbs(closed, disc.rim(), rest_metric, attempt > 0, on_host)) break;
  }
  return uploaded(backend, on_host);
}

}  // namespace flo::detail::flattening
