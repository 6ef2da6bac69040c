#pragma once

// The stiffness of a surface as a thin shell, at the level of its vertices: a Gauss-Newton model of the
// terms' Hessian. It is a sum of squares of rows. A vertex has three for bending, (L + M) u, and one for its
// spring. A face has two for shear, which is the failure of the Cauchy-Riemann equations on it.

#include <cmath>
#include <cstdint>

#include "flo/detail/descent/views.hpp"
#include "flo/detail/solver/v_cycle.hpp"

namespace flo::detail {

struct alignas(8) BendingRow {
  float stiffness;
  /// The diagonal that is added to the Laplacian.
  float shift;
};

/// In the face's plane, with axes `along` and `across`, the shear of moves u is the complex sum of
/// g_c (along . u_c + i across . u_c). g_c is the gradient of corner c's hat function, times the root of the
/// stiffness.
struct ShearRows {
  Float4 along;
  Float4 across;
  /// g_1 and g_2. g_0 is minus their sum.
  Float4 gradients;
};

/// A symmetric matrix, by columns.
using Matrix3 = Triple<Float4>;

FLO_HD inline Float4 times(const Matrix3& a, const Float4& v) {
  return v[0] * a[0] + v[1] * a[1] + v[2] * a[2];
}

struct Shell {
  Rings rings;
  Index face_count;
  /// At the present positions.
  Rows laplacian;
  const BendingRow* bending;
  const Float4* springs;
  const ShearRows* shear;
  /// The inverse of a bound on the matrix, for each vertex. It is 0 for a held one.
  const Matrix3* smoothers;
  /// Workspace: one for each vertex, and three for each face.
  Float4* moments;
  Float4* corner_forces;

  /// Calls finish(i, row i of the matrix times u).
  template <class Team, class Finish>
  FLO_HD void multiply(Team& team, const Float4* u, Finish finish) const {
    const Shell own = *this;
    // Two faces with each vertex, so that the members' shares are even.
    team.each(greater(laplacian.count, (face_count + 1) / 2), [=](Index i) {
      if (i < own.laplacian.count) own.set_moment(i, u);
      for (Index f = 2 * i; f < lesser(2 * i + 2, own.face_count); ++f) own.set_corner_forces(f, u);
    });
    const LaplacianTerm bend(laplacian, moments);
    team.rows(
        laplacian,
        [=](Index i, Index k) {
          const Index corner = own.rings.left[k];
          return corner == none ? bend(i, k) : bend(i, k) + own.corner_forces[corner];
        },
        [=](Index i, const Float4& total) {
          const Float4 spring = own.springs[i];
          finish(i, total + own.bending[i].shift * own.moments[i] + dot(spring, u[i]) * spring);
        });
  }

 private:
  FLO_HD void set_moment(Index i, const Float4* u) const {
    const BendingRow row = bending[i];
    moments[i] =
        row.stiffness * (row_total(laplacian.offsets, i, LaplacianTerm(laplacian, u)) + row.shift * u[i]);
  }

  /// A corner's force is stored under the corner before it, which is the one that its ring names.
  FLO_HD void set_corner_forces(Index f, const Float4* u) const {
    const Face face = rings.faces[f];
    const ShearRows rows = shear[f];
    const Float4 g = rows.gradients;
    const Float4 first = u[face[1]] - u[face[0]];
    const Float4 second = u[face[2]] - u[face[0]];
    const Float4 by_real = g[0] * first + g[2] * second;
    const Float4 by_imaginary = g[1] * first + g[3] * second;
    const float real = dot(rows.along, by_real) - dot(rows.across, by_imaginary);
    const float imaginary = dot(rows.across, by_real) + dot(rows.along, by_imaginary);
    const Float4 stress = real * rows.along + imaginary * rows.across;
    const Float4 turned_stress = imaginary * rows.along - real * rows.across;
    const Float4 on_first = g[0] * stress + g[1] * turned_stress;
    const Float4 on_second = g[2] * stress + g[3] * turned_stress;
    corner_forces[3 * f] = on_first;
    corner_forces[3 * f + 1] = on_second;
    corner_forces[3 * f + 2] = -1 * (on_first + on_second);
  }
};

/// The arrays behind a Shell.
struct ShellStorage {
  Array<float> weights;
  Array<BendingRow> bending;
  Array<Float4> springs;
  Array<ShearRows> shear;
  Array<Matrix3> smoothers;

  template <class Backend>
  ShellStorage(Backend& backend, const Surface& surface)
      : weights(backend, surface.weights.size()),
        bending(backend, surface.vertex_count),
        springs(backend, surface.vertex_count),
        shear(backend, surface.face_count),
        smoothers(backend, surface.vertex_count) {}

