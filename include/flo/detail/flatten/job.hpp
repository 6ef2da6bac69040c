#pragma once

// Flattening as a job: the components' maps, laid out as positions or as texture coordinates.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "flo/detail/engine/parts_engine.hpp"
#include "flo/detail/flatten/part_flatten.hpp"
#include "flo/detail/mesh/cut_surface.hpp"
#include "flo/detail/mesh/magnitude.hpp"
#include "flo/detail/mesh/sound_faces.hpp"

namespace flo::detail {
namespace flattening {

/// The mesh that is flattened. For texture coordinates it has a vertex for each fan of the caller's mesh.
struct Pattern {
  HostMesh mesh;
  std::vector<Index> callers_vertices;
  std::vector<Index> callers_faces;
};

inline Pattern uncut(HostMesh input) {
  std::vector<Index> vertices(input.positions.size());
  std::iota(vertices.begin(), vertices.end(), 0);
  return {std::move(input), std::move(vertices), {}};
}

inline Pattern cut_into_fans(const HostMesh& input) {
  SoundFaces sound(input.view());
  if (sound.faces().empty()) return uncut(input);
  sound.rewind();
  const CutSurface cut(sound.rings());
  Pattern pattern{{std::vector<Vec3>(cut.fan_count()), sound.faces()},
                  std::vector<Index>(cut.fan_count()),
                  sound.sources()};
  for (Index corner = 0; corner < cut.corner_count(); ++corner) {
    const Index vertex = std::exchange(pattern.mesh.faces[corner / 3][corner % 3], cut.fan(corner));
    pattern.callers_vertices[cut.fan(corner)] = vertex;
    pattern.mesh.positions[cut.fan(corner)] = input.positions[vertex];
  }
  return pattern;
}

/// The mesh with a vertex for each label that its corners have, which lies where one of those corners does.
inline Pattern labelled(HostMesh input, const std::vector<Index>& labels) {
  if (labels.empty()) return uncut(std::move(input));
  const auto count = static_cast<Index>(3 * input.faces.size());
  const auto is_outside = [=](Index label) { return label < 0 || label >= count; };
  if (labels.size() != 3 * input.faces.size() || std::any_of(labels.begin(), labels.end(), is_outside))
    throw OptionError("corner_labels needs a number from 0 to " + std::to_string(count - 1) +
                      " for each corner");
  std::vector<std::pair<Index, Index>> firsts;
  std::vector<Index> numbers(count, none);
  for (Index k = 0; k < count; ++k) {
    if (std::exchange(numbers[labels[k]], 0) == none)
      firsts.emplace_back(input.faces[k / 3][k % 3], labels[k]);
  }
  // In the caller's order, which is then kept where the labels change nothing.
  std::sort(firsts.begin(), firsts.end());
  Pattern pattern{{{}, input.faces}, {}, {}};
  for (const auto& [vertex, label] : firsts) {
    numbers[label] = static_cast<Index>(pattern.callers_vertices.size());
    pattern.callers_vertices.push_back(vertex);
    pattern.mesh.positions.push_back(input.positions[vertex]);
  }
  for (Index k = 0; k < count; ++k) pattern.mesh.faces[k / 3][k % 3] = numbers[labels[k]];
  return pattern;
}

template <class Backend>
class FlattenEngine final : public Engine {
 public:
  FlattenEngine(const Placement& placement, const MeshView& mesh, const FlattenOptions& options)
      : backend_(placement), is_uv_(options.uv) {
    const Stopwatch stopwatch;
    const bool is_as_given = !is_uv_ && options.corner_labels.empty();
    if (is_as_given) {
      check_sizes(mesh);
      named_vertices_.resize(mesh.positions.rows);
      std::iota(named_vertices_.begin(), named_vertices_.end(), 0);
    } else {
      cut_pattern(mesh, options.corner_labels);
    }
    PartOptions own{options, named_vertices_.data(), &charts_};
    own.weld = false;
    parts_ =
        start_parts<Backend, PartFlatten<Backend>>(placement, is_as_given ? mesh : pattern_.mesh.view(), own);
    if (report().status != Status::running)
      throw InputError("the mesh has no area, so there is nothing to flatten");
    report().vertices = static_cast<Index>(mesh.positions.rows);
    report().triangles = static_cast<Index>(mesh.triangles.rows);
    report().seconds.setup = stopwatch.seconds();
  }

  bool step() override { return parts_->step(); }
  Report& report() override { return parts_->report(); }

