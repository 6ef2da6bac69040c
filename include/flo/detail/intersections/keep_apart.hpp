#pragma once

// Takes back as much of a job's movement as makes new intersections, on the host.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "flo/detail/core/atomics.hpp"
#include "flo/detail/intersections/finder.hpp"
#include "flo/detail/mesh/host_mesh.hpp"
#include "flo/detail/mesh/magnitude.hpp"

namespace flo::detail {

/// Each vertex has a share of its movement, in tenths. The vertices of two faces that intersect anew lose a
/// tenth in each round. That ends, since at no movement the two are as they were.
class Retreat {
 public:
  Retreat(const HostMesh& input, const std::vector<Vec3>& result, int threads)
      : faces_(input.faces),
        threads_(threads),
        exponent_(magnitude(input.view())),
        from_(scaled_down(input.view().positions, exponent_)),
        to_(scaled_down(rows_of(result), exponent_)),
        x_(to_),
        tenths_(result.size(), whole),
        has_changed_(result.size(), 1),
        intersected_before_(intersecting_faces(faces_, from_, threads)),
        // A fan that is simple now need not be so later.
        no_groups_(faces_.size(), none),
        tree_(faces_, {from_.data(), to_.data()}, no_groups_, threads) {
    while (take_round()) {
    }
  }

  /// Moves the result's vertices back, and returns how many.
  Index apply(const std::vector<Vec3>& input, std::vector<Vec3>& result) const {
    Index count = 0;
    for (std::size_t i = 0; i < result.size(); ++i) {
      if (tenths_[i] == whole || coincide(result[i], input[i])) continue;
      result[i] = tenths_[i] == 0 ? input[i] : std::ldexp(1.0, exponent_) * x_[i];
      ++count;
    }
    return count;
  }

 private:
  static constexpr std::uint8_t whole = 10;
  /// Neighbours differ by at most this, so that the retreat leaves no step in the surface.
  static constexpr std::uint8_t steepest = 3;

  [[nodiscard]] bool has_changed(Index f) const {
    return has_changed_[faces_[f][0]] + has_changed_[faces_[f][1]] + has_changed_[faces_[f][2]] > 0;
  }

  /// 1 for the faces of each pair that intersects, unless both did before.
  [[nodiscard]] std::vector<Index> find_culprits() const {
    std::vector<Index> culprits(faces_.size(), 0);
    for_each_face(tree_, static_cast<Index>(faces_.size()), threads_, [&](Index face) {
      if (!has_changed(face)) return;
      any_intersecting(tree_, faces_, x_.data(), face, [&](Index other) {
        if (intersected_before_[face] == 0 || intersected_before_[other] == 0) {
          atomic_store(&culprits[face], 1);
          atomic_store(&culprits[other], 1);
        }
        return false;
      });
    });
    return culprits;
  }

  /// Returns whether any vertex moved.
  bool take_round() {
    const std::vector<Index> culprits = find_culprits();
    const std::vector<std::uint8_t> before = tenths_;
    for (std::size_t f = 0; f < faces_.size(); ++f) {
      if (culprits[f] == 0) continue;
      for (const Index vertex : faces_[f].item) tenths_[vertex] = greater(before[vertex] - 1, 0);
    }
    if (tenths_ == before) return false;
    for (int ring = 0; ring < whole / steepest; ++ring) level_shares();
    for (std::size_t i = 0; i < x_.size(); ++i) {
      has_changed_[i] = tenths_[i] != before[i] ? 1 : 0;
      if (has_changed_[i] != 0) x_[i] = from_[i] + (tenths_[i] / double{whole}) * (to_[i] - from_[i]);
    }
    return true;
  }

  void level_shares() {
    for (const Face& face : faces_) {
      const int most = std::min({tenths_[face[0]], tenths_[face[1]], tenths_[face[2]]}) + steepest;
      for (const Index vertex : face.item) tenths_[vertex] = lesser<int>(tenths_[vertex], most);
    }
  }

  const std::vector<Face>& faces_;
  int threads_;
  int exponent_;
  std::vector<Vec3> from_;
  std::vector<Vec3> to_;
  std::vector<Vec3> x_;
  std::vector<std::uint8_t> tenths_;
  std::vector<std::uint8_t> has_changed_;
  std::vector<std::uint8_t> intersected_before_;
  std::vector<Index> no_groups_;
  FaceTree tree_;
};

inline std::pair<const char*, double> keep_apart(const HostMesh& input, std::vector<Vec3>& result,
                                                 int threads) {
  return {"vertices_held_back", Retreat(input, result, threads).apply(input.positions, result)};
}

}  // namespace flo::detail
