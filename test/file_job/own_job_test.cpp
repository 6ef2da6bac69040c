// A job that the library has never heard of, written as docs/architecture.md says.

#include "flo/batch.hpp"
#include "flo/detail/engine/caller_order.hpp"
#include "flo/detail/engine/parts_engine.hpp"
#include "flo/host/backend.hpp"
#include "io/folder.hpp"
#include "shared_stages.hpp"
#include "support/shapes.hpp"

FLO_SHARED_STAGES(extern, HostBackend)

namespace flo::detail {

struct WeighOptions : Options {
  double density = 1;
};

/// Moves nothing, and gives each vertex its mass.
class PartWeighing final : public PartJob {
 public:
  struct Shared {
    Shared(HostBackend& /*backend*/, const LoadedMesh& /*mesh*/, const WeighOptions& options)
        : density(options.density) {}
    double density;
  };

  PartWeighing(HostBackend& backend, const Surface& surface, const Shared& shared)
      : backend_(backend), surface_(surface), shared_(shared) {}

  [[nodiscard]] const Progress& progress(Index /*part*/) const override { return progress_; }

  void step() override {
    progress_.named_iterations["weighings"] = surface_.vertex_count;
    progress_.status = Status::converged;
  }

  void store(Vec3* /*positions*/) override {}

  void store_arrays(Report& report) override {
    const Shape shape(backend_, surface_.vertex_count);
    start_at_rest(backend_, surface_, shape);
    const double factor = shared_.density * surface_.frame.scale * surface_.frame.scale;
    CallerOrder(backend_, surface_.source_vertices)
        .scatter(downloaded(backend_, shape.mass), factor, job_array(report, Element::vertex, "mass"));
  }

 private:
  HostBackend& backend_;
  const Surface& surface_;
  const Shared& shared_;
  Progress progress_;
};

inline JobTable table_of(WeighOptions& own) {
  return {
      "weigh", "Give each vertex its mass", {{"density", &own.density, "D", "Of the surface", not_negative}}};
}

// What a line in src/jobs.inl would compile.
template <>
std::unique_ptr<Engine> linked::start(const DeviceName& device, const MeshView& mesh,
                                      const WeighOptions& options) {
  return start_parts<HostBackend, PartWeighing>(placement_for(device, mesh, options), mesh, options);
}

}  // namespace flo::detail

namespace flo::test {
namespace {

using OwnJob = InFolder;

TEST_F(OwnJob, HasItsArraysWrittenAndItsCountsReportedAndRunsInABatch) {
  const Shape shape = joined(torus(10, 6), bumpy_sphere(1));
  const io::Mesh mesh(shape.V, shape.F);
  io::write(folder / "in.obj", mesh);
  detail::WeighOptions options;
  options.device = "host";
  options.density = 3;

  const FileReport outcome = run_file(FileJob(options), folder / "in.obj", folder / "out.ply");
  EXPECT_EQ(outcome.report.named_iterations.at("weighings"), shape.V.rows());
  std::vector<double> masses = io::read(folder / "out.ply").vertex_property("mass").value();
  for (const auto triangle : shape.F.rowwise()) {
    const double area = unsigned_area({shape.V, triangle});
    for (const Index vertex : triangle) masses.at(vertex) -= area;
  }
  for (const double rest : masses) EXPECT_NEAR(rest, 0, 1e-6);

  const BatchSummary summary = run_batch(FileJob(options), {folder / "in.obj"}, {folder / "all"});
  EXPECT_EQ(summary.files.at(0).state, FileState::done);
  EXPECT_TRUE(mentions(summary.warnings.at(0), R"(OBJ cannot hold the arrays "mass")"));
}

}  // namespace
}  // namespace flo::test