  /// Without workspace.
  [[nodiscard]] Shell shell(const Surface& surface) const {
    Rows laplacian = surface.laplacian();
    laplacian.values = weights.data();
    return {surface.rings(), surface.face_count, laplacian, bending.data(), springs.data(),
            shear.data(),    smoothers.data(),   nullptr,   nullptr};
  }
};

FLO_HD inline ShearRows shear_rows(const FaceView& face, double stiffness) {
  const Vec3 along = normalized(face.edges[2]);
  const Vec3 across = cross(normalized(face.normal), along);
  const double scale = std::sqrt(stiffness) / (2 * face.area);
  const auto lane = [&](int corner, Vec3 axis) {
    return static_cast<float>(scale * dot(face.edges[corner], axis));
  };
  return {narrowed(along), narrowed(across),
          Float4::of(-lane(1, across), lane(1, along), -lane(2, across), lane(2, along))};
}

/// Sets the shear rows, and the cotangents of each face.
template <class Backend, class Terms>
void stiffen_faces(Backend& backend, const Views views, const Terms terms, const Array<ShearRows>& rows,
                   Triple<float>* cotangents) {
  ShearRows* shear = rows.data();
  backend.for_each(static_cast<Index>(rows.size()), [=] FLO_KERNEL(Index f) {
    const FaceView face = views.face(f);
    FaceDerivatives d{};
    terms.on_face(face, d);
    shear[f] = shear_rows(face, d.shear_stiffness);
    const Triple<double> halves = half_cotangents(face.edges, face.area, thinnest_triangle);
    for (int c = 0; c < 3; ++c) cotangents[f][c] = static_cast<float>(halves[c]);
  });
}

/// Sets the Laplacian's weights, the bending rows and the springs.
template <class Backend, class Terms>
void stiffen_stars(Backend& backend, const Views views, const Terms terms, const Triple<float>* cotangents,
                   const ShellStorage& storage) {
  // Keeps the matrix regular where no term resists bending, as on the border.
  const double least_stiffness = 0.01 / (8 * pi);
  float* weights = storage.weights.data();
  BendingRow* bending = storage.bending.data();
  Float4* springs = storage.springs.data();
  backend.for_each(static_cast<Index>(storage.bending.size()), [=] FLO_KERNEL(Index i) {
    const Rings& rings = views.rings;
    const auto share = [&](Index corner) { return corner == none ? 0 : cotangents[corner / 3][corner % 3]; };
    for (Index k = rings.offsets[i]; k < rings.offsets[i + 1]; ++k) {
      weights[k] = share(rings.left[k]) + share(rings.right[k]);
    }
    const StarView star = views.star(i);
    StarDerivatives d{};
    terms.on_star(star, d);
    const double stiffness = d.bending_stiffness + least_stiffness / star.mass;
    bending[i] = {static_cast<float>(lesser(stiffness, 1e20)), static_cast<float>(star.mass)};
    springs[i] = narrowed(d.spring);
  });
}

/// Each row's square is at most the sum of its entries' squares, each weighted by the row's absolute sum over
/// its own size. That bounds the matrix by its diagonal blocks, so smoothing converges on any mesh.
template <class Backend>
void set_smoothers(Backend& backend, const Shell shell, const std::uint8_t* held, Matrix3* smoothers) {
  const Rows a = shell.laplacian;
  const Array<float> row_bounds(backend, a.count);
  float* bound = row_bounds.data();
  backend.for_each(a.count, [=] FLO_KERNEL(Index i) {
    bound[i] = shell.bending[i].stiffness * (absolute_row_sum(a, i) + shell.bending[i].shift);
  });
  backend.for_each(a.count, [=] FLO_KERNEL(Index i) {
    Triple<Vec3> block{};
    const auto add = [&](double factor, Vec3 v) {
      block = {{block[0] + (factor * v.x) * v, block[1] + (factor * v.y) * v, block[2] + (factor * v.z) * v}};
    };
    double diagonal = shell.bending[i].shift;
    double bending = 0;
    for (Index k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
      diagonal += a.values[k];
      bending += std::fabs(a.values[k]) * bound[a.columns[k]];
      const Index corner = shell.rings.left[k];
      if (corner == none) continue;
      const ShearRows rows = shell.shear[corner / 3];
      const Quaternion g = widened(rows.gradients);
      const Triple<double> sizes{
          {norm({g.v.x + g.v.z, g.v.y + g.w, 0}), norm({g.v.x, g.v.y, 0}), norm({g.v.z, g.w, 0})}};
      const double factor = sizes[next(corner % 3)] * (sizes[0] + sizes[1] + sizes[2]);
      add(factor, widened(rows.along).v);
      add(factor, widened(rows.across).v);
    }
    add(1, widened(shell.springs[i]).v);
    // No softer in one direction than floats can tell.
    bending += std::fabs(diagonal) * bound[i] + 1e-5 * (block[0].x + block[1].y + block[2].z);
    block = {
        {block[0] + Vec3{bending, 0, 0}, block[1] + Vec3{0, bending, 0}, block[2] + Vec3{0, 0, bending}}};
    const double determinant = dot(block[0], cross(block[1], block[2]));
    const double scale = (held != nullptr && held[i] != 0) || !(determinant > 0) ? 0 : 1 / determinant;
    for (int c = 0; c < 3; ++c) smoothers[i][c] = narrowed(scale * cross(block[next(c)], block[previous(c)]));
  });
}

}  // namespace flo::detail
