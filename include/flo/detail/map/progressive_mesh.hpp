#pragma once

#include <utility>
#include <vector>

#include "flo/detail/mesh/connectivity.hpp"

namespace flo::detail::spherical {

/// The faces around one vertex of a ProgressiveMesh, until that changes.
struct Fan {
  const Face* faces;
  const Index* twins;
  Index first;
  Index count;
};

/// A closed manifold mesh whose edges collapse, and split again in the reverse order.
/// Half-edge 3 f + j leaves corner j of face f. Nothing is renumbered.
class ProgressiveMesh {
 public:
  ProgressiveMesh(std::vector<Face> faces, Index vertices)
      : faces_(std::move(faces)), twin_(3 * faces_.size()), leaving_(vertices, none), valence_(vertices) {
    const auto edges = static_cast<Index>(twin_.size());
    std::vector<Index> sibling(edges);
    for (Index h = 0; h < edges; ++h) {
      sibling[h] = leaving_[tail(h)];
      leaving_[tail(h)] = h;
      ++valence_[tail(h)];
    }
    std::vector<Index> towards(vertices);
    for (const Index first : leaving_) {
      for (Index h = first; h != none; h = sibling[h]) towards[head(h)] = h;
      for (Index h = first; h != none; h = sibling[h]) twin_[previous_corner(h)] = towards[apex(h)];
    }
  }

  /// From each half-edge's twin, and each vertex's valence and a half-edge that leaves it.
  ProgressiveMesh(std::vector<Face> faces, std::vector<Index> twins, std::vector<Index> leaving,
                  std::vector<Index> valences)
      : faces_(std::move(faces)),
        twin_(std::move(twins)),
        leaving_(std::move(leaving)),
        valence_(std::move(valences)) {}

  [[nodiscard]] Face face(Index f) const { return faces_[f]; }
  [[nodiscard]] Index tail(Index h) const { return faces_[h / 3][h % 3]; }
  [[nodiscard]] Index head(Index h) const { return tail(next_corner(h)); }
  [[nodiscard]] Index apex(Index h) const { return tail(previous_corner(h)); }
  [[nodiscard]] Index twin(Index h) const { return twin_[h]; }
  [[nodiscard]] Index valence(Index v) const { return valence_[v]; }
  [[nodiscard]] Index neighbour(Index v) const { return head(leaving_[v]); }
  [[nodiscard]] bool has(Index v) const { return leaving_[v] != none; }

  [[nodiscard]] Fan fan(Index v) const { return {faces_.data(), twin_.data(), leaving_[v], valence_[v]}; }

  /// Visits the half-edges that leave v.
  template <class Visit>
  void around(Index v, Visit visit) const {
    Index h = leaving_[v];
    for (Index left = valence_[v]; left > 0; --left, h = twin_[previous_corner(h)]) visit(h);
  }

  /// Whether the ends of h share no neighbours but the two beside it, so that the mesh stays manifold.
  [[nodiscard]] bool can_collapse(Index h) const {
    const Index last = next_corner(twin_[h]);
    for (Index g = twin_[previous_corner(h)]; g != last; g = twin_[previous_corner(g)]) {
      if (apex(g) != head(last) && adjacent(apex(g), head(h))) return false;
    }
    return true;
  }

  /// Merges the tail of h into its head. The two faces that vanish keep what `split` needs.
  void collapse(Index h) {
    const Index t = twin_[h];
    const Index v = tail(h);
    const Index u = head(h);
    relabel(h, u);
    for (const Index side : {h, t}) {
      const Index in = twin_[next_corner(side)];
      const Index out = twin_[previous_corner(side)];
      twin_[in] = out;
      twin_[out] = in;
      leaving_[apex(side)] = in;
      leaving_[u] = out;
      --valence_[apex(side)];
    }
    valence_[u] += valence_[v] - 4;
    leaving_[v] = none;
  }

  /// Undoes the latest collapse, which was that of h.
  void split(Index h) {
    const Index t = twin_[h];
    const Index v = tail(h);
    for (const Index side : {h, t}) {
      twin_[twin_[next_corner(side)]] = next_corner(side);
      twin_[twin_[previous_corner(side)]] = previous_corner(side);
      ++valence_[apex(side)];
    }
    relabel(h, v);
    valence_[head(h)] -= valence_[v] - 4;
    leaving_[head(h)] = t;
    leaving_[v] = h;
  }

 private:
  [[nodiscard]] bool adjacent(Index a, Index b) const {
    if (valence_[b] < valence_[a]) std::swap(a, b);
    bool found = false;
    around(a, [&](Index h) { found = found || head(h) == b; });
    return found;
  }

  /// Renames the tail of h in the faces that outlive its collapse.
  void relabel(Index h, Index name) {
    const Index last = next_corner(twin_[h]);
    for (Index g = twin_[previous_corner(h)]; g != last; g = twin_[previous_corner(g)])
      faces_[g / 3][g % 3] = name;
  }

  std::vector<Face> faces_;
  std::vector<Index> twin_;
  std::vector<Index> leaving_;
  std::vector<Index> valence_;
};

}  // namespace flo::detail::spherical
