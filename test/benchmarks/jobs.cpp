// Whole jobs through the public interface, from a mesh in host memory to a result in host memory.

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "cases.hpp"
#include "flo/denoise.hpp"
#include "flo/fair.hpp"
#include "flo/flow.hpp"
#include "flo/run_job.hpp"
#include "flo/sphere.hpp"
#include "support/noise.hpp"

namespace flo::bench {
namespace {

class PeakMemory final : public detail::MemorySource {
 public:
  PeakMemory(std::unique_ptr<MemorySource> source, std::size_t& peak)
      : source_(std::move(source)), peak_(peak) {}

  std::byte* allocate(detail::Space space, std::size_t bytes) override {
    std::byte* data = source_->allocate(space, bytes);
    if (data != nullptr) peak_ = std::max(peak_, held_ += bytes);
    return data;
  }
  void release(const detail::Chunk& chunk) noexcept override {
    held_ -= chunk.bytes;
    source_->release(chunk);
  }
  [[nodiscard]] std::size_t free_bytes() const override { return source_->free_bytes(); }
  [[nodiscard]] std::string name() const override { return source_->name(); }

 private:
  std::unique_ptr<MemorySource> source_;
  std::size_t& peak_;
  std::size_t held_ = 0;
};

/// Over set-up, a step and the result, in a run of its own.
double peak_bytes_per_vertex(const test::Shape& shape, const Device& device, FlowOptions options) {
  std::size_t peak = 0;
  const MeshView mesh = view_of(shape);
  options.steps = 1;
  detail::Placement placement = detail::placement_for({}, mesh, options);
  placement.cache =
      std::make_shared<detail::MemoryCache>(std::make_unique<PeakMemory>(device.back_end->memory(), peak));
  detail::finish(*device.back_end->start_flow(placement, mesh, options), options);
  return static_cast<double>(peak) / static_cast<double>(mesh.positions.rows);
}

/// With all threads, and once for all the numbers of threads.
double peak_bytes_per_vertex(const Sample& sample, const Device& device) {
  static std::map<std::string, double> peaks;
  double& peak = peaks[sample.label() + device.name];
  if (peak == 0) peak = peak_bytes_per_vertex(sample.shape(), device, {});
  return peak;
}

/// Loads the job's kernels and fills the GPU's memory cache, as any earlier job would have.
template <class JobOptions>
void warm_up(const Sample& sample, const Device& device) {
  if (device.is_host()) return;
  detail::run(view_of(sample.shape()), device.options<JobOptions>());
}

void add_milliseconds(benchmark::State& state, const char* name, double seconds) {
  benchmark::Counter& counter = state.counters[name];
  counter = {counter.value + 1e3 * seconds, benchmark::Counter::kAvgIterations};
}

void count_outcome(benchmark::State& state, const Report& report) {
  state.counters["steps"] = report.steps;
  state.counters["distortion"] = report.distortion;
  state.SetLabel(report.reason);
}

void time_flow(benchmark::State& state, const Sample& sample, const Device& device) {
  state.counters["bytes_per_vertex"] = peak_bytes_per_vertex(sample, device);
  warm_up<FlowOptions>(sample, device);
  Report report;
  for ([[maybe_unused]] auto iteration : state) {
    Flow flow(sample.shape().V, sample.shape().F, device.options<FlowOptions>());
    flow.step();
    add_milliseconds(state, "first_step_ms", flow.report().seconds.steps);
    while (flow.step()) {
    }
    report = flow.report();
    add_milliseconds(state, "setup_ms", report.seconds.setup);
    add_milliseconds(state, "step_ms", report.seconds.steps / std::max(report.steps, 1));
    benchmark::DoNotOptimize(flow.positions());
  }
  count_outcome(state, report);
  const Iterations& solves = report.iterations;
  state.counters["solver_iterations"] =
      static_cast<double>(solves.rotations + solves.positions + solves.settling) / std::max(report.steps, 1);
}

/// A flow that spin steps cannot do alone.
struct DescentCase {
  std::string name;
  std::function<test::Shape()> make;
  /// Every vertex with a multiple of this number is pinned. At 0 none is.
  Index pin_spacing;
};

void time_descent(benchmark::State& state, const DescentCase& job, const Device& device) {
  const test::Shape shape = job.make();
  auto options = device.options<FlowOptions>();
  for (Index i = 0; job.pin_spacing > 0 && i < shape.V.rows(); i += job.pin_spacing)
    options.held.pins.push_back(i);
  state.counters["vertices"] = static_cast<double>(shape.V.rows());
  state.counters["bytes_per_vertex"] = peak_bytes_per_vertex(shape, device, options);
  if (!device.is_host()) flow(shape.V, shape.F, options);
  for ([[maybe_unused]] auto iteration : state) count_outcome(state, flow(shape.V, shape.F, options).report);
}

std::vector<DescentCase> descent_cases() {
  std::vector<DescentCase> cases{{"pinned_spot", [] { return test::loop_subdivide(test::spot(), 2); }, 100},
                                 {"genus_3", [] { return test::surface_of_genus(3, 6); }, 0}};
  for (const std::string file :
       {"cow.off", "dino.off", "demosthenes-low-res.obj", "fertility.off", "genus200.ply"}) {
    if (has_data_mesh(file)) cases.push_back({file, [file] { return data_mesh(file); }, 0});
  }
  return cases;
}

void time_setup(benchmark::State& state, const Sample& sample, const Device& device) {
  warm_up<FlowOptions>(sample, device);
  for ([[maybe_unused]] auto iteration : state) {
    const Flow flow(sample.shape().V, sample.shape().F, device.options<FlowOptions>());
    state.SetIterationTime(flow.report().seconds.setup);
  }
}

void time_first_step(benchmark::State& state, const Sample& sample, const Device& device) {
  warm_up<FlowOptions>(sample, device);
  for ([[maybe_unused]] auto iteration : state) {
    Flow flow(sample.shape().V, sample.shape().F, device.options<FlowOptions>());
    flow.step();
    state.SetIterationTime(flow.report().seconds.steps);
    const Iterations& solves = flow.report().iterations;
    state.counters["rotations"] = static_cast<double>(solves.rotations);
    state.counters["positions"] = static_cast<double>(solves.positions);
    state.counters["settling"] = static_cast<double>(solves.settling);
  }
}

void time_sphere(benchmark::State& state, const Sample& sample, const Device& device) {
  warm_up<SphereOptions>(sample, device);
  for ([[maybe_unused]] auto iteration : state) {
    count_outcome(state, sphere(sample.shape().V, sample.shape().F, device.options<SphereOptions>()).report);
  }
}

template <class JobOptions>
void time_cleaning(benchmark::State& state, const Sample& sample, const Device& device) {
  const test::Shape noisy = sample.family == "spot" ? with_noise(sample.shape(), 0.2) : sample.shape();
  const auto options = device.options<JobOptions>();
  if (!device.is_host()) detail::run(view_of(noisy), options);
  for ([[maybe_unused]] auto iteration : state)
    count_outcome(state, detail::run(view_of(noisy), options).report);
}

void time_remesh(benchmark::State& state, const Sample& sample, const Device& device) {
  warm_up<RemeshOptions>(sample, device);
  for ([[maybe_unused]] auto iteration : state)
    count_outcome(state, remesh(sample.shape().V, sample.shape().F, device.options<RemeshOptions>()).report);
  state.counters["vertices"] = static_cast<double>(sample.shape().V.rows());
}

template <class JobOptions>
void time_list(benchmark::State& state, const Sample& /*crowd*/, const Device& device) {
  std::vector<MeshView> meshes;
  for (const test::Shape& blob : blobs()) meshes.push_back(view_of(blob));
  if (!device.is_host()) run_list(meshes, device.options<JobOptions>());
  for ([[maybe_unused]] auto iteration : state)
    count_outcome(state, run_list(meshes, device.options<JobOptions>()).back().report);
}

}  // namespace

void add_job_benchmarks() {
  for (const Device& device : usable_devices()) {
    for (const DescentCase& job : descent_cases()) {
      add("descent/" + job.name + '/' + device.label, [=](benchmark::State& state) {
        time_descent(state, job, device);
      })->UseRealTime();
    }
    add_case("flow_list", {"crowd", 0}, device, time_list<FlowOptions>)->UseRealTime();
    add_case("fair_list", {"crowd", 0}, device, time_list<FairOptions>)->UseRealTime();
    for (const Sample& sample : samples()) {
      add_case("flow", sample, device, time_flow)->UseRealTime();
      add_case("setup", sample, device, time_setup)->UseManualTime();
      add_case("first_step", sample, device, time_first_step)->UseManualTime();
      add_case("sphere", sample, device, time_sphere)->UseRealTime();
      add_case("fair", sample, device, time_cleaning<FairOptions>)->UseRealTime();
      add_case("remesh", sample, device, time_remesh)->UseRealTime();
      add_case("denoise", sample, device, time_cleaning<DenoiseOptions>)->UseRealTime();
    }
  }
}

}  // namespace flo::bench
