#pragma once

#include <complex>
#include <queue>
#include <utility>

#include "geometry.hpp"

namespace flo::detail::drawing {

/// Lays graph paper on a mesh of any topology, in patches small enough that its squares stay square.
/// Each patch is a discrete exponential map (Schmidt, Grimm and Wyvill 2006).
class Patchwork {
 public:
  Patchwork(const Points& points, const Corners& F, const Stars& stars, double squares)
      : points_(points),
        F(F),
        stars_(stars),
        side_(std::sqrt(std::max(area_of(points, F), 1e-30) / squares)),
        reach_(9 * side_),
        nodes_(points.size()),
        distances_(F.rows(), HUGE_VAL),
        corners_(F.size()) {
    for (Index corner = 0; corner < F.size(); ++corner) {
      nodes_[vertex_at(F, corner)].normal += area_vector_at(points, F, corner / 3);
    }
    for (Node& node : nodes_) node.normal = normalized(node.normal);
    for (Index t = 0; t < count_of(F); ++t) {
      if (distances_[t] > 0.8 * reach_) lay_patch(t);
    }
  }

  /// u and v in squares, and a number from 0 to 1 that tells the patches apart.
  CornerValues take() { return std::move(corners_); }

 private:
  using Flat = std::complex<double>;
  using Flats = std::array<Flat, 3>;

  struct Node {
    Vec3 normal{0, 0, 0};
    /// Sums over the neighbours that are already laid, until this one is.
    Vec3 along_u{0, 0, 0};
    Flat place;
    double weight = 0;
    double distance = 0;
    Index patch = -1;
    bool is_laid = false;
  };

  void lay_patch(Index seed) {
    ++patch_;
    const Vec3 normal = nodes_[F(seed, 0)].normal;
    const Vec3 along_u = cross(std::abs(normal.y) < 0.9 ? Vec3{0, 1, 0} : Vec3{1, 0, 0}, normal);
    offer(F(seed, 0), 0, along_u, 0, 1);
    while (!front_.empty()) {
      const Index vertex = front_.top().second;
      front_.pop();
      if (!nodes_[vertex].is_laid) lay_vertex(vertex);
    }
    // A triangle larger than a patch.
    if (distances_[seed] == HUGE_VAL) store(seed, unfolded(seed), 0);
  }

  void offer(Index vertex, double distance, Vec3 along_u, Flat place, double weight) {
    Node& node = nodes_[vertex];
    if (node.patch != patch_) node = {node.normal, {0, 0, 0}, 0, 0, HUGE_VAL, patch_, false};
    if (node.is_laid) return;
    node.along_u += weight * along_u;
    node.place += weight * place;
    node.weight += weight;
    if (distance >= node.distance) return;
    node.distance = distance;
    if (distance < reach_) front_.emplace(-distance, vertex);
  }

  void lay_vertex(Index vertex) {
    Node& node = nodes_[vertex];
    node.is_laid = true;
    node.place /= node.weight;
    node.along_u = normalized(node.along_u - dot(node.along_u, node.normal) * node.normal);
    const Vec3 along_v = cross(node.normal, node.along_u);
    for (const Index corner : stars_.at(vertex)) {
      int laid = 0;
      for (const Index other : face_at(F, corner / 3).item) {
        if (nodes_[other].patch == patch_ && nodes_[other].is_laid) {
          ++laid;
          continue;
        }
        const Vec3 edge = points_[other] - points_[vertex];
        const double length = norm(edge);
        const Flat step = length * direction({dot(edge, node.along_u), dot(edge, along_v)});
        offer(other, node.distance + length, carried(node, nodes_[other].normal), node.place + step,
              1 / (length + 1e-9 * side_));
      }
      if (laid == 3 && node.distance < distances_[corner / 3]) lay_triangle(corner / 3, node.distance);
    }
  }

  static Flat direction(Flat z) { return std::norm(z) > 0 ? z / std::sqrt(std::norm(z)) : Flat(1); }

  /// The node's u axis, turned as its normal turns into another.
  static Vec3 carried(const Node& node, Vec3 normal) {
    const double turn = dot(node.along_u, normal) / std::max(1 + dot(node.normal, normal), 1e-3);
    return node.along_u - turn * (node.normal + normal);
  }

  /// The triangle's true shape, around the origin.
  [[nodiscard]] Flats unfolded(Index t) const {
    const Vec3 first = points_[F(t, 1)] - points_[F(t, 0)];
    const Vec3 second = points_[F(t, 2)] - points_[F(t, 0)];
    const Flat b = norm(first);
    const Flat c(dot(second, normalized(first)), norm(cross(second, normalized(first))));
    const Flat mean = (b + c) / 3.0;
    return {-mean, b - mean, c - mean};
  }

  /// Where the patch would skew a triangle, the triangle keeps its shape and the pattern breaks instead.
  void lay_triangle(Index t, double distance) {
    const Flats laid{nodes_[F(t, 0)].place, nodes_[F(t, 1)].place, nodes_[F(t, 2)].place};
    const Flats shape = unfolded(t);
    // The map is z -> a z + b conj(z), and these are a and b times a common factor.
    const Flat a = (laid[1] - laid[0]) * std::conj(shape[2] - shape[0]) -
                   (laid[2] - laid[0]) * std::conj(shape[1] - shape[0]);
    const Flat b = (laid[2] - laid[0]) * (shape[1] - shape[0]) - (laid[1] - laid[0]) * (shape[2] - shape[0]);
    constexpr double most_skew = 0.15;
    if (std::norm(b) < most_skew * most_skew * std::norm(a)) return store(t, laid, distance);
    const Flat turn = direction(a * Flat(0, 1));
    const Flat centre = (laid[0] + laid[1] + laid[2]) / 3.0;
    store(t, {centre + turn * shape[0], centre + turn * shape[1], centre + turn * shape[2]}, distance);
  }

  void store(Index t, const Flats& places, double distance) {
    constexpr double golden_ratio = 0.6180339887;
    const double hue = std::fmod(golden_ratio * patch_, 1.0);
    for (int k = 0; k < 3; ++k)
      corners_[3 * t + k] = narrow({places[k].real() / side_, places[k].imag() / side_, hue});
    distances_[t] = distance;
  }

  const Points& points_;
  const Corners& F;  // NOLINT(readability-identifier-naming): as everywhere else
  const Stars& stars_;
  double side_;
  double reach_;
  Index patch_ = -1;
  std::vector<Node> nodes_;
  /// Of each triangle from the middle of its patch.
  std::vector<double> distances_;
  std::priority_queue<std::pair<double, Index>> front_;
  CornerValues corners_;
};

}  // namespace flo::detail::drawing
