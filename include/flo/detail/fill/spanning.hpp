// Spans a rim with triangles of its own vertices, which have the least area and the fewest sharp bends
// (Liepa, "Filling Holes in Meshes", 2003).
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>
#include <vector>

#include "flo/detail/core/interrupt.hpp"
#include "flo/detail/fill/holes.hpp"
#include "flo/detail/geometry/box.hpp"

namespace flo::detail::filling {

class Spanner {
 public:
  /// Both must outlive this.
  Spanner(const Scan& scan, const Rim& rim) : scan_(scan), rim_(rim) {
    std::set<Index> near;
    for (const Index vertex : rim.vertices) {
      for (const Index f : scan.faces_at(vertex)) near.insert(f);
    }
    for (const Index f : near)
      collar_.push_back({f, box_around(corners_of(scan.mesh.positions.data(), scan.mesh.faces[f]))});
  }

  /// The faces name places on the rim. There are none if it cannot be spanned.
  std::vector<Face> span() {
    std::vector<Index> all(rim_.size());
    std::iota(all.begin(), all.end(), 0);
    std::vector<Face> faces;
    for (std::vector<std::vector<Index>> waiting{all}; !waiting.empty();) {
      const std::vector<Index> loop = std::move(waiting.back());
      waiting.pop_back();
      InterruptScope::check();
      if (!(loop.size() > longest_loop ? halve(loop, waiting) : triangulate(loop, faces))) return {};
    }
    return faces;
  }

 private:
  /// The search takes the cube of this.
  static constexpr std::size_t longest_loop = 160;
  /// What a bend costs beside area. One that folds the surface back is all but forbidden.
  static constexpr double bend_price = 2;
  static constexpr double fold_price = 100;

  struct Obstacle {
    Index face;
    Box box;
  };

  [[nodiscard]] Vec3 at(Index place) const { return scan_.mesh.positions[rim_.vertices[place]]; }
  /// Of the face beside the rim between two places, or 0 for a chord.
  [[nodiscard]] Vec3 normal_beside(Index from, Index to) const {
    return (from + 1) % rim_.size() == to ? normalized(scan_.area(rim_.corners[from] / 3)) : Vec3{};
  }

  /// Whether a chord would be a new edge, and pierces none of the faces at the rim.
  [[nodiscard]] bool is_free(Index from, Index to) const {
    const Index a = rim_.vertices[from];
    const Index b = rim_.vertices[to];
    if (a == b || scan_.are_joined(a, b)) return false;
    const Vec3 p = at(from);
    const Vec3 way = at(to) - p;
    const Box box = grown({p, p}, at(to));
    return std::none_of(collar_.begin(), collar_.end(), [&](const Obstacle& obstacle) {
      const Face face = scan_.mesh.faces[obstacle.face];
      if (!obstacle.box.meets(box) ||
          std::any_of(face.item, face.item + 3, [&](Index i) { return i == a || i == b; }))
        return false;
      const Triple<Vec3> q = corners_of(scan_.mesh.positions.data(), face);
      const Vec3 normal = cross(q[1] - q[0], q[2] - q[0]);
      const double side = dot(normal, way);
      bool is_hit = dot(normal, p - q[0]) * dot(normal, p + way - q[0]) < 0;
      for (int c = 0; c < 3; ++c) is_hit = is_hit && side * dot(way, cross(q[c] - p, q[next(c)] - p)) > 0;
      return is_hit;
    });
  }

  [[nodiscard]] static double price_of(Vec3 normal, Vec3 other, double squared_length) {
    if (dot(other, other) == 0) return 0;
    const double bend = 1 - dot(normal, other);
    return squared_length * (bend_price * bend * bend + (bend > 1.8 ? fold_price : 0));
  }

  bool triangulate(const std::vector<Index>& loop, std::vector<Face>& faces) const {
    struct Best {
      double cost = HUGE_VAL;
      Index apex = none;
      Vec3 normal{};
    };
    const auto count = static_cast<Index>(loop.size());
    std::vector<Best> table(loop.size() * loop.size());
    const auto best = [&](Index i, Index j) -> Best& { return table[i * count + j]; };
    const auto squared = [&](Index i, Index j) {
      return dot(at(loop[i]) - at(loop[j]), at(loop[i]) - at(loop[j]));
    };
    for (Index i = 0; i + 1 < count; ++i) best(i, i + 1) = {0, none, normal_beside(loop[i], loop[i + 1])};
    for (Index width = 2; width < count; ++width) {
      for (Index i = 0, j = width; j < count; ++i, ++j) {
        const bool is_last = width + 1 == count;
        if (!is_last && !is_free(loop[i], loop[j])) continue;
        for (Index k = i + 1; k < j; ++k) {
          double cost = best(i, k).cost + best(k, j).cost;
          if (!(cost < best(i, j).cost)) continue;
          const Vec3 area = area_vector(edges_of(at(loop[i]), at(loop[k]), at(loop[j])));
          const Vec3 normal = normalized(area);
          // Among equals, as in a plane, short chords make the better triangles.
          cost += norm(area) + 0.01 * squared(i, j) + price_of(normal, best(i, k).normal, squared(i, k)) +
                  price_of(normal, best(k, j).normal, squared(k, j));
          if (is_last) cost += price_of(normal, normal_beside(loop[j], loop[i]), squared(i, j));
          if (cost < best(i, j).cost) best(i, j) = {cost, k, normal};
        }
      }
    }
    if (best(0, count - 1).apex == none) return false;
    for (std::vector<std::pair<Index, Index>> waiting{{0, count - 1}}; !waiting.empty();) {
      const auto [i, j] = waiting.back();
      waiting.pop_back();
      const Index k = best(i, j).apex;
      if (k == none) continue;
      faces.push_back({{loop[i], loop[k], loop[j]}});
      waiting.insert(waiting.end(), {{i, k}, {k, j}});
    }
    return true;
  }

  /// Cuts a loop along a short chord that leads into the hole at both ends.
  bool halve(const std::vector<Index>& loop, std::vector<std::vector<Index>>& waiting) const {
    constexpr Index samples = 200;
    const auto count = static_cast<Index>(loop.size());
    const auto inwards = [&](Index i) {
      const Index place = loop[i];
      return normalized(cross(scan_.area(rim_.corners[place] / 3),
                              at((place + 1) % rim_.size()) - at((place + rim_.size() - 1) % rim_.size())));
    };
    std::vector<std::pair<double, std::pair<Index, Index>>> chords;
    const Index stride = 1 + count / samples;
    for (Index i = 0; i < count; i += stride) {
      for (Index j = i + count / 8; j < count && j - i <= count - count / 8; j += stride) {
        const Vec3 way = at(loop[j]) - at(loop[i]);
        const double lead = lesser(dot(inwards(i), normalized(way)), -dot(inwards(j), normalized(way)));
        chords.push_back({norm(way) / lesser(j - i, count - j + i) * std::exp(-3 * lead), {i, j}});
      }
    }
    std::sort(chords.begin(), chords.end());
    for (const auto& [score, ends] : chords) {
      if (!is_free(loop[ends.first], loop[ends.second])) continue;
      waiting.emplace_back(loop.begin() + ends.first, loop.begin() + ends.second + 1);
      std::vector<Index>& rest = waiting.emplace_back(loop.begin() + ends.second, loop.end());
      rest.insert(rest.end(), loop.begin(), loop.begin() + ends.first + 1);
      return true;
    }
    return false;
  }

  const Scan& scan_;
  const Rim& rim_;
  std::vector<Obstacle> collar_;
};

}  // namespace flo::detail::filling
