// The job that closes holes.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "flo/detail/fill/filler.hpp"
#include "flo/detail/problem/job.hpp"
#include "flo/detail/remesh/input.hpp"

namespace flo::detail {
namespace filling {

template <class Backend>
class FillJob final : public Engine {
 public:
  FillJob(const Placement& placement, const MeshView& mesh, const FillOptions& options, Workshop workshop)
      : backend_(placement), workshop_(std::move(workshop)), options_(options) {
    [[maybe_unused]] const auto scope = backend_.enter();
    const Stopwatch stopwatch;
    const remeshing::Input input = remeshing::load_input(backend_, mesh, {}, options.weld);
    shrink_ = input.shrink;
    corners_ = input.corners;
    scan_.emplace(HostMesh{downloaded(backend_, input.x), downloaded(backend_, input.connectivity.faces)});
    result_ = {downloaded(backend_, import_rows<Vec3>(backend_, mesh.positions)),
               downloaded(backend_, import_rows<Face>(backend_, mesh.triangles))};
    report_.device = backend_.name();
    note(input, result_);
    report_.energy_before = report_.energy;
    report_.seconds.setup = stopwatch.seconds();
  }

  bool step() override {
    if (report_.status != Status::running) return false;
    [[maybe_unused]] const auto scope = backend_.enter();
    const Stopwatch stopwatch;
    try {
      const InterruptScope interruptible(options_.interrupt);
      fill();
    } catch (const Interrupted&) {
      report_.status = Status::cancelled;
      report_.reason = cancellation;
    }
    report_.seconds.steps += stopwatch.seconds();
    return false;
  }

  void write_positions(const View<double>& positions) override {
    [[maybe_unused]] const auto scope = backend_.enter();
    export_rows(backend_, uploaded(backend_, result_.positions), positions);
  }

  bool allow_for(const Rounding& round) override {
    if (!made_ || !report_.converged()) return false;
    [[maybe_unused]] const auto scope = backend_.enter();
    Assembly rounded{
        {result_.positions, scan_->mesh.faces}, 0, static_cast<Index>(scan_->mesh.faces.size()), {}, {}};
    rounded.mesh.faces.insert(rounded.mesh.faces.end(), made_->faces.begin() + made_->own_faces,
                              made_->faces.end());
    round(rounded.mesh.positions);
    if (!find_crossings(rounded).empty())
      report_.status = Status::stalled, report_.reason = crossing_in_floats;
    return false;
  }

  const NewMesh* new_mesh() override { return made_ ? &*made_ : nullptr; }
  Report& report() override { return report_; }

 private:
  void fill() {
    Filler filler(workshop_, options_, *scan_,
                  [this](const Assembly& whole) { return find_crossings(whole); });
    std::vector<Patch> patches = filler.fill(report_);
    const InterruptScope uninterrupted(nullptr);
    report_.steps = 1;
    if (patches.empty()) return;
    for (Patch& patch : patches) {
      for (Vec3& p : patch.mesh.positions) p = (1 / shrink_) * p;
    }
    Assembly whole = whole_with(result_, patches);
    made_ = new_mesh_of(whole, patches, corners_);
    result_ = std::move(whole.mesh);
    note(remeshing::load_input(backend_, result_.view(), {}, options_.weld), result_);
  }

  void note(const remeshing::Input& input, const HostMesh& mesh) {
    report_.vertices = static_cast<Index>(mesh.positions.size());
    report_.triangles = static_cast<Index>(mesh.faces.size());
    report_.energy = remeshing::willmore_energy(backend_, remeshing::halfedges_of(backend_, input, nullptr));
  }

  std::vector<Index> find_crossings(const Assembly& whole) {
    const Array<Vec3> x = uploaded(backend_, whole.mesh.positions);
    const Array<Face> faces = uploaded(backend_, whole.mesh.faces);
    std::vector<std::uint8_t> is_old(whole.old_faces, 1);
    is_old.resize(faces.size());
    const Array<std::uint8_t> excused = uploaded(backend_, is_old);
    const CrossingSearch<Backend> search(backend_, x.data(), static_cast<Index>(x.size()),
                                         {faces.data(), static_cast<Index>(faces.size())});
    std::vector<Index> found;
    for (const Crossing& crossing : downloaded(backend_, search.find(x.data(), {false, 0, excused.data()})))
      found.push_back(crossing.face);
    return found;
  }

  Backend backend_;
  Workshop workshop_;
  FillOptions options_;
  /// The scan has the caller's lengths times this.
  double shrink_ = 1;
  std::vector<Index> corners_;
  std::optional<Scan> scan_;
  HostMesh result_;
  std::optional<NewMesh> made_;
  Report report_;
};

}  // namespace filling

template <>
struct Job<FillOptions> {
  template <class Backend>
  static std::unique_ptr<Engine> start(const Placement& placement, const MeshView& mesh,
                                       const FillOptions& options) {
    return std::make_unique<filling::FillJob<Backend>>(placement, mesh, options,
                                                       workshop_on<Backend>(placement));
  }
};

}  // namespace flo::detail
