#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "flo/io/detail/copies.hpp"
#include "layout.hpp"

namespace flo::detail::gltf {

/// A unit vector at right angles to the normal: the first of these that has a part across it.
inline Vec3 across(Vec3 normal, std::initializer_list<Vec3> choices) {
  const Vec3 unit = files::is_finite(normal) ? normalized(normal) : Vec3{0, 0, 0};
  for (const Vec3 choice : choices) {
    const Vec3 rest = normalized(choice) - dot(normalized(choice), unit) * unit;
    if (norm(rest) > 1e-6) return normalized(rest);
  }
  return {1, 0, 0};
}

/// The first of these that has one, as a unit vector.
inline Vec3 first_direction(std::initializer_list<Vec3> choices) { return across({0, 0, 0}, choices); }

/// Carries each tangent along with the triangles around it, as they carry the texture. Copies of a vertex
/// that had one tangent go on having one. Everything is in the mesh's own coordinates.
class TangentCarrier {
 public:
  /// The tables have a row for each of the layer's vertices.
  void add(Layer layer, const Table& moved, const Table& old_normals, const Table& normals,
           const Layout& layout) {
    const std::size_t first = uses_.size();
    for (std::size_t row = 0; row < moved.rows(); ++row) {
      uses_.push_back(
          {layer.set->points.vector(row), moved.vector(row), normals.vector(row), layer.table.vector(row)});
      uses_.back().has_moved = !files::same_bits(old_normals.vector(row), normals.vector(row));
    }
    for (const Primitive& primitive : layer.primitives) {
      for (Index corner = primitive.begin; corner < primitive.end; corner += 3) {
        const auto use = [&](int k) {
          return &uses_[first + (layout.corners[corner + k] - layer.set->first)];
        };
        carry({use(0), use(1), use(2)});
      }
    }
    layers_.push_back(std::move(layer));
  }

  /// Those that have changed.
  std::vector<Layer> finish() && {
    const std::vector<Index> first = files::first_copies(static_cast<Index>(uses_.size()), [&](Index i) {
      return std::array{uses_[i].before, uses_[i].after, uses_[i].normal, uses_[i].tangent};
    });
    for (std::size_t i = 0; i < uses_.size(); ++i) {
      Use& shared = uses_[first[i]];
      if (&shared != &uses_[i]) shared.carried += uses_[i].carried;
      shared.has_moved |= uses_[i].has_moved;
    }
    std::vector<Layer> changed;
    auto next = first.begin();
    for (Layer& layer : layers_) {
      bool has_changed = false;
      for (std::size_t row = 0; row < layer.table.rows(); ++row) {
        const Use& use = uses_[*next++];
        if (!use.has_moved) continue;
        layer.table.set(row, across(use.normal, {use.carried, use.tangent, {1, 0, 0}, {0, 1, 0}}));
        has_changed = true;
      }
      if (has_changed) changed.push_back(std::move(layer));
    }
    return changed;
  }

 private:
  struct Use {
    Vec3 before, after, normal, tangent;
    Vec3 carried{0, 0, 0};
    bool has_moved = false;
  };

  static void carry(const std::array<Use*, 3>& corners) {
    const Vec3 a = corners[1]->before - corners[0]->before;
    const Vec3 b = corners[2]->before - corners[0]->before;
    const Vec3 new_a = corners[1]->after - corners[0]->after;
    const Vec3 new_b = corners[2]->after - corners[0]->after;
    const Vec3 area = cross(a, b);
    for (Use* use : corners) {
      const Vec3 image =
          dot(cross(use->tangent, b), area) * new_a + dot(cross(a, use->tangent), area) * new_b;
      if (files::is_finite(image)) use->carried += norm(cross(new_a, new_b)) * normalized(image);
      use->has_moved |= !files::same_bits(a, new_a) || !files::same_bits(b, new_b);
    }
  }

  std::vector<Use> uses_;
  std::vector<Layer> layers_;
};

}  // namespace flo::detail::gltf
