#pragma once

// Flattening as a job: the components' maps, laid out as positions or as texture coordinates.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "flo/detail/engine/parts_engine.hpp"
#include "flo/detail/flatten/packing.hpp"
#include "flo/detail/flatten/part_flatten.hpp"
#include "flo/detail/mesh/magnitude.hpp"
#include "flo/detail/proximity/crossings.hpp"

namespace flo::detail {
namespace flattening {

/// The mesh that is flattened. For texture coordinates it has a vertex for each fan of the caller's mesh.
struct Pattern {
  HostMesh mesh;
  std::vector<Index> callers_vertices;
  std::vector<Index> callers_faces;
};

inline Pattern pattern_of(const HostMesh& input, bool cuts_fans) {
  Pattern pattern{input, std::vector<Index>(input.positions.size()), {}};
  std::iota(pattern.callers_vertices.begin(), pattern.callers_vertices.end(), 0);
  if (!cuts_fans) return pattern;
  SoundFaces sound(input.view());
  if (sound.faces().empty()) return pattern;
  sound.rewind();
  const CutSurface cut(sound.rings());
  pattern = {{std::vector<Vec3>(cut.fan_count()), sound.faces()},
             std::vector<Index>(cut.fan_count()),
             sound.sources()};
  for (Index corner = 0; corner < cut.corner_count(); ++corner) {
    const Index vertex = std::exchange(pattern.mesh.faces[corner / 3][corner % 3], cut.fan(corner));
    pattern.callers_vertices[cut.fan(corner)] = vertex;
    pattern.mesh.positions[cut.fan(corner)] = input.positions[vertex];
  }
  return pattern;
}

/// A map without flips can overlap itself only if faces at its boundary do.
template <class Backend>
bool overlaps_itself(Backend& backend, const HostMesh& flat) {
  const SoundFaces sound(flat.view());
  std::vector<Face> outermost;
  for (Index corner = 0; corner < sound.rings().corner_count(); ++corner) {
    if (sound.rings().has_two_faces(corner)) continue;
    outermost.push_back(sound.faces()[corner / 3]);
    corner += 2 - corner % 3;
  }
  [[maybe_unused]] const auto scope = backend.enter();
  return !find_intersections(backend, uploaded(backend, flat.positions).data(),
                             static_cast<Index>(flat.positions.size()),
                             {uploaded(backend, outermost).data(), static_cast<Index>(outermost.size())})
              .empty();
}

template <class Backend>
class FlattenEngine final : public Engine {
 public:
  FlattenEngine(const Placement& placement, const MeshView& mesh, const FlattenOptions& options)
      : backend_(placement), is_uv_(options.uv) {
    const Stopwatch stopwatch;
    {
      [[maybe_unused]] const auto scope = backend_.enter();
      input_ = {downloaded(backend_, import_rows<Vec3>(backend_, mesh.positions)),
                downloaded(backend_, import_rows<Face>(backend_, mesh.triangles))};
    }
    check_mesh(input_.view());
    pattern_ = pattern_of(input_, is_uv_);
    PartOptions own{options, pattern_.callers_vertices.data()};
    own.weld = false;
    parts_ = start_parts<Backend, PartFlatten<Backend>>(placement, pattern_.mesh.view(), own);
    if (report().status != Status::running)
      throw InputError("the mesh has no area, so there is nothing to flatten");
    report().vertices = static_cast<Index>(input_.positions.size());
    report().triangles = static_cast<Index>(input_.faces.size());
    report().seconds.setup = stopwatch.seconds();
  }

  bool step() override { return parts_->step(); }
  Report& report() override { return parts_->report(); }

  void write_positions(const View<double>& positions) override {
    HostMesh flat = pattern_.mesh;
    parts_->write_positions({&flat.positions[0].x, static_cast<std::ptrdiff_t>(flat.positions.size())});
    const Stopwatch stopwatch;
    const int exponent = magnitude(flat.view());
    flat.positions = scaled_down(flat.view().positions, exponent);
    const Vec3 size = pack(flat);
    if (report().status != Status::running) warn_of_overlap(flat);
    if (is_uv_) store_uvs(flat, 1 / greater(greater(size.x, size.y), 1e-300));
    for (Vec3& p : flat.positions) p = std::ldexp(1.0, exponent) * (p - 0.5 * size);
    [[maybe_unused]] const auto scope = backend_.enter();
    export_rows(backend_, uploaded(backend_, is_uv_ ? input_.positions : flat.positions), positions);
    report().seconds.steps += stopwatch.seconds();
  }

 private:
  void warn_of_overlap(const HostMesh& flat) {
    if (std::exchange(has_checked_, true) || !overlaps_itself(backend_, flat)) return;
    report().warnings.emplace_back(
        "no triangle is flipped, but distant parts of the map overlap; cut the mesh between them");
  }

  /// A triangle that is no part of the surface, such as a repeated one, takes those of its vertices.
  void store_uvs(const HostMesh& flat, double scale) {
    std::vector<Index> fan_at(input_.positions.size(), 0);
    for (std::size_t fan = 0; fan < flat.positions.size(); ++fan)
      fan_at[pattern_.callers_vertices[fan]] = static_cast<Index>(fan);
    double* uvs = job_array(report(), Element::corner, "uv", 2);
    const auto store_face = [&](std::size_t triangle) {
      for (int c = 0; c < 3; ++c) {
        const Vec3 p = scale * flat.positions[fan_at[input_.faces[triangle][c]]];
        uvs[6 * triangle + 2 * c] = std::clamp(p.x, 0.0, 1.0);
        uvs[6 * triangle + 2 * c + 1] = std::clamp(p.y, 0.0, 1.0);
      }
    };
    for (std::size_t triangle = 0; triangle < input_.faces.size(); ++triangle) store_face(triangle);
    for (std::size_t f = 0; f < flat.faces.size(); ++f) {
      for (const Index fan : flat.faces[f].item) fan_at[pattern_.callers_vertices[fan]] = fan;
      store_face(pattern_.callers_faces[f]);
    }
  }

  Backend backend_;
  bool is_uv_;
  bool has_checked_ = false;
  HostMesh input_;
  Pattern pattern_;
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
