// From the terms' stiffness to the rows of a Shell.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "flo/detail/descent/shell.hpp"

namespace flo::detail {

/// The smoothers bound the matrix, so any damping under 2 converges.
inline constexpr float shell_damping = 1.9F;

/// These shares keep the matrix regular where no term resists: of the usual bending, as on the border; of a
/// face's tension, against shear; and without any bending, of the overall stiffness, against a shift. Larger
/// ones would slow those motions down.
inline constexpr double least_bending = 0.01;
inline constexpr double least_shear = 0.03;
inline constexpr double least_spring = 0.01;

/// The arrays behind a Shell.
struct ShellStorage {
  Array<float> weights;
  Array<BendingRow> bending;
  Array<ShearRows> shear;
  Array<Matrix3> smoothers;
  Array<Matrix3> springs;
  Array<Float4> tilts;
  Array<float> grips;
  std::vector<Index> paired;
  Array<Index> pair_vertices;
  Array<Matrix3> pair_rows;
  Buckets pair_ends;

  template <class Backend>
  ShellStorage(Backend& backend, const Surface& surface)
      : weights(backend, surface.weights.size()),
        bending(backend, surface.vertex_count),
        shear(backend, surface.face_count),
        smoothers(backend, surface.vertex_count) {}

  [[nodiscard]] PairRows pairs() const {
    return {static_cast<Index>(pair_rows.size()), pair_vertices.data(), pair_rows.data(),
            pair_ends.offsets.data(), pair_ends.items.data()};
  }

