// The point of a surface, or of a cloud, that is nearest to another.
#pragma once

#include "flo/detail/geometry/closest.hpp"
#include "flo/detail/proximity/tree.hpp"

namespace flo::detail {

struct Nearest {
  Index rank;
  /// Of the face's corners.
  Triple<double> weights;
  /// From there to the point that was asked for.
  Vec3 gap;
};

struct NearestSearch {
  Tree tree;
  const Box* boxes;
  const Vec3* x;

  /// `guess` is the rank of a face that may be near, or `none`. It changes only the speed, and which of
  /// equally near faces is found. Any face within `enough` will do.
  FLO_FLATTEN FLO_HD Nearest operator()(Vec3 p, Index guess = none, double enough = 0) const {
    Span guesses{guess, guess + 1};
    if (guess == none) {
      Index node = tree.root;
      while (!Tree::is_leaf(node)) {
        const TreeNode& own = tree.nodes[node];
        node =
            boxes[own.left].squared_distance(p) < boxes[own.right].squared_distance(p) ? own.left : own.right;
      }
      guesses = tree.nodes[node].ranks;
    }
    Nearest best = on_face(guesses.begin, p);
    double least = dot(best.gap, best.gap);
    const auto is_far = [&](Index rank) {
      if (!(box_around(corners_of(x, tree.faces[rank])).squared_distance(p) < least)) return true;
      const Nearest own = on_face(rank, p);
      if (dot(own.gap, own.gap) < least) best = own, least = dot(own.gap, own.gap);
      return least > enough * enough;
    };
    for (Index rank = guesses.begin + 1; rank < guesses.end; ++rank) {
      if (!is_far(rank)) return best;
    }
    tree.walk([&](Index node) { return boxes[node].squared_distance(p) < least; },
              [&](Index rank) { return (rank >= guesses.begin && rank < guesses.end) || is_far(rank); });
    return best;
  }

 private:
  [[nodiscard]] FLO_HD Nearest on_face(Index rank, Vec3 p) const {
    const Face face = tree.faces[rank];
    const Triple<Vec3> corners = corners_of(x, face);
    const Triple<double> weights =
        face[0] == face[1] ? Triple<double>{{1, 0, 0}} : closest_on_triangle(p, corners);
    return {rank, weights, gap_from(corners, weights, p)};
  }
};

}  // namespace flo::detail
