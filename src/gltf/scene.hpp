#pragma once

// Where the nodes put each mesh.

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "flo/io/detail/normals.hpp"
#include "part.hpp"

namespace flo::detail::gltf {

/// An affine map from a mesh's own coordinates to the scene's. The identity changes no bit.
struct Frame {
  std::array<Vec3, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  Vec3 origin{0, 0, 0};
  bool is_identity = true;

  [[nodiscard]] double volume() const { return dot(axes[0], cross(axes[1], axes[2])); }
  [[nodiscard]] bool is_invertible() const {
    return files::is_finite(origin) && std::isnormal(volume()) &&
           std::abs(volume()) > 1e-12 * norm(axes[0]) * norm(axes[1]) * norm(axes[2]);
  }

  [[nodiscard]] Vec3 direction(Vec3 v) const { return v.x * axes[0] + v.y * axes[1] + v.z * axes[2]; }
  [[nodiscard]] Vec3 point(Vec3 p) const { return is_identity ? p : direction(p) + origin; }
  [[nodiscard]] Vec3 normal(Vec3 n) const {
    return is_identity ? n : normalized(n.x * dual(0) + n.y * dual(1) + n.z * dual(2));
  }

  [[nodiscard]] Vec3 own_point(Vec3 p) const {
    const Vec3 v = p - origin;
    return is_identity ? p : Vec3{dot(dual(0), v), dot(dual(1), v), dot(dual(2), v)};
  }
  [[nodiscard]] Vec3 own_normal(Vec3 n) const {
    return normalized({dot(axes[0], n), dot(axes[1], n), dot(axes[2], n)});
  }

  [[nodiscard]] Frame with_child(const Frame& child) const {
    if (child.is_identity) return *this;
    return {{direction(child.axes[0]), direction(child.axes[1]), direction(child.axes[2])},
            point(child.origin),
            false};
  }

 private:
  /// A row of the inverse.
  [[nodiscard]] Vec3 dual(int k) const {
    return (1 / volume()) * cross(axes[(k + 1) % 3], axes[(k + 2) % 3]);
  }
};

inline Frame frame_of(const Part& node) {
  if (node["matrix"]) {
    const auto m = node["matrix"].numbers_or<16>({});
    return {{{{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}}}, {m[12], m[13], m[14]}, false};
  }
  const auto [x, y, z, w] = node["rotation"].numbers_or<4>({0, 0, 0, 1});
  const auto scale = node["scale"].numbers_or<3>({1, 1, 1});
  const auto shift = node["translation"].numbers_or<3>({0, 0, 0});
  Frame frame;
  frame.origin = {shift[0], shift[1], shift[2]};
  frame.is_identity = !node["rotation"] && !node["scale"] && !node["translation"];
  const Vec3 axis{x, y, z};
  const double squared_length = dot(axis, axis) + w * w;
  for (int k = 0; k < 3; ++k) {
    Vec3& v = frame.axes[k];
    if (squared_length > 0) v += (2 / squared_length) * cross(axis, cross(axis, v) + w * v);
    v = scale[k] * v;
  }
  return frame;
}

/// A node that shows a mesh.
struct Instance {
  std::size_t node;
  /// Nothing if the node flattens the mesh, or if joints place it instead.
  std::optional<Frame> frame;
};

struct Placement {
  /// In the scene that is read, or else at nodes of no scene.
  std::vector<Instance> instances;
  bool is_in_other_scene = false;

  /// Scenes are alternatives, which may fill the same space.
  [[nodiscard]] bool is_read() const { return !instances.empty() || !is_in_other_scene; }
  /// The one whose place and shape are read: the first that has a frame. Null if there are none.
  [[nodiscard]] const Instance* lead() const {
    const auto first =
        std::find_if(instances.begin(), instances.end(), [](const Instance& one) { return one.frame; });
    return first != instances.end() ? &*first : instances.empty() ? nullptr : instances.data();
  }
};

/// The root nodes of the default scene, then those of each scene, and last all that there are.
inline std::vector<std::vector<std::size_t>> root_nodes(const Part& root) {
  const std::vector<Part> nodes = root["nodes"].items();
  std::vector<bool> is_child(nodes.size());
  for (const Part& node : nodes) {
    for (const Part& child : node["children"].items()) is_child[child.index_in("nodes")] = true;
  }
  std::vector<Part> scenes = root["scenes"].items();
  scenes.insert(scenes.begin(), root["scenes"].item(root["scene"].whole_or(0)));
  std::vector<std::vector<std::size_t>> roots;
  for (const Part& scene : scenes) {
    roots.emplace_back();
    for (const Part& node : scene["nodes"].items()) {
      if (!is_child[node.index_in("nodes")]) roots.back().push_back(node.whole());
    }
  }
  roots.emplace_back();
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    if (!is_child[node]) roots.back().push_back(node);
  }
  return roots;
}

/// Calls visit(mesh, instance) below the roots. Each node is visited once, even where the nodes form a cycle.
template <class Visit>
void for_each_instance(const Part& root, const std::vector<std::size_t>& roots, std::vector<bool>& is_visited,
                       const Visit& visit) {
  std::vector<std::pair<std::size_t, Frame>> waiting;
  for (auto first = roots.rbegin(); first != roots.rend(); ++first) waiting.emplace_back(*first, Frame());
  while (!waiting.empty()) {
    const auto [index, parent] = waiting.back();
    waiting.pop_back();
    if (is_visited[index]) continue;
    is_visited[index] = true;
    const Part node = root["nodes"].item(index);
    const Frame frame = parent.with_child(frame_of(node));
    const Part children = node["children"];
    for (std::size_t i = children.size(); i-- > 0;) waiting.emplace_back(children.item(i).whole(), frame);
    if (node["mesh"])
      visit(node["mesh"].index_in("meshes"),
            Instance{index, !node["skin"] && frame.is_invertible() ? std::optional(frame) : std::nullopt});
  }
}

/// One for each mesh. The scene that is read is the first that shows any.
inline std::vector<Placement> placements_of(const Part& root) {
  std::vector<Placement> placements(root["meshes"].size());
  std::vector<bool> is_visited(root["nodes"].size());
  const std::vector<std::vector<std::size_t>> scenes = root_nodes(root);
  const std::vector<std::size_t>* shown = nullptr;
  for (const std::vector<std::size_t>& scene : scenes) {
    for_each_instance(root, scene, is_visited, [&](std::size_t mesh, const Instance& instance) {
      if (shown == nullptr) shown = &scene;
      Placement& placement = placements[mesh];
      const bool is_loose = &scene == &scenes.back();
      placement.is_in_other_scene |= shown != &scene && !is_loose;
      if (shown == &scene || (is_loose && placement.instances.empty() && !placement.is_in_other_scene))
        placement.instances.push_back(instance);
    });
  }
  return placements;
}

}  // namespace flo::detail::gltf