  /// Without workspace.
  [[nodiscard]] Shell shell(const Surface& surface) const {
    Rows laplacian = surface.laplacian();
    laplacian.values = weights.data();
    return {surface.rings(),  surface.face_count, laplacian,    bending.data(),
            shear.data(),     springs.data(),     tilts.data(), pairs(),
            smoothers.data(), grips.data(),       nullptr,      nullptr,
            nullptr};
  }
};

FLO_HD inline ShearRows shear_rows(const FaceView<double>& face, double stiffness) {
  const Vec3 along = normalized(face.edges[2]);
  const Vec3 across = cross(normalized(face.normal), along);
  const double scale = std::sqrt(stiffness) / (2 * face.area);
  const auto lane = [&](int corner, Vec3 axis) {
    return static_cast<float>(scale * dot(face.edges[corner], axis));
  };
  return {narrowed(along), narrowed(across),
          Float4::of(-lane(1, across), lane(1, along), -lane(2, across), lane(2, along))};
}

/// Sets the rows of the faces and the vertices.
template <class Backend>
void set_rows(Backend& backend, const Views views, const Stiffness& stiffness, const Moduli moduli,
              ShellStorage& storage) {
  const auto fit = [&](auto& array, std::size_t size) {
    if (array.size() != size) array = {backend, size};
    return array.data();
  };
  const Array<Triple<float>> all_cotangents(backend, storage.shear.size());
  Triple<float>* cotangents = all_cotangents.data();
  const FaceStiffness* of_faces = stiffness.faces.data();
  ShearRows* shear = storage.shear.data();
  Float4* tilts = fit(storage.tilts, moduli.tension > 0 ? storage.shear.size() : 0);
  backend.for_each(static_cast<Index>(storage.shear.size()), [=] FLO_KERNEL(Index f) {
    const FaceView<double> face = views.face(f);
    const double tilt = positive_part(of_faces[f].tilt);
    const double against_shear = greater<double>(of_faces[f].shear, least_shear * tilt);
    shear[f] = shear_rows(face, against_shear);
    if (tilts != nullptr) tilts[f] = narrowed((tilt > 0 ? sqrt(tilt / against_shear) : 0) * face.normal);
    const Triple<double> halves = half_cotangents(face.edges, face.area, thinnest_triangle);
    for (int c = 0; c < 3; ++c) cotangents[f][c] = static_cast<float>(halves[c]);
  });

  const double* of_vertices = stiffness.bending.data();
  const Symmetric3* blocks = stiffness.springs.data();
  const double spring_per_mass =
      moduli.bending > 0 ? 0 : least_spring * moduli.overall / (4 * pi * moduli.growth * moduli.growth);
  float* weights = storage.weights.data();
  BendingRow* bending = storage.bending.data();
  Matrix3* springs =
      fit(storage.springs, blocks != nullptr || spring_per_mass > 0 ? storage.bending.size() : 0);
  backend.for_each(static_cast<Index>(storage.bending.size()), [=] FLO_KERNEL(Index i) {
    const Rings& rings = views.rings;
    const auto share = [&](Index corner) { return corner == none ? 0 : cotangents[corner / 3][corner % 3]; };
    double mass = 0;
    for (Index k = rings.offsets[i]; k < rings.offsets[i + 1]; ++k) {
      weights[k] = share(rings.left[k]) + share(rings.right[k]);
      if (rings.left[k] != none) mass += views.facets[rings.left[k] / 3].area / 3;
    }
    const double own = of_vertices[i] + least_bending * moduli.bending / (8 * pi * mass);
    bending[i] = {static_cast<float>(lesser(own, 1e20 * moduli.bending)),
                  static_cast<float>(mass / moduli.growth)};
    if (springs != nullptr)
      springs[i] = rows_of(blocks != nullptr ? blocks[i] : Symmetric3{}, spring_per_mass * mass);
  });
}

/// Returns whether the pairs join other vertices than before.
template <class Backend>
bool set_pair_rows(Backend& backend, const std::vector<PairStiffness>& pairs, ShellStorage& storage) {
  std::vector<Index> paired;
  for (const PairStiffness& pair : pairs) paired.insert(paired.end(), {pair.first, pair.second});
  const bool has_changed = paired != storage.paired;
  if (has_changed) {
    storage.pair_vertices = uploaded(backend, paired);
    storage.pair_rows = Array<Matrix3>(backend, pairs.size());
    const Index* vertices = storage.pair_vertices.data();
    storage.pair_ends =
        group_by(backend, static_cast<Index>(paired.size()), static_cast<Index>(storage.bending.size()),
                 [=] FLO_KERNEL(Index end) { return vertices[end]; });
    storage.paired = std::move(paired);
  }
  const Array<PairStiffness> all_given = uploaded(backend, pairs);
  const PairStiffness* given = all_given.data();
  Matrix3* rows = storage.pair_rows.data();
  backend.for_each(static_cast<Index>(pairs.size()),
                   [=] FLO_KERNEL(Index p) { rows[p] = rows_of(given[p].block); });
  return has_changed;
}

/// Each row's square is at most the sum of its entries' squares, each weighted by the row's absolute sum over
/// its own size. That bounds the matrix by its diagonal blocks, so smoothing converges on any mesh.
template <class Backend>
void set_smoothers(Backend& backend, const Shell shell, const std::uint8_t* held, Matrix3* smoothers,
                   float* grips) {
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
      if (shell.tilts != nullptr) add(factor, widened(shell.tilts[corner / 3]).v);
    }
    bending += std::fabs(diagonal) * bound[i];
    if (grips != nullptr) grips[i] = static_cast<float>(bending + (block[0].x + block[1].y + block[2].z) / 3);
    for (int k = 0; k < 3; ++k) {
      // A vertex's own springs need no bound, so they undo the damping.
      if (shell.springs != nullptr) add(shell_damping, widened(shell.springs[i][k]).v);
      shell.pairs.for_ends_at(
          i, [&](Index end) { add(2 * shell_damping, widened(shell.pairs.rows[end / 2][k]).v); });
    }
    // No softer in one direction than floats can tell.
    bending += 1e-5 * (block[0].x + block[1].y + block[2].z);
    block = {
        {block[0] + Vec3{bending, 0, 0}, block[1] + Vec3{0, bending, 0}, block[2] + Vec3{0, 0, bending}}};
    const double determinant = dot(block[0], cross(block[1], block[2]));
    const double scale = (held != nullptr && held[i] != 0) || !(determinant > 0) ? 0 : 1 / determinant;
    for (int c = 0; c < 3; ++c) smoothers[i][c] = narrowed(scale * cross(block[next(c)], block[previous(c)]));
  });
}

}  // namespace flo::detail
