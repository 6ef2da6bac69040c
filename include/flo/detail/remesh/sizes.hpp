// The lengths that edges should have.
#pragma once

#include <cfloat>
#include <cmath>

#include "flo/detail/core/reductions.hpp"
#include "flo/detail/remesh/creases.hpp"
#include "flo/detail/remesh/ground.hpp"

namespace flo::detail::remeshing {

/// The integral of the shape operator, turned by a right angle (Cohen-Steiner and Morvan 2003), and the area.
struct BendTensor {
  float xx, yy, zz, xy, yz, zx;
  float area;

  FLO_HD void add(const BendTensor& b) {
    xx += b.xx, yy += b.yy, zz += b.zz, xy += b.xy, yz += b.yz, zx += b.zx, area += b.area;
  }

  /// Of the two principal curvatures, the larger in size.
  [[nodiscard]] FLO_HD double curvature() const {
    const double trace = xx + yy + zz;
    const auto square = [](double value) { return value * value; };
    const double squares = square(xx) + square(yy) + square(zz) + 2 * (square(xy) + square(yz) + square(zx));
    return 0.5 * (std::fabs(trace) + std::sqrt(greater(0.0, 2 * squares - trace * trace))) /
           greater(area, FLT_MIN);
  }
};

/// What sets the size, in the working frame. Each bound that is 0 is left out.
struct SizeRule {
  double least;
  double most;
  /// How far a face may lie from the surface (Dunyach, Vanderhaeghe, Barthe and Botsch 2013).
  double sagitta = 0;
  /// How far the normal may turn along an edge.
  double angle = 0;

  [[nodiscard]] bool is_uniform() const { return sagitta == 0 && angle == 0; }

  [[nodiscard]] FLO_HD double at(double curvature) const {
    double size = most;
    if (sagitta > 0) size = lesser(size, std::sqrt(4 * sagitta / curvature));
    if (angle > 0) size = lesser(size, angle / curvature);
    return greater(size, least);
  }
};

/// The graded size on each face of the input. Nothing is carried across a line, since that is kept anyway.
template <class Backend>
Array<float> sizes_by_curvature(Backend& backend, const HalfedgeArrays& arrays, const float* bends,
                                const SizeRule rule) {
  constexpr int smoothings = 4;
  constexpr int most_gradings = 60;
  const Halfedges mesh = arrays.halfedges();
  const Index count = arrays.face_count;
  Array<BendTensor> tensors(backend, count);
  Array<BendTensor> spare_tensors(backend, count);
  const Array<float> all_rises(backend, 3 * count);
  BendTensor* first = tensors.data();
  float* rises = all_rises.data();
  backend.for_each(count, [=] FLO_KERNEL(Index f) {
    first[f] = {0, 0, 0, 0, 0, 0, static_cast<float>(norm(mesh.area(f)))};
    for (Index h = 3 * f; h < 3 * f + 3; ++h) {
      const Index twin = mesh.twins[h];
      rises[h] =
          twin == none
              ? 0
              : static_cast<float>(size_slope / 3 * norm(mesh.x[mesh.apex(h)] - mesh.x[mesh.apex(twin)]));
      if (mesh.lines[h] != none) continue;
      const Vector3<float> e = in_floats(mesh.way(h));
      const float scale = 0.5F * bends[h] / greater(norm(e), 1e-18F);
      first[f].add({scale * e.x * e.x, scale * e.y * e.y, scale * e.z * e.z, scale * e.x * e.y,
                    scale * e.y * e.z, scale * e.z * e.x, 0});
    }
  });
  for (int pass = 0; pass < smoothings; ++pass, tensors.swap(spare_tensors)) {
    const BendTensor* before = tensors.data();
    BendTensor* after = spare_tensors.data();
    backend.for_each(count, [=] FLO_KERNEL(Index f) {
      BendTensor total = before[f];
      for (Index h = 3 * f; h < 3 * f + 3; ++h)
        total.add(before[mesh.lines[h] == none ? mesh.twins[h] / 3 : f]);
      after[f] = total;
    });
  }
  Array<float> sizes(backend, count);
  Array<float> spare(backend, count);
  const BendTensor* smoothed = tensors.data();
  float* wished = sizes.data();
  backend.for_each(
      count, [=] FLO_KERNEL(Index f) { wished[f] = static_cast<float>(rule.at(smoothed[f].curvature())); });
  for (Index pass = 0, changed = 1; pass < most_gradings && changed > 0; ++pass, sizes.swap(spare)) {
    const float* before = sizes.data();
    float* after = spare.data();
    changed = sum<Index>(backend, count, [=] FLO_KERNEL(Index f) {
      float size = before[f];
      for (Index h = 3 * f; h < 3 * f + 3; ++h) {
        if (mesh.twins[h] != none) size = lesser(size, before[mesh.twins[h] / 3] + rises[h]);
      }
      after[f] = size;
      return size < 0.99F * before[f] ? 1 : 0;
    });
  }
  return sizes;
}

/// Gives each vertex its size, from the rule and from its neighbours.
struct Sizer {
  /// Short edges that cannot go bring the size down, but only to this share of the rule's.
  static constexpr float finest_share = 0.15F;

