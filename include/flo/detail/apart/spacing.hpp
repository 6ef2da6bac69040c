// Moves whole bodies apart, so that each keeps the shape and the area that its job gave it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "flo/detail/apart/whole_mesh.hpp"
#include "flo/detail/proximity/crossings.hpp"

namespace flo::detail {

/// For each body, the exclusive or of 1 + the number of each closed body that its first vertex is inside of.
template <class Backend>
std::vector<Index> enclosures(Backend& backend, const WholeMesh& whole, const CrossingSearch<Backend>& search,
                              const Vec3* x) {
  const PlacedFaces placed = search.placed(x);
  const Array<Box> all_boxes = fit_boxes(backend, search.tree(), x);
  const Array<Index> all_firsts = uploaded(backend, whole.first_faces);
  const Array<std::uint8_t> all_closed = uploaded(backend, whole.is_closed);
  const Array<Index> result(backend, whole.body_count());
  const Box* boxes = all_boxes.data();
  const Index* first_faces = all_firsts.data();
  const std::uint8_t* is_closed = all_closed.data();
  const Index* bodies = whole.bodies.data();
  const Face* faces = whole.faces.data();
  Index* enclosure = result.data();
  backend.for_each_search(whole.body_count(), [=] FLO_KERNEL(Index body) {
    // It lies along no edge of a regular mesh.
    const Vec3 ray{0.5377, 0.3188, 0.7806};
    const Index vertex = faces[first_faces[body]][0];
    const Vec3 p = placed.shrink * x[vertex];
    const auto enter = [&](Index node) {
      const Box box{placed.shrink * boxes[node].low, placed.shrink * boxes[node].high};
      return dot(box.high - p, ray) > 0 && box.meets_line(p, ray) &&
             placed.has_mesh(node, placed.meshes == nullptr ? 0 : placed.meshes[vertex]);
    };
    enclosure[body] = 0;
    placed.tree.walk(enter, [&](Index rank) {
      const Index other = bodies[placed.tree.faces[rank][0]];
      const Triple<Vec3> at = placed.corners(rank);
      const double side = dot(at[0] - p, cross(at[1] - p, at[2] - p));
      bool is_hit = other != body && is_closed[other] != 0;
      for (int c = 0; c < 3; ++c)
        is_hit = is_hit && (side < 0 ? -1 : 1) * dot(ray, cross(at[c] - p, at[next(c)] - p)) > 0;
      if (is_hit) enclosure[body] ^= other + 1;
      return true;
    });
  });
  return downloaded(backend, result);
}

/// The shifts of the bodies, on the host. Those that were nested go towards a common centre, and others away
/// from each other, in strides that grow until they are clear.
class Spacing {
 public:
  /// Bodies with one leader move together. `before` has the enclosures in the input.
  Spacing(std::vector<Box> boxes, std::vector<Index> leaders, std::vector<std::uint8_t> is_anchored,
          const std::vector<Index>& before)
      : boxes_(std::move(boxes)),
        leaders_(std::move(leaders)),
        is_anchored_(std::move(is_anchored)),
        before_(before),
        shifts_(boxes_.size()) {
    for (std::size_t body = 0; body < boxes_.size(); ++body)
      is_anchored_[leaders_[body]] |= is_anchored_[body];
  }

  /// Two bodies cross, or one has come into the other or left it.
  void part(Index a, Index b) {
    if (leaders_[a] == leaders_[b] || softness(a, b) + softness(b, a) == 0) return;
    has_pushes_ = true;
    const Index change = before_[a] ^ before_[b];
    if (change == a + 1 || change == b + 1)
      return push(a, b, -centring * (boxes_[a].centre() - boxes_[b].centre() + parting(a, b)));
    // As they first lay, since a row that is pushed along its present directions buckles.
    const Vec3 apart = boxes_[a].centre() - boxes_[b].centre();
    Strut& strut = struts_[{a, b}];
    strut.direction = coincide(apart, {}) ? unit_vector(0) : normalized(apart / largest_coordinate(apart));
    strut.stride = strut.stride > 0
                       ? lesser(growth * strut.stride, (boxes_[a].radius() + boxes_[b].radius()) / 2)
                       : first_stride * lesser(boxes_[a].radius(), boxes_[b].radius());
    strut.length = dot(parting(a, b), strut.direction) + strut.stride;
  }

  /// Whether one body's centre is within the other's box.
  [[nodiscard]] bool may_enclose(Index outer, Index inner) const {
    const Vec3 shift = shifts_[leaders_[inner]] - shifts_[leaders_[outer]];
    return boxes_[outer].meets({boxes_[inner].centre() + shift, boxes_[inner].centre() + shift});
  }

  /// Ends a round, and returns each body's shift. It is empty if nothing could move.
  std::vector<Vec3> shifts() {
    if (!std::exchange(has_pushes_, false)) return {};
    // A push must pass along a whole row, which takes many sweeps.
    bool is_short = true;
    for (std::size_t work = 0; is_short && work < most_work; work += struts_.size()) {
      is_short = false;
      for (const auto& [ends, strut] : struts_) {
        const double lack = strut.length - dot(parting(ends.first, ends.second), strut.direction);
        if (lack > 0) push(ends.first, ends.second, lack * strut.direction);
        is_short = is_short || lack > 0.01 * strut.stride;
      }
    }
    std::vector<Vec3> all(leaders_.size());
    for (std::size_t body = 0; body < all.size(); ++body) all[body] = shifts_[leaders_[body]];
    return all;
  }

 private:
  /// Of the smaller body's radius. Longer strides would leave wider gaps.
  static constexpr double first_stride = 0.02;
  static constexpr double growth = 1.3;
  static constexpr double centring = 0.2;
  static constexpr std::size_t most_work = 2'000'000;

  /// Two bodies that have met must have parted by at least its length.
  struct Strut {
    Vec3 direction{};
    double length = 0;
    double stride = 0;
  };

  [[nodiscard]] Vec3 parting(Index a, Index b) const { return shifts_[leaders_[a]] - shifts_[leaders_[b]]; }
  [[nodiscard]] double softness(Index body, Index other) const {
    return is_anchored_[leaders_[body]] != 0 ? 0 : boxes_[other].radius();
  }

  void push(Index a, Index b, Vec3 way) {
    const double total = softness(a, b) + softness(b, a);
    shifts_[leaders_[a]] += softness(a, b) / total * way;
    shifts_[leaders_[b]] -= softness(b, a) / total * way;
  }

  std::vector<Box> boxes_;
  std::vector<Index> leaders_;
  std::vector<std::uint8_t> is_anchored_;
  const std::vector<Index>& before_;
  std::vector<Vec3> shifts_;
  std::map<std::pair<Index, Index>, Strut> struts_;
  bool has_pushes_ = false;
};

}  // namespace flo::detail
