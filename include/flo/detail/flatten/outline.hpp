#pragma once

// A map without flips overlaps itself only if its boundary crosses itself, so a barrier between the
// boundary's vertices and edges keeps it one to one (Smith and Schaefer, "Bijective Parameterization with
// Free Boundaries", 2015).

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "flo/detail/flatten/disc.hpp"
#include "flo/detail/map/pulls.hpp"
#include "flo/detail/map/sheet.hpp"

namespace flo::detail::flattening {

/// The boundary loops of a map. Edge k runs from point k to the next of its loop.
class Outline {
 public:
  Outline() = default;
  explicit Outline(const std::vector<Loop>& loops) {
    for (const Loop& loop : loops) {
      const std::size_t first = vertices_.size();
      vertices_.insert(vertices_.end(), loop.vertices.begin(), loop.vertices.end());
      rest_.insert(rest_.end(), loop.points.begin(), loop.points.end());
      for (std::size_t k = 0; k < loop.size(); ++k) next_.push_back(first + loop.after(k));
    }
  }

  [[nodiscard]] const std::vector<Index>& vertices() const { return vertices_; }

  [[nodiscard]] bool crosses_itself(const std::vector<Vec3>& x) const {
    bool crosses = false;
    for_near_edges(x, [this, &x, &crosses](std::size_t a, std::size_t b) {
      crosses = crosses || cross_each_other(x, a, b);
    });
    return crosses;
  }

  /// For each point. A crossing costs as much as a flip.
  [[nodiscard]] std::vector<maps::Push> pushes(const std::vector<Vec3>& x) const {
    std::vector<maps::Push> result(x.size());
    for_near_edges(x, [this, &x, &result](std::size_t a, std::size_t b) {
      if (cross_each_other(x, a, b)) result[a].value = maps::flipped_cost;
      repel(x, a, b, result);
      repel(x, b, a, result);
    });
    return result;
  }

 private:
  /// The barrier is felt under this detour, which is a third of an edge from its middle.
  static constexpr double widest_detour = 0.2;

  /// How much longer an edge is by way of a point, as a share of it. It is 0 on the edge, whatever the scale.
  [[nodiscard]] double detour(const std::vector<Vec3>& x, std::size_t point, std::size_t edge) const {
    const Vec3 head = x[next_[edge]];
    return (norm(x[point] - x[edge]) + norm(x[point] - head)) / norm(head - x[edge]) - 1;
  }

  void repel(const std::vector<Vec3>& x, std::size_t point, std::size_t edge,
             std::vector<maps::Push>& result) const {
    if (point == next_[edge]) return;
    const double present = greater(detour(x, point, edge), 1e-16);
    if (present >= widest_detour) return;
    // What is near on the surface may be near in the map, but the two sides of a cut must part.
    const double at_rest = detour(rest_, point, edge);
    const double reach = at_rest > 1e-9 ? lesser(widest_detour, 0.5 * at_rest) : widest_detour;
    if (present >= reach) return;
    const double weight = 0.05 / static_cast<double>(x.size());
    const double depth = std::log(reach / present);
    const double by_detour = -2 * weight * depth / present;
    const Vec3 along = x[next_[edge]] - x[edge];
    const double per_length = 1 / norm(along);
    const Vec3 from_tail = normalized(x[point] - x[edge]);
    const Vec3 from_head = normalized(x[point] - x[next_[edge]]);
    const Vec3 by_head = ((1 + present) * per_length) * along;
    result[point].value += weight * depth * depth;
    for (const auto& [k, slope] :
         {std::pair(point, from_tail + from_head), std::pair(edge, by_head - from_tail),
          std::pair(next_[edge], -from_head - by_head)}) {
      const Vec3 gradient = per_length * slope;
      result[k].gradient += by_detour * gradient;
      result[k].stiffness += weight * (1 + depth) * dot(gradient, gradient) / (present * present);
    }
  }

  [[nodiscard]] bool cross_each_other(const std::vector<Vec3>& x, std::size_t a, std::size_t b) const {
    if (next_[a] == b || next_[b] == a) return false;
    const auto straddles = [&](std::size_t line, std::size_t edge) {
      const Vec3 along = x[next_[line]] - x[line];
      // Nearer than this, a file's floats could put an end on either side.
      const double slack = 1e-7 * norm(along);
      const double tail = cross(along, x[edge] - x[line]).z;
      const double head = cross(along, x[next_[edge]] - x[line]).z;
      return lesser(tail, head) <= slack && greater(tail, head) >= -slack;
    };
    const auto is_beside = [&](std::size_t line, std::size_t edge) {
      const Vec3 along = x[next_[line]] - x[line];
      const double tail = dot(along, x[edge] - x[line]);
      const double head = dot(along, x[next_[edge]] - x[line]);
      return greater(tail, head) >= 0 && lesser(tail, head) <= dot(along, along);
    };
    return straddles(a, b) && straddles(b, a) && is_beside(a, b) && is_beside(b, a);
  }

  /// Calls visit(a, b) once for each pair of edges that may be within the barrier's reach. Its captures must
  /// be named, since nvcc and g++ order an implied `this` differently and the linker mixes their code.
  template <class Visit>
  void for_near_edges(const std::vector<Vec3>& x, Visit visit) const {
    struct Extent {
      double low, high, across, radius;
      std::size_t edge;
    };
    std::vector<Extent> extents;
    for (std::size_t k = 0; k < x.size(); ++k) {
      const Vec3 middle = 0.5 * (x[k] + x[next_[k]]);
      const double radius = 0.5 * (1 + widest_detour) * norm(x[k] - middle) * 2;
      // A slant, since straight sides tend to lie along the axes.
      const double place = dot(middle, {0.8, 0.6, 0});
      if (std::isfinite(place + radius))
        extents.push_back({place - radius, place + radius, dot(middle, {-0.6, 0.8, 0}), radius, k});
    }
    std::sort(extents.begin(), extents.end(), [](const Extent& a, const Extent& b) { return a.low < b.low; });
    for (auto a = extents.begin(); a != extents.end(); ++a) {
      for (auto b = a + 1; b != extents.end() && b->low <= a->high; ++b) {
        if (std::abs(a->across - b->across) <= a->radius + b->radius) visit(a->edge, b->edge);
      }
    }
  }

  std::vector<Index> vertices_;
  std::vector<Vec3> rest_;
  std::vector<std::size_t> next_;
};

template <class Backend>
Array<maps::Push> on_vertices(Backend& backend, const std::vector<maps::Push>& pushes,
                              const Array<Index>& vertices, Index vertex_count) {
  Array<maps::Push> result = zeros<maps::Push>(backend, vertex_count);
  const Array<maps::Push> given = uploaded(backend, pushes);
  backend.for_each(static_cast<Index>(vertices.size()),
                   [to = result.data(), from = given.data(), target = vertices.data()] FLO_KERNEL(Index k) {
                     to[target[k]] = from[k];
                   });
  return result;
}

}  // namespace flo::detail::flattening
