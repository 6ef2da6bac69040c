#pragma once

// How each hinge of the present shape is bent, and how the curvature around it says that it should be.

#include <cmath>

#include "flo/detail/denoise/hinges.hpp"

namespace flo::detail::denoising {

struct Bend {
  float actual;
  float expected;
  /// From 1 on a smooth surface to 0 at a crease. Nothing is averaged across a crease.
  float smoothness;
  float edge_length;
};

/// The integral of the curvature tensor over some faces, as a symmetric matrix (Cohen-Steiner and Morvan,
/// "Restricted Delaunay Triangulations and Normal Cycle", 2003).
struct Curvature {
  Float4 squares;   ///< xx, yy, zz, and the area.
  Float4 products;  ///< yz, zx and xy.

  [[nodiscard]] FLO_HD float area() const { return squares[3]; }
  FLO_HD friend Curvature operator+(const Curvature& a, const Curvature& b) {
    return {a.squares + b.squares, a.products + b.products};
  }
  FLO_HD friend Curvature operator*(float s, const Curvature& a) { return {s * a.squares, s * a.products}; }
  /// The sum of the products of two matrices' entries. At most one may have an area.
  FLO_HD friend float inner(const Curvature& a, const Curvature& b) {
    return dot(a.squares, b.squares) + 2 * dot(a.products, b.products);
  }

  /// weight v v^T.
  FLO_HD static Curvature along(Vec3 v, double weight) {
    const Vec3 w = weight * v;
    return {narrowed(Vec3{w.x * v.x, w.y * v.y, w.z * v.z}), narrowed(Vec3{w.y * v.z, w.z * v.x, w.x * v.y})};
  }
};

/// A face's value, averaged with those beyond its smooth hinges.
template <class T>
FLO_HD T blurred_at(const HingeMesh& mesh, const Bend* bends, const T* values, Index face) {
  T total{values[face]};
  mesh.for_sides_of(face, [&](int, Index h, Index beyond) {
    const float share = 0.25F * bends[h].smoothness;
    total = total + share * values[beyond] + -share * values[face];
  });
  return total;
}

struct Bends {
  Array<HingeFrame> frames;
  Array<Bend> bends;

  template <class Backend>
  Bends(Backend& backend, Index count) : frames(backend, count), bends(zeros<Bend>(backend, count)) {}
};

/// The standard deviation of the noise at each vertex.
struct Noise {
  double usual;
  /// Each vertex has this many times the usual. It is null where all have that.
  const float* ratios = nullptr;

  [[nodiscard]] FLO_HD double at(Index i) const { return ratios != nullptr ? usual * ratios[i] : usual; }
  [[nodiscard]] FLO_HD double at(const Hinge& hinge) const { return (at(hinge.tail) + at(hinge.head)) / 2; }
};

/// What a hinge's smoothness goes by.
enum class Creases { by_angle, by_last_excess };

template <class Backend>
void measure_hinges(Backend& backend, const HingeMesh mesh, const Vec3* x, Creases creases,
                    const Bends& result) {
  HingeFrame* frames = result.frames.data();
  Bend* bends = result.bends.data();
  backend.for_each_costly(mesh.count, [=] FLO_KERNEL(Index h) {
    constexpr float half_smooth_angle = 0.58F;
    const Spokes spokes(x, mesh.hinges[h]);
    const HingeFrame frame = frame_of(spokes);
    const auto actual = static_cast<float>(frame.bend_of(spokes));
    const float angle = creases == Creases::by_angle
                            ? actual * frame.angle_per_bend()
                            : (bends[h].actual - bends[h].expected) * frames[h].angle_per_bend();
    const float sharpness = (angle / half_smooth_angle) * (angle / half_smooth_angle);
    frames[h] = frame;
    bends[h] = {actual, 0, 1 / (1 + sharpness * sharpness), static_cast<float>(norm(spokes.head))};
  });
}

template <class Backend>
Array<Curvature> curvature_of_faces(Backend& backend, const Surface& surface, const HingeMesh mesh,
                                    const Vec3* x, const Bends& measured) {
  const Array<Curvature> own_values(backend, surface.face_count);
  Array<Curvature> blurred_values(backend, surface.face_count);
  Curvature* own = own_values.data();
  Curvature* blurred = blurred_values.data();
  const Face* faces = surface.connectivity.faces.data();
  const HingeFrame* frames = measured.frames.data();
  const Bend* bends = measured.bends.data();
  backend.for_each_costly(surface.face_count, [=] FLO_KERNEL(Index f) {
    const Edges edges = edges_of(x, faces[f]);
    Curvature total{narrowed(Vec3{0, 0, 0}, norm(area_vector(edges))), Float4::zero()};
    mesh.for_sides_of(f, [&](int c, Index h, Index) {
      const double angle = bends[h].smoothness * bends[h].actual * frames[h].angle_per_bend();
      if (angle != 0)
        total = total +
                Curvature::along(cross(widened(frames[h].normal).v, edges[c]), angle / (2 * norm(edges[c])));
    });
    own[f] = total;
  });
  backend.for_each(surface.face_count,
                   [=] FLO_KERNEL(Index f) { blurred[f] = blurred_at(mesh, bends, own, f); });
  return blurred_values;
}

/// Sets the frames and the bends for positions x. A hinge is expected to bend as it would on the quadric with
/// the curvature around it. Curvature that is faint beside the noise is taken for none, which levels flat
/// faces.
template <class Backend>
void measure_bends(Backend& backend, const Surface& surface, const HingeMesh mesh, const Vec3* x, Noise noise,
                   Creases creases, const Bends& result) {
  measure_hinges(backend, mesh, x, creases, result);
  const Array<Curvature> of_faces = curvature_of_faces(backend, surface, mesh, x, result);
  const Curvature* curvature = of_faces.data();
  const HingeFrame* frames = result.frames.data();
  Bend* bends = result.bends.data();
  backend.for_each_costly(mesh.count, [=] FLO_KERNEL(Index h) {
    // Under 1, so that the rounds settle.
    constexpr float trust = 0.9F;
    Curvature around = curvature[mesh.faces[h].left] + curvature[mesh.faces[h].right];
    const float area = around.area();
    around.squares = around.squares - Float4::of(0, 0, 0, area);
    const float squared = inner(around, around);
    if (!(squared > 0 && area > 0)) return;
    const Spokes spokes(x, mesh.hinges[h]);
    const Float4 stencil = frames[h].stencil;
    const Curvature heights = Curvature::along(spokes.head, stencil[1] / 2) +
                              Curvature::along(spokes.left, stencil[2] / 2) +
                              Curvature::along(spokes.right, stencil[3] / 2);
    const auto faint = static_cast<float>(0.28 * noise.at(mesh.hinges[h]));
    bends[h].expected = trust * inner((1 / area) * around, heights) * (squared / (squared + faint * faint));
  });
}

}  // namespace flo::detail::denoising
