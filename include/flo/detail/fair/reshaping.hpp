#pragma once

// A move that is small for the surface can be many times the width of a sliver or of a sharp ridge, and leave
// a few faces badly distorted or folded over. Equally small moves give them back their shapes.

#include <cmath>
#include <cstdint>

#include "flo/detail/surface/shape.hpp"

namespace flo::detail {

/// Whether a face looks clearly against `around`, the sum of its three vertices' unit normals.
FLO_HD inline bool is_folded(Vec3 area_normal, double area, Vec3 around) {
  return dot(area_normal, around) < -2 * area;
}

/// The least moves of a triangle's corners that make it similar to its input, and perpendicular to `normal`.
/// Only corners with a mobility of 1 move. The longest side of the input stays the base, so that the apex's
/// target depends gently on the other two corners.
FLO_HD inline Triple<Vec3> reshaping_moves(const Edges& rest, const Edges& now, Vec3 normal,
                                           Triple<double> mobility) {
  const Triple<double> squared = squared_lengths(rest);
  const int apex = squared[0] >= greater(squared[1], squared[2]) ? 0 : squared[1] >= squared[2] ? 1 : 2;
  const double along = -dot(rest[previous(apex)], rest[apex]) / squared[apex];
  const double height = 2 * norm(area_vector(rest)) / squared[apex];
  const Vec3 base = now[apex];
  const Vec3 miss =
      along * base + (height * norm(base)) * normalized(cross(normal, base)) + now[previous(apex)];
  Triple<double> share{};
  share[apex] = 1;
  share[next(apex)] = along - 1;
  share[previous(apex)] = -along;
  double total = 0;
  for (int c = 0; c < 3; ++c) total += mobility[c] * share[c] * share[c];
  const Vec3 move = (total > 0 ? 1 / total : 0) * miss;
  return {
      {(mobility[0] * share[0]) * move, (mobility[1] * share[1]) * move, (mobility[2] * share[2]) * move}};
}

/// Local projections of the faces onto their input shapes, averaged at each vertex.
struct Reshaper {
  Rings rings;
  const RestFace* rest_faces;
  const Vec3* rest;
  const Vec3* x;
  const Vec3* normals;
  const double* mass;
  const std::uint8_t* held;

  [[nodiscard]] FLO_HD bool is_spoilt(Index f) const {
    return rest_faces[f].area > 0 && state_of(f).is_spoilt;
  }

  /// Zero unless vertex i has a spoilt face. Then all its faces count, the narrow and distorted most.
  [[nodiscard]] FLO_HD Vec3 move_of(Index i) const {
    const Index begin = rings.offsets[i];
    const Index end = rings.offsets[i + 1];
    bool is_needed = false;
    for (Index k = begin; k < end; ++k) is_needed = is_needed || (counts(k) && is_spoilt(rings.left[k] / 3));
    if (!is_needed) return {0, 0, 0};
    Vec3 total{0, 0, 0};
    double weights = 0;
    for (Index k = begin; k < end; ++k) {
      if (!counts(k)) continue;
      const Index f = rings.left[k] / 3;
      const Face face = rings.faces[f];
      const FaceState state = state_of(f);
      const Triple<Vec3> moves = reshaping_moves(edges_of(rest, face), edges_of(x, face), state.normal,
                                                 {{mobility(face[0]), mobility(face[1]), mobility(face[2])}});
      const double weight = lesser(state.distortion, 100.0) / rest_faces[f].area;
      const Vec3 move = moves[next(rings.left[k] % 3)];
      // Only a sliver may pull across the surface; a wider face would raise a bump.
      const double across = is_sliver(edges_of(rest, face), rest_faces[f].area) ? 0 : dot(move, normals[i]);
      total += weight * (move - across * normals[i]);
      weights += weight;
    }
    return (1 / weights) * total;
  }

 private:
  struct FaceState {
    bool is_spoilt;
    double distortion;
    /// Where the face should look.
    Vec3 normal;
  };

  [[nodiscard]] FLO_HD double mobility(Index i) const { return held != nullptr && held[i] != 0 ? 0 : 1; }

  /// Whether this entry of the rings has a face with a shape to go back to.
  [[nodiscard]] FLO_HD bool counts(Index k) const {
    return rings.left[k] != none && rest_faces[rings.left[k] / 3].area > 0;
  }

  [[nodiscard]] FLO_HD FaceState state_of(Index f) const {
    constexpr double tolerated_distortion = 3;
    constexpr double distortion_of_fold = 10;
    const Face face = rings.faces[f];
    const Edges edges = edges_of(x, face);
    const Vec3 own = area_vector(edges);
    const double area = norm(own);
    const Vec3 around = normals[face[0]] + normals[face[1]] + normals[face[2]];
    // The stored weights are those of a widened sliver.
    const double ratio = distortion(half_cotangents(edges_of(rest, face), rest_faces[f].area), edges, area);
    if (is_folded(own, area, around)) return {true, greater(ratio, distortion_of_fold), around};
    return {ratio > tolerated_distortion, ratio, ratio > tolerated_distortion ? around : own};
  }
};

/// Sets x to the positions of a measured shape, with its spoilt faces reshaped. Returns whether any vertex
/// moved. `moves` is scratch space.
template <class Backend>
bool reshape_faces(Backend& backend, const Surface& surface, const Shape& shape, const std::uint8_t* held,
                   Vec3* moves, Vec3* x) {
  constexpr int most_rounds = 16;
  const Rings rings = surface.rings();
  const Reshaper reshaper{rings, surface.rest_faces.data(), surface.rest.data(),
                          x,     shape.normals.data(),      shape.mass.data(),
                          held};
  backend.copy(x, shape.positions.data(), shape.positions.size() * sizeof(Vec3));
  const Array<Index> marks = zeros<Index>(backend, surface.vertex_count);
  Index* is_near_move = marks.data();
  backend.for_each(surface.face_count, [=] FLO_KERNEL(Index f) {
    if (!reshaper.is_spoilt(f)) return;
    for (int c = 0; c < 3; ++c) atomic_store(is_near_move + rings.faces[f][c], 1);
  });
  for (int round = 0; round < most_rounds; ++round) {
    const auto moving = sum<Index>(backend, surface.vertex_count, [=] FLO_KERNEL(Index i) {
      moves[i] = is_near_move[i] != 0 ? reshaper.move_of(i) : Vec3{0, 0, 0};
      return dot(moves[i], moves[i]) > 0 ? 1 : 0;
    });
    if (moving == 0) return round > 0;
    backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
      double nearby = dot(moves[i], moves[i]);
      for (Index k = rings.offsets[i], end = rings.offsets[i + 1]; k < end; ++k) {
        nearby += dot(moves[rings.columns[k]], moves[rings.columns[k]]);
      }
      is_near_move[i] = nearby > 0 ? 1 : 0;
      x[i] += moves[i];
    });
  }
  return true;
}

}  // namespace flo::detail
