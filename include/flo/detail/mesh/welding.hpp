#pragma once

// A mesh with its seams joined, and the way back to the mesh as it came.

#include <vector>

#include "flo/detail/mesh/seams.hpp"

namespace flo::detail {

/// A mesh of the leaders alone.
struct WeldedMesh {
  Array<Vec3> positions;
  Array<Face> faces;
  /// The caller's number of each vertex.
  Array<Index> sources;
};

template <class Backend>
WeldedMesh weld(Backend& backend, const Array<Vec3>& positions, const Array<Face>& faces,
                const Array<Index>& leaders) {
  const auto count = static_cast<Index>(positions.size());
  const Array<Index> numbers(backend, count + 1);
  Index* number = numbers.data();
  const Index* leader = leaders.data();
  backend.for_each(count, [=] FLO_KERNEL(Index i) { number[i] = leader[i] == i ? 1 : 0; });
  const Index kept = backend.counts_to_offsets(number, count);
  WeldedMesh welded{Array<Vec3>(backend, kept), Array<Face>(backend, faces.size()),
                    Array<Index>(backend, kept)};
  const Vec3* x = positions.data();
  Vec3* kept_x = welded.positions.data();
  Index* source = welded.sources.data();
  backend.for_each(count, [=] FLO_KERNEL(Index i) {
    if (leader[i] != i) return;
    kept_x[number[i]] = x[i];
    source[number[i]] = i;
  });
  const Face* split = faces.data();
  Face* joined = welded.faces.data();
  backend.for_each(static_cast<Index>(faces.size()), [=] FLO_KERNEL(Index f) {
    for (int c = 0; c < 3; ++c) joined[f][c] = number[leader[split[f][c]]];
  });
  return welded;
}

/// Gives each copy its leader's position. A copy that is there already keeps the signs of its zeros.
template <class Backend>
void follow_leaders(Backend& backend, const Array<Index>& leaders, Vec3* x) {
  const Index* leader = leaders.data();
  backend.for_each(static_cast<Index>(leaders.size()), [=] FLO_KERNEL(Index i) {
    if (!coincide(x[i], x[leader[i]])) x[i] = x[leader[i]];
  });
}

/// Leads from a leader through its copies, on the host.
class Copies {
 public:
  Copies() = default;
  template <class Backend>
  Copies(Backend& backend, const Array<Index>& leaders) : next_(leaders.size(), none) {
    if (leaders.empty()) return;
    const std::vector<Index> leader = downloaded(backend, leaders);
    for (Index i = 0; i < static_cast<Index>(leader.size()); ++i) {
      if (leader[i] != i) next_[i] = std::exchange(next_[leader[i]], i);
    }
  }

  /// `none` after the last.
  [[nodiscard]] Index after(Index vertex) const { return next_.empty() ? none : next_[vertex]; }

  /// With the leader.
  [[nodiscard]] Index count(Index leader) const {
    Index count = 0;
    for (Index copy = leader; copy != none; copy = after(copy)) ++count;
    return count;
  }

 private:
  std::vector<Index> next_;
};

}  // namespace flo::detail