  Editable mesh;
  /// For each face of the input, or null for `length` everywhere.
  const float* field;
  float length;
  /// Whether anything bounds the sizes.
  bool is_graded;

  struct Sizes {
    float size;
    float ceiling;
    float floor;
  };

  [[nodiscard]] FLO_HD Sizes of(Index i) const {
    const Node& node = mesh.nodes[i];
    const float wish = field == nullptr ? length : field[node.home];
    Sizes own{wish, node.ceiling, node.floor};
    if (is_graded && node.size > 0) {
      mesh.neighbours(i, [&](Index j) {
        const Node& other = mesh.nodes[j];
        if (other.size >= wish && other.floor <= own.floor && node.freedom == Freedom::free) return;
        const auto distance = static_cast<float>(norm(mesh.x[j] - mesh.x[i]));
        if (other.size < wish) own.ceiling = lesser(own.ceiling, other.size + size_slope * distance);
        own.floor = greater(own.floor, other.floor - size_slope * distance);
      });
    }
    if (node.freedom != Freedom::free) heed_lines(i, wish, own);
    // Away from the frozen edge itself, keeping the shape counts for more.
    own.size = node.freedom == Freedom::fixed ? greater(own.floor, lesser(wish, own.ceiling))
                                              : lesser(own.ceiling, greater(wish, own.floor));
    return own;
  }

 private:
  /// A frozen edge sets the size beside it. So does the gap to a corner, or to another line.
  FLO_HD void heed_lines(Index i, float wish, Sizes& own) const {
    const bool is_fixed = mesh.nodes[i].freedom == Freedom::fixed;
    const auto heed = [&](Index h, Index j) {
      const Freedom other = mesh.nodes[j].freedom;
      if (other == Freedom::free || (mesh.lines[h] != none && !(is_fixed && other == Freedom::fixed))) return;
      const auto distance = static_cast<float>(norm(mesh.x[j] - mesh.x[i]));
      const auto is_beside_free_face = [&] {
        return !mesh.is_face_frozen(h / 3) ||
               (mesh.twins[h] != none && !mesh.is_face_frozen(mesh.twins[h] / 3));
      };
      if (is_frozen(mesh.lines[h]) && is_beside_free_face()) own.floor = greater(own.floor, 0.6F * distance);
      if (1.6F * distance < wish)
        own.ceiling = lesser(own.ceiling, greater(1.6F * distance, finest_share * wish));
    };
    mesh.around(i, [&](Index h) {
      heed(h, mesh.head(h));
      if (mesh.twins[previous_corner(h)] == none) heed(previous_corner(h), mesh.apex(h));
    });
  }
};

template <class Backend>
void set_sizes(Backend& backend, const Array<Index>& all_vertices, const Sizer sizer) {
  const auto count = static_cast<Index>(all_vertices.size());
  const Array<Sizer::Sizes> all(backend, count);
  const Index* vertices = all_vertices.data();
  Sizer::Sizes* sizes = all.data();
  backend.for_each(count, [=] FLO_KERNEL(Index k) { sizes[k] = sizer.of(vertices[k]); });
  backend.for_each(count, [=] FLO_KERNEL(Index k) {
    Node& node = sizer.mesh.nodes[vertices[k]];
    node.size = sizes[k].size, node.ceiling = sizes[k].ceiling, node.floor = sizes[k].floor;
  });
}

}  // namespace flo::detail::remeshing
