#pragma once

// Noise that is larger than a triangle can leave it folded over or squeezed flat on a surface that is
// otherwise right. Its vertices then go towards the middle of their neighbours, and take their anchors along.

#include <cstdint>

#include "flo/detail/denoise/noise.hpp"
#include "flo/detail/surface/shape.hpp"

namespace flo::detail::denoising {

template <class Backend>
void measure_normals(Backend& backend, const Surface& surface, const Vec3* x, Float4* normals) {
  const Rings rings = surface.rings();
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    Vec3 normal{0, 0, 0};
    for_faces_at(rings, i, [&](Index j, Index apex) { normal += cross(x[j] - x[i], x[apex] - x[i]); });
    normals[i] = narrowed(normalized(normal));
  });
}

FLO_HD inline Vec3 along_surface(Vec3 move, const Float4& normal) {
  const Vec3 unit = widened(normal).v;
  return move - dot(unit, move) * unit;
}

/// Sets the anchors to the input. Where the noise outgrows the edges it has shuffled the vertices, and their
/// places are taken from the blurred shape x: first along the surface, and for still finer edges across it
/// too.
template <class Backend>
void set_anchors(Backend& backend, const Surface& surface, const Vec3* input, const Vec3* x,
                 const Float4* normals, Noise noise, Vec3* anchors) {
  const Rings rings = surface.rings();
  const std::uint8_t* border = surface.border.data();
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    const double squared = Umbrella(rings, x, i).squared_length / (noise.at(i) * noise.at(i));
    const auto share = [&](double reach) { return reach * reach / (reach * reach + squared * squared); };
    const Vec3 blur = border[i] == 0 ? x[i] - input[i] : Vec3{0, 0, 0};
    const Vec3 slide = along_surface(blur, normals[i]);
    anchors[i] = input[i] + share(3) * slide + share(1) * (blur - slide);
  });
}

/// The area over the sum of the squared lengths.
FLO_HD inline double thickness_of(const Edges& edges) {
  const Triple<double> squared = squared_lengths(edges);
  const double total = squared[0] + squared[1] + squared[2];
  return total > 0 ? norm(area_vector(edges)) / total : 0;
}

struct Tangles {
  Index folded;
  Index squeezed;

  FLO_HD friend Tangles operator+(const Tangles& a, const Tangles& b) {
    return {a.folded + b.folded, a.squeezed + b.squeezed};
  }
};

/// What `untangle` works on.
struct Tangled {
  const Surface& surface;
  const std::uint8_t* held;
  Noise noise;
  Vec3* x;
  Vec3* anchors;
  /// Those of x, before and after.
  Float4* normals;
};

/// Sets 1 for each vertex of a tangled face.
template <class Backend>
Tangles mark_tangles(Backend& backend, const Tangled& mesh, Index* marks) {
  const Face* faces = mesh.surface.connectivity.faces.data();
  const Vec3* input = mesh.surface.rest.data();
  const Vec3* x = mesh.x;
  const Float4* normals = mesh.normals;
  return sum<Tangles>(backend, mesh.surface.face_count, [=] FLO_KERNEL(Index f) {
    // A face is folded once it looks this far against the sum of its three vertices' normals.
    constexpr double folded = -1.2;
    // It is squeezed if it is this thin, and has lost most of the thickness that it had.
    constexpr double thin = 0.04;
    const Face face = faces[f];
    const Edges edges = edges_of(x, face);
    const Vec3 own = area_vector(edges);
    const Vec3 around = widened(normals[face[0]] + normals[face[1]] + normals[face[2]]).v;
    const bool is_folded = dot(own, around) < folded * norm(own);
    const double thickness = thickness_of(edges);
    const bool is_squeezed = thickness < thin && thickness < 0.25 * thickness_of(edges_of(input, face));
    for (int c = 0; c < 3 && (is_folded || is_squeezed); ++c) atomic_store(marks + face[c], 1);
    return Tangles{is_folded ? 1 : 0, is_squeezed ? 1 : 0};
  });
}

/// One pass, in which no vertex moves farther than the noise. Returns the tangles that it found.
template <class Backend>
Tangles untangle(Backend& backend, const Tangled& mesh) {
  const Surface& surface = mesh.surface;
  const Array<Index> tangled = zeros<Index>(backend, surface.vertex_count);
  const Tangles found = mark_tangles(backend, mesh, tangled.data());
  if (found.folded + found.squeezed == 0) return found;
  const Array<Vec3> all_moves(backend, surface.vertex_count);
  Vec3* moves = all_moves.data();
  Index* marks = tangled.data();
  const Rings rings = surface.rings();
  const std::uint8_t* border = surface.border.data();
  const std::uint8_t* held = mesh.held;
  const Noise noise = mesh.noise;
  Vec3* x = mesh.x;
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    if (border[i] != 0 || is_held(held, i)) marks[i] = 0;
    if (marks[i] == 0) return;
    const Vec3 move = 0.5 * Umbrella(rings, x, i).offset;
    moves[i] = (noise.at(i) / greater(noise.at(i), norm(move))) * move;
  });
  Vec3* anchors = mesh.anchors;
  const Float4* normals = mesh.normals;
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    if (marks[i] == 0) return;
    x[i] += moves[i];
    anchors[i] += along_surface(moves[i], normals[i]);
  });
  measure_normals(backend, surface, x, mesh.normals);
  return found;
}

}  // namespace flo::detail::denoising
