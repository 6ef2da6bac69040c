#pragma once

// Moves a fine map to the sphere by a warp of a coarse grid. A warp is linear in each cell, so the costs of
// all the faces there add up to that of one face with a goal of its own, and the same descent finds the warp.

#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "flo/detail/map/descent.hpp"
#include "flo/detail/map/relaxation.hpp"
#include "flo/detail/mesh/connectivity.hpp"

namespace flo::detail::maps {

/// A grid as a mesh.
struct Lattice {
  Grid grid;
  Connectivity connectivity;
  Array<Vec3> nodes;
};

template <class Backend>
Lattice lattice_of(Backend& backend, const Grid grid) {
  Array<Face> cells(backend, grid.cell_count());
  Array<Vec3> nodes(backend, grid.node_count());
  Face* faces = cells.data();
  Vec3* x = nodes.data();
  backend.for_each(grid.cell_count(), [=] FLO_KERNEL(Index f) {
    faces[f] = grid.face(f);
    if (f < grid.node_count()) x[f] = normalized(grid.point(f));
  });
  return {grid, connect(backend, std::move(cells), grid.node_count()), std::move(nodes)};
}

/// The faces whose centres lie in each cell.
template <class Backend>
Buckets faces_by_cell(Backend& backend, const Sheet sheet, const Vec3* x, const Grid grid) {
  Buckets result{Array<Index>(backend, grid.cell_count() + 1), Array<Index>(backend, sheet.face_count)};
  Array<std::uint64_t> keys(backend, sheet.face_count);
  std::uint64_t* key = keys.data();
  Index* item = result.items.data();
  backend.for_each(sheet.face_count, [=] FLO_KERNEL(Index f) {
    const Face face = sheet.rings.faces[f];
    key[f] = grid.number(grid.spot(x[face[0]] + x[face[1]] + x[face[2]]).cell);
    item[f] = f;
  });
  backend.sort_by_key(keys, result.items, std::ilogb(grid.cell_count()) + 1);
  find_starts(backend, keys, grid.cell_count(), result.offsets.data());
  return result;
}

/// The weights of a cell's corners, as linear functions of a point.
struct Hats {
  Triple<Vec3> gradients;

  FLO_HD explicit Hats(const Patch& cell) : gradients{} {
    for (int c = 0; c < 3; ++c) gradients[c] = (1 / cell.det) * cross(cell.corners[next(c)], cell.edges[c]);
  }

