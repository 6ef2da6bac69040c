#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "flo/detail/engine/joined_list.hpp"
#include "flo/detail/engine/run.hpp"

namespace flo {
inline namespace FLO_LINKAGE {

/// Runs the job that the options are for, such as FairOptions, on arrays that may be in a GPU's memory;
/// "auto" then means that GPU. The positions go into `result`, which is in the host's memory or that GPU's.
template <class JobOptions>
Report run_job(const MeshView& mesh, const JobOptions& options, const View<double>& result) {
  return detail::with_engine(mesh, options, [&](std::unique_ptr<detail::Engine> engine) {
    while (detail::step_and_tell(*engine, options)) {
    }
    engine->write_positions(result);
    return engine->report();
  });
}

/// The same for a job that makes new faces, such as `remesh`. `room_for(vertices)` returns the view that
/// takes the positions, which the result then lacks.
template <class JobOptions, class RoomFor>
Result run_job_with_new_faces(const MeshView& mesh, const JobOptions& options, const RoomFor& room_for) {
  return detail::with_engine(mesh, options, [&](std::unique_ptr<detail::Engine> engine) {
    while (detail::step_and_tell(*engine, options)) {
    }
    engine->write_positions(room_for(engine->report().vertices));
    return Result{{}, engine->report(), detail::triangles_of(*engine), detail::origins_of(*engine)};
  });
}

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