  void write_positions(const View<double>& positions) override {
    std::vector<Vec3> flat(named_vertices_.size());
    parts_->write_positions({&flat[0].x, static_cast<std::ptrdiff_t>(flat.size())});
    const Stopwatch stopwatch;
    double largest = 0;
    for (const Vec3& p : flat) largest = greater(largest, greater(std::abs(p.x), std::abs(p.y)));
    const double unit = std::ldexp(1.0, magnitude(largest));
    for (Vec3& p : flat) p = (1 / unit) * p;
    const Vec3 size = pack(flat, charts_);
    if (is_uv_) {
      store_uvs(flat, 1 / greater(greater(size.x, size.y), 1e-300));
    } else {
      for (std::size_t v = 0; v < flat.size(); ++v)
        flat[v] = charts_.of_vertex[v] == none ? Vec3{} : unit * (flat[v] - 0.5 * size);
      if (!pattern_.mesh.faces.empty()) flat = in_callers_order(flat);
    }
    [[maybe_unused]] const auto scope = backend_.enter();
    export_rows(backend_, uploaded(backend_, is_uv_ ? input_positions_ : flat), positions);
    report().seconds.steps += stopwatch.seconds();
  }

 private:
  void cut_pattern(const MeshView& mesh, const std::vector<Index>& corner_labels) {
    [[maybe_unused]] const auto scope = backend_.enter();
    HostMesh input{downloaded(backend_, import_rows<Vec3>(backend_, mesh.positions)),
                   downloaded(backend_, import_rows<Face>(backend_, mesh.triangles))};
    check_mesh(input.view());
    if (is_uv_) input_positions_ = input.positions;
    Pattern cut = labelled(std::move(input), corner_labels);
    pattern_ = is_uv_ ? cut_into_fans(cut.mesh) : uncut(std::move(cut.mesh));
    if (is_uv_) cut_ = std::move(cut.mesh);
    for (const Index vertex : pattern_.callers_vertices)
      named_vertices_.push_back(cut.callers_vertices[vertex]);
  }

  std::vector<Vec3> in_callers_order(const std::vector<Vec3>& flat) {
    std::vector<Vec3> result(report().vertices);
    for (const Face& face : pattern_.mesh.faces) {
      for (const Index v : face.item) result[named_vertices_[v]] = flat[v];
    }
    return result;
  }

  /// A triangle that is no part of the surface, such as a repeated one, takes those of its vertices.
  void store_uvs(const std::vector<Vec3>& flat, double scale) {
    std::vector<Index> fan_at(cut_.positions.size(), 0);
    for (std::size_t fan = 0; fan < flat.size(); ++fan)
      fan_at[pattern_.callers_vertices[fan]] = static_cast<Index>(fan);
    double* uvs = job_array(report(), Element::corner, "uv", 2);
    const auto store_face = [&](std::size_t triangle) {
      for (int c = 0; c < 3; ++c) {
        const Vec3 p = scale * flat[fan_at[cut_.faces[triangle][c]]];
        uvs[6 * triangle + 2 * c] = std::clamp(p.x, 0.0, 1.0);
        uvs[6 * triangle + 2 * c + 1] = std::clamp(p.y, 0.0, 1.0);
      }
    };
    for (std::size_t triangle = 0; triangle < cut_.faces.size(); ++triangle) store_face(triangle);
    for (std::size_t f = 0; f < pattern_.mesh.faces.size(); ++f) {
      for (const Index fan : pattern_.mesh.faces[f].item) fan_at[pattern_.callers_vertices[fan]] = fan;
      store_face(pattern_.callers_faces[f]);
    }
  }

  Backend backend_;
  bool is_uv_;
  /// For texture coordinates: the input's positions, and the input as its labels cut and join it. The pattern
  /// is made from that.
  std::vector<Vec3> input_positions_;
  HostMesh cut_;
  /// Empty if the mesh is flattened as it is given.
  Pattern pattern_;
  /// The input's vertex for each of the pattern's.
  std::vector<Index> named_vertices_;
  ChartLabels charts_;
  std::unique_ptr<Engine> parts_;
};

}  // namespace flattening

template <>
struct Job<FlattenOptions> {
  template <class Backend>
  static std::unique_ptr<Engine> start(const Placement& placement, const MeshView& mesh,
                                       const FlattenOptions& options) {
    return std::make_unique<flattening::FlattenEngine<Backend>>(placement, mesh, options);
  }
};

}  // namespace flo::detail
