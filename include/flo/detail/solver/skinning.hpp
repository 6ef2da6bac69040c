#pragma once

// The weights with which the points of one level follow the motions of the nodes of the next, as a skin
// follows its bones. They depend on the mesh's graph alone, so they serve whatever shape it takes.

#include <cstdint>
#include <utility>

#include "flo/detail/solver/hierarchy.hpp"

namespace flo::detail {

struct Skin {
  /// For each point. They are not negative, and add up to 1 unless the point is held or near one that is.
  Array<Interpolation> weights;
  /// The same weights, by node.
  Sparse followers;

  [[nodiscard]] Index node_count() const { return followers.rows().count; }
};

/// Calls visit(node, weight) for the nodes that a point follows.
template <class Visit>
FLO_HD void for_nodes(const Interpolation& row, Visit visit) {
  for (int c = 0; c < Interpolation::width; ++c) {
    if (row.weights[c] != 0) visit(row.columns[c], row.weights[c]);
  }
}

FLO_HD inline float weight_of(const Interpolation& row, Index node) {
  float weight = 0;
  for (int c = 0; c < Interpolation::width; ++c) weight += row.columns[c] == node ? row.weights[c] : 0;
  return weight;
}

/// Calls visit(j, share) for point i and its neighbours: one damped Jacobi sweep, without the negative
/// weights.
template <class Visit>
FLO_HD void for_blurred(const Rows& a, Index i, Visit visit) {
  constexpr float spread = 0.725F;
  float total = 0;
  for (Index k = a.offsets[i]; k < a.offsets[i + 1]; ++k) total += greater(a.values[k], 0.0F);
  visit(i, total > 0 ? 1 - spread : 1);
  for (Index k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
    if (a.values[k] > 0) visit(a.columns[k], spread * a.values[k] / total);
  }
}

/// Row i of the weights after one blur, cut to its own node and the heaviest others.
FLO_HD inline Interpolation blurred_row(const Rows& a, const Interpolation* before, Index i) {
  constexpr int candidates = 10;
  Entry found[candidates] = {};  // NOLINT(modernize-avoid-c-arrays): std::array is not usable in device code
  int count = 0;
  for_blurred(a, i, [&](Index j, float share) {
    for_nodes(before[j], [&](Index node, float weight) {
      int place = 0;
      while (place < count && found[place].column != node) ++place;
      if (place == count && count < candidates) found[count++] = {node, 0};
      if (place < count) found[place].value += share * weight;
    });
  });
  const Index own = found[0].column;
  Interpolation row{{own, own, own, own}, {found[0].value, 0, 0, 0}};
  float total = found[0].value;
  for (int place = 1; place < Interpolation::width && count > 1; ++place) {
    int heaviest = 1;
    for (int c = 2; c < count; ++c) heaviest = found[c].value > found[heaviest].value ? c : heaviest;
    row.columns[place] = found[heaviest].column;
    total += row.weights[place] = found[heaviest].value;
    found[heaviest] = found[--count];
  }
  for (float& weight : row.weights) weight /= total;
  return row;
}

/// Fades the weights out towards the held points, so that the nodes' motions leave no kink at them.
template <class Backend>
void fade_towards_held(Backend& backend, const Rows a, const std::uint8_t* held, Interpolation* weights) {
  Array<float> shares(backend, a.count);
  Array<float> blurred(backend, a.count);
  for (int pass = 0; pass <= 3; ++pass) {
    const float* before = shares.data();
    float* after = blurred.data();
    backend.for_each(a.count, [=] FLO_KERNEL(Index i) {
      float total = 0;
      for_blurred(a, i, [&](Index j, float share) { total += pass == 0 ? share : share * before[j]; });
      after[i] = held[i] != 0 ? 0 : lesser(total, 1.0F);
    });
    shares.swap(blurred);
  }
  const float* share = shares.data();
  backend.for_each(a.count, [=] FLO_KERNEL(Index i) {
    for (float& weight : weights[i].weights) weight *= share[i];
  });
}

/// A fourth-order operator needs smoother weights than a Laplacian does, hence several blurs. `held` may be
/// null.
template <class Backend>
Skin make_skin(Backend& backend, const Rows a, const Aggregates& aggregates, int blurs,
               const std::uint8_t* held) {
  Array<Interpolation> weights(backend, a.count);
  Array<Interpolation> blurred(backend, a.count);
  const Index* node = aggregates.of_vertex.data();
  Interpolation* first = weights.data();
  backend.for_each(a.count, [=] FLO_KERNEL(Index i) {
    first[i] = {{node[i], node[i], node[i], node[i]}, {1, 0, 0, 0}};
  });
  for (int pass = 0; pass < blurs; ++pass) {
    const Interpolation* before = weights.data();
    Interpolation* after = blurred.data();
    backend.for_each(a.count, [=] FLO_KERNEL(Index i) { after[i] = blurred_row(a, before, i); });
    weights.swap(blurred);
  }
  if (held != nullptr) fade_towards_held(backend, a, held, weights.data());
  Sparse followers = transposed(backend, weights.data(), a.count, aggregates.count);
  return {std::move(weights), std::move(followers)};
}

/// Puts each node at the weighted mean of the points that follow it.
template <class Backend>
void centre_nodes(Backend& backend, const Skin& skin, const Vec3* points, Vec3* centres) {
  const Rows followers = skin.followers.rows();
  backend.for_each(followers.count, [=] FLO_KERNEL(Index node) {
    Vec3 moment{0, 0, 0};
    double total = 0;
    for (Index k = followers.offsets[node]; k < followers.offsets[node + 1]; ++k) {
      moment += followers.values[k] * points[followers.columns[k]];
      total += followers.values[k];
    }
    centres[node] = (total > 0 ? 1 / total : 0) * moment;
  });
}

}  // namespace flo::detail