  /// Of a direction. A face's centre is in its cell, so they are not negative.
  [[nodiscard]] FLO_HD Triple<float> at(Vec3 p) const {
    Triple<double> raw{};
    for (int c = 0; c < 3; ++c) raw[c] = greater(dot(gradients[c], p), 0.0);
    const double scale = 1 / (raw[0] + raw[1] + raw[2]);
    return {{static_cast<float>(scale * raw[0]), static_cast<float>(scale * raw[1]),
             static_cast<float>(scale * raw[2])}};
  }
};

/// Over the faces in a cell.
struct CellTotals {
  Triple<double> weights;
  double importance;
  double covered;
  double growth;
};

/// The goal of each cell. One that holds few faces would also like to stay as it is.
template <class Backend>
Array<Goal> gather_goals(Backend& backend, const Sheet sheet, const Vec3* x, const Lattice& lattice,
                         const Buckets& faces) {
  Array<Goal> result(backend, lattice.grid.cell_count());
  Goal* goals = result.data();
  const Face* cells = lattice.connectivity.faces.data();
  const Vec3* nodes = lattice.nodes.data();
  const Index* offsets = faces.offsets.data();
  const Index* items = faces.items.data();
  backend.for_each_shared(lattice.grid.cell_count(), [=] FLO_KERNEL(Index own, Lanes lanes) {
    const Patch cell(nodes, cells[own]);
    const Vec3 normal = cross(cell.edges[1], cell.edges[2]);
    Triple<Vec3> slopes;
    for (int c = 0; c < 3; ++c) slopes[c] = (1 / dot(normal, normal)) * cross(normal, cell.edges[c]);
    CellTotals sum{};
    lanes.share(offsets[own], offsets[own + 1], [&](Index k) {
      const Patch patch(x, sheet.rings.faces[items[k]]);
      const Goal goal = sheet.goals[items[k]];
      const double per_det = goal.importance / patch.det;
      for (int e = 0; e < 3; ++e) {
        const double first = dot(slopes[0], patch.edges[e]);
        const double second = dot(slopes[1], patch.edges[e]);
        const Triple<double> rises{{first, second, -first - second}};
        for (int c = 0; c < 3; ++c)
          sum.weights[c] -= per_det * goal.weights[e] * rises[next(c)] * rises[previous(c)];
      }
      sum.importance += goal.importance;
      sum.covered += patch.det;
      sum.growth += goal.importance * (std::log(static_cast<float>(patch.det)) - goal.log_size);
    });
    if (!lanes.add_up(sum)) return;
    const double padding = 0.05 * cell.det;
    const double inertia = padding / (8 * pi);
    const double importance = sum.importance + inertia;
    for (int c = 0; c < 3; ++c) {
      const double weight = sum.weights[c] - 0.5 * inertia * dot(slopes[next(c)], slopes[previous(c)]);
      goals[own].weights[c] = static_cast<float>(cell.det * weight / importance);
    }
    // Faces stick out of their cells, so their density says more than their total.
    goals[own].importance = static_cast<float>(importance * cell.det / (sum.covered + padding));
    goals[own].log_size = static_cast<float>(std::log(cell.det) - sum.growth / importance);
  });
  return result;
}

/// The pulls on a lattice's nodes, with the arrays that they point to.
struct GatheredPulls {
  Pulls pulls;
  FeatureArray own = {};
  Array<float> masses = {};
  Array<Spring> springs = {};
};

/// Over the faces in a cell, under the hat of each of its corners.
struct FeatureTotals {
  Triple<Quaternion> features;
  Triple<double> masses;
  double area;
};

/// A node gets the mean of the features under its hat.
template <class Backend>
void gather_features(Backend& backend, const Problem& problem, const Vec3* x, const Lattice& lattice,
                     const Sheet coarse_sheet, const Buckets& faces, GatheredPulls& result) {
  const Sheet sheet = problem.sheet;
  const Features fine = problem.pulls.own;
  const Index node_count = lattice.grid.node_count();
  const FeatureArray of_corners(backend, 3 * lattice.grid.cell_count(), fine.layers);
  const Array<Triple<float>> masses_of_corners(backend, lattice.grid.cell_count());
  const Array<float> areas_of_cells(backend, lattice.grid.cell_count());
  const Features sums = of_corners.view();
  Triple<float>* corner_masses = masses_of_corners.data();
  float* cell_areas = areas_of_cells.data();
  const float* trust = problem.pulls.trust;
  const Rings rings = lattice.connectivity.rings();
  const Vec3* nodes = lattice.nodes.data();
  const Index* offsets = faces.offsets.data();
  const Index* items = faces.items.data();
  backend.for_each_shared(lattice.grid.cell_count(), [=] FLO_KERNEL(Index own, Lanes lanes) {
    const Hats hats(Patch(nodes, rings.faces[own]));
    for (Index layer = 0; layer < fine.layers; ++layer) {
      FeatureTotals sum{};
      lanes.share(offsets[own], offsets[own + 1], [&](Index k) {
        const Face face = sheet.rings.faces[items[k]];
        const Triple<float> shares = hats.at(x[face[0]] + x[face[1]] + x[face[2]]);
        const float importance = sheet.goals[items[k]].importance;
        const float mass = trust == nullptr
                               ? importance
                               : importance * (trust[face[0]] + trust[face[1]] + trust[face[2]]) / 3;
        const Quaternion mean = widened(fine({face, {{1.0F / 3, 1.0F / 3, 1.0F / 3}}}, layer));
        sum.area += importance;
        for (int c = 0; c < 3; ++c) {
          sum.masses[c] += mass * shares[c];
          sum.features[c] = sum.features[c] + (mass * shares[c]) * mean;
        }
      });
      if (!lanes.add_up(sum)) continue;
      cell_areas[own] = static_cast<float>(sum.area);
      for (int c = 0; c < 3; ++c) {
        corner_masses[own][c] = static_cast<float>(sum.masses[c]);
        sums(3 * own + c, layer) = narrowed(sum.features[c]);
      }
    }
  });
  result.own = FeatureArray(backend, node_count, fine.layers);
  result.masses = Array<float>(backend, node_count);
  const Features coarse = result.pulls.own = result.own.view();
  float* masses = result.masses.data();
  result.pulls.masses = masses;
  backend.for_each(node_count, [=] FLO_KERNEL(Index i) {
    float mass = 0;
    float trusted = 0;
    float area = 0;
    for_corners_at(rings, i, [&](Index f, int c) {
      mass += corner_masses[f][c];
      trusted += corner_masses[f][0] + corner_masses[f][1] + corner_masses[f][2];
      area += cell_areas[f];
    });
    masses[i] = mass > 0 ? share_at(coarse_sheet, i) * trusted / area : 0;
    for (Index layer = 0; layer < fine.layers; ++layer) {
      Float4 total = Float4::zero();
      for_corners_at(rings, i, [&](Index f, int c) { total = total + sums(3 * f + c, layer); });
      coarse(i, layer) = (1 / greater(mass, 1e-20F)) * total;
    }
  });
}

/// A spring goes to the nodes of its cell, and asks the same move of each.
template <class Backend>
void gather_springs(Backend& backend, const Problem& problem, const Vec3* x, const Lattice& lattice,
                    GatheredPulls& result) {
  const Grid grid = lattice.grid;
  const Spring* fine = problem.pulls.springs;
  const Buckets by_node =
      group_by(backend, 3 * problem.sheet.vertex_count, grid.node_count(), [=] FLO_KERNEL(Index item) {
        return fine[item / 3].stiffness > 0 ? grid.place(x[item / 3]).corners[item % 3] : none;
      });
  result.springs = Array<Spring>(backend, grid.node_count());
  Spring* springs = result.springs.data();
  result.pulls.springs = springs;
  const Vec3* nodes = lattice.nodes.data();
  const Index* offsets = by_node.offsets.data();
  const Index* items = by_node.items.data();
  backend.for_each(grid.node_count(), [=] FLO_KERNEL(Index node) {
    Spring total{};
    for (Index k = offsets[node]; k < offsets[node + 1]; ++k) {
      const Index i = items[k] / 3;
      const double stiffness = fine[i].stiffness * greater(grid.place(x[i]).weights[items[k] % 3], 0.0F);
      total.target += stiffness * (fine[i].target - x[i]);
      total.stiffness += stiffness;
    }
    springs[node] = {normalized(nodes[node] + (1 / greater(total.stiffness, 1e-300)) * total.target),
                     total.stiffness};
  });
}

/// to = from, moved by this share of the warp that takes the lattice's nodes to `warped`.
template <class Backend>
void apply_warp(Backend& backend, const Lattice& lattice, const Vec3* warped, double share, Index count,
                const Vec3* from, Vec3* to) {
  const Grid grid = lattice.grid;
  const Array<Vec3> moves_of_nodes(backend, grid.node_count());
  Vec3* moves = moves_of_nodes.data();
  const Vec3* nodes = lattice.nodes.data();
  // A place's weights are those on the octahedron, so each move is scaled to there.
  backend.for_each(grid.node_count(), [=] FLO_KERNEL(Index i) {
    moves[i] = (share * norm(grid.point(i))) * (warped[i] - nodes[i]);
  });
  backend.for_each(count, [=] FLO_KERNEL(Index i) {
    const Vec3 p = from[i];
    const Place place = grid.place(p);
    const Vec3 first = moves[place.corners[0]];
    const Vec3 move = first + place.weights[1] * (moves[place.corners[1]] - first) +
                      place.weights[2] * (moves[place.corners[2]] - first);
    to[i] = normalized(p + (std::abs(p.x) + std::abs(p.y) + std::abs(p.z)) * move);
  });
}

/// Finds the best warp on this lattice, and takes as much of it as lowers `value`, which is the problem's at
/// x. It counts as converged unless it was cut short, or gained a tenth.
template <class Backend>
Descended warp(Backend& backend, const Problem& problem, const Lattice& lattice, Effort effort, double value,
               Array<Vec3>& x) {
  const Grid grid = lattice.grid;
  const Index count = problem.sheet.vertex_count;
  const Buckets faces = faces_by_cell(backend, problem.sheet, x.data(), grid);
  const Array<Goal> goals = gather_goals(backend, problem.sheet, x.data(), lattice, faces);
  const Sheet coarse{grid.node_count(), grid.cell_count(), lattice.connectivity.rings(), goals.data(), true};
  GatheredPulls gathered{problem.pulls};
  if (problem.pulls.own.layers > 0)
    gather_features(backend, problem, x.data(), lattice, coarse, faces, gathered);
  if (problem.pulls.springs != nullptr) gather_springs(backend, problem, x.data(), lattice, gathered);
  const Array<Vec3> warped = copied(backend, lattice.nodes.data(), lattice.nodes.size());
  Descended outcome = descend(backend, {coarse, problem.prices, gathered.pulls}, effort, warped.data());

  Array<Vec3> trial(backend, count);
  for (int halvings = 0; halvings < 6; ++halvings) {
    apply_warp(backend, lattice, warped.data(), std::ldexp(1.0, -halvings), count, x.data(), trial.data());
    relax_worst(backend, problem.sheet, problem.prices, value, trial.data());
    outcome.value = value_of(backend, problem, trial.data());
    if (!(outcome.value < value)) continue;
    x.swap(trial);
    outcome.has_converged = halvings == 0 && outcome.value > 0.9 * value;
    return outcome;
  }
  outcome.value = value;
  outcome.has_converged = true;
  return outcome;
}

}  // namespace flo::detail::maps
