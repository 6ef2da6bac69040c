#pragma once

// One job on a list of meshes, in one call.

#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "flo/detail/engine/run.hpp"

namespace flo {
namespace detail {

/// The meshes of a list as one.
struct JoinedList {
  Positions positions;
  Triangles triangles;
  ListStarts starts;

  explicit JoinedList(const std::vector<MeshView>& meshes) {
    std::ptrdiff_t vertices = 0;
    std::ptrdiff_t faces = 0;
    for (const MeshView& mesh : meshes) {
      check_on_host(mesh);
      starts.vertices.push_back(static_cast<Index>(vertices));
      check_count((vertices += mesh.positions.rows) + 1, max_vertices + 1, "vertices");
      check_count((faces += mesh.triangles.rows) + 1, max_triangles + 1, "triangles");
    }
    positions.resize(vertices, 3);
    triangles.resize(faces, 3);
    Index* corner = triangles.data();
    double* coordinate = positions.data();
    for (std::size_t k = 0; k < meshes.size(); ++k) {
      try {
        check_mesh(meshes[k]);
      } catch (const InputError& error) {
        throw InputError("mesh " + std::to_string(k) + " of the list: " + error.what());
      }
      for (std::ptrdiff_t row = 0; row < meshes[k].positions.rows; ++row) {
        for (int c = 0; c < 3; ++c) *coordinate++ = at(meshes[k].positions, row, c);
      }
      for (std::ptrdiff_t row = 0; row < meshes[k].triangles.rows; ++row) {
        for (int c = 0; c < 3; ++c) *corner++ = starts.vertices[k] + at(meshes[k].triangles, row, c);
      }
    }
  }
};

}  // namespace detail

inline namespace FLO_LINKAGE {

/// Runs `flow` or `fair`, as the options' type says, on each of the meshes, which are in the host's memory.
/// Small meshes share their solves, which is many times faster on a GPU than a call for each. No vertex can
/// be held but by `boundary`. `progress` hears of the list as a whole, and the first report has its warnings
/// about defects. Throws as those jobs do.
template <class JobOptions>
std::vector<Result> run_list(const std::vector<MeshView>& meshes, JobOptions options) {
  if (!options.held.pins.empty() || options.held.region) throw OptionError("a list takes no pins or region");
  if (meshes.empty()) return {};
  detail::JoinedList joined(meshes);
  options.list = joined.starts;
  const MeshView whole{{joined.positions.data(), joined.positions.rows()},
                       {joined.triangles.data(), joined.triangles.rows()}};
  return detail::with_engine(whole, options, [&](std::unique_ptr<detail::Engine> engine) {
    while (detail::step_and_tell(*engine, options)) {
    }
    engine->write_positions({joined.positions.data(), joined.positions.rows()});
    std::vector<Result> results;
    for (Report& report : engine->reports_by_mesh()) {
      const MeshView& mesh = meshes[results.size()];
      report.vertices = static_cast<Index>(mesh.positions.rows);
      report.triangles = static_cast<Index>(mesh.triangles.rows);
      results.push_back(
          {joined.positions.middleRows(joined.starts.vertices[results.size()], mesh.positions.rows),
           std::move(report)});
    }
    return results;
  });
}

}  // namespace FLO_LINKAGE
}  // namespace flo
