#pragma once

// What all jobs' public functions have in common.

#include <new>
#include <string>
#include <utility>

#include "flo/detail/engine/dispatch.hpp"
#include "flo/detail/mesh/check.hpp"
#include "flo/host/memory.hpp"
#include "flo/types/result.hpp"

namespace flo::detail {

/// Takes a step and tells the callback. Returns whether the job is still running.
inline bool step_and_tell(Engine& engine, const Options& options) {
  Report& report = engine.report();
  if (report.status != Status::running) return false;
  engine.step();
  const bool goes_on =
      (!options.progress || options.progress(report)) && !(options.interrupt && options.interrupt());
  if (!goes_on && report.status == Status::running) {
    report.status = Status::cancelled;
    report.reason = cancellation;
  }
  return report.status == Status::running;
}

inline Positions positions_of(Engine& engine) {
  Positions positions(engine.report().vertices, 3);
  advise_huge_pages(positions.data(), positions.size() * sizeof(double));
  engine.write_positions({positions.data(), positions.rows()});
  return positions;
}

/// Empty while they are the input's.
inline Triangles triangles_of(Engine& engine) {
  const NewMesh* made = engine.new_mesh();
  if (made == nullptr) return {};
  return Triangles::Map(made->faces.front().item, static_cast<Index>(made->faces.size()), 3);
}

inline std::vector<Origin> origins_of(Engine& engine) {
  return engine.new_mesh() == nullptr ? std::vector<Origin>() : engine.new_mesh()->of_vertices;
}

inline Result finish(Engine& engine, const Options& options) {
  while (step_and_tell(engine, options)) {
  }
  Positions positions = positions_of(engine);
  return {std::move(positions), engine.report(), triangles_of(engine), origins_of(engine)};
}

/// Returns use(start_at(device)). If that is a GPU which fails or runs out of memory, the host may take over.
template <class Start, class Use>
auto with_host_fallback(const DeviceName& device, bool may_fall_back, Start start_at, Use use) {
  try {
    std::string failure;
    try {
      return use(start_at(device));
    } catch (const DeviceError& error) {
      if (!may_fall_back || device.kind == DeviceName::Kind::host) throw;
      failure = error.what();
    }
    std::unique_ptr<Engine> engine = start_at(DeviceName{DeviceName::Kind::host});
    engine->report().warnings.push_back(failure + "; going on with the host");
    return use(std::move(engine));
  } catch (const std::bad_alloc&) {
    throw MemoryError("device host is out of memory");
  }
}

inline namespace FLO_LINKAGE {

/// The host takes over from a GPU that "auto" chose, and with `may_use_host` from one that was named.
template <class JobOptions, class Use>
auto with_engine(const MeshView& mesh, const JobOptions& options, Use use, bool may_use_host = false) {
  check_sizes(mesh);
  const bool may_fall_back = (may_use_host || options.device == "auto") && resident_device(mesh) < 0;
  return with_host_fallback(
      choose_device(mesh, options, relative_work(mesh, options)), may_fall_back,
      [&](const DeviceName& device) { return start(device, mesh, options); }, use);
}

template <class JobOptions>
Result run(const MeshView& mesh, const JobOptions& options) {
  return with_engine(mesh, options, [&](std::unique_ptr<Engine> engine) { return finish(*engine, options); });
}

}  // namespace FLO_LINKAGE
}  // namespace flo::detail
