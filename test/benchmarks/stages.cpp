// Each stage of the first step, the finest level's products, and the copy that bounds them.

#include <array>
#include <memory>
#include <string>
#include <utility>

#include "cases.hpp"
#include "flo/detail/engine/device_name.hpp"

namespace flo::bench {
namespace {

constexpr std::array<std::pair<const char*, Stage>, 8> named_stages{{
    {"stage/project", Stage::project},
    {"stage/dirac_assembly", Stage::dirac_assembly},
    {"stage/rotation_solve", Stage::rotation_solve},
    {"stage/positions", Stage::positions},
    {"stage/settle", Stage::settle},
    {"stage/measure", Stage::measure},
    {"bandwidth/laplacian", Stage::laplacian_product},
    {"bandwidth/dirac", Stage::dirac_product},
}};

/// The benchmarks of one mesh and device run one after another, and share their set-up.
struct LatestStages {
  std::string key;
  std::unique_ptr<Stages> stages;

  Stages& of(const Sample& sample, const Device& device) {
    if (!stages || key != sample.label() + device.label) {
      const MeshView mesh = view_of(sample.shape());
      stages.reset();
      stages = device.back_end->stages(detail::placement_for({}, mesh, device.options<Options>()), mesh);
      key = sample.label() + device.label;
    }
    return *stages;
  }
};

template <class Measure>
void record_timings(benchmark::State& state, Measure measure) {
  double bytes = 0;
  for ([[maybe_unused]] auto iteration : state) {
    const Timing timing = measure();
    state.SetIterationTime(timing.seconds);
    bytes += timing.bytes;
  }
  if (bytes > 0) state.counters["bytes_per_second"] = {bytes, benchmark::Counter::kIsRate};
}

void add_stages_of(const Sample& sample, const Device& device) {
  // Made after CUDA has started, so that it is destroyed before CUDA ends.
  static LatestStages latest;
  for (const auto& [group, stage] : named_stages) {
    const auto body = [stage = stage](benchmark::State& state, const Sample& mesh, const Device& where) {
      Stages& stages = latest.of(mesh, where);
      stages.time(stage);
      record_timings(state, [&] { return stages.time(stage); });
    };
    benchmark::internal::Benchmark* added = add_case(group, sample, device, body)->UseManualTime();
    // Their time is that of one product in a run of many, so a minimum time would be spent many times over.
    if (stage == Stage::laplacian_product || stage == Stage::dirac_product) added->Iterations(5);
  }
}

void add_copy(const Device& device) {
  const auto body = [device](benchmark::State& state) {
    detail::Placement placement;
    placement.threads = device.threads;
    record_timings(state, [&] { return device.back_end->time_copy(placement); });
  };
  add("bandwidth/copy/" + device.label, body)->UseManualTime()->Iterations(1);
}

}  // namespace

void add_stage_benchmarks() {
  for (const Device& device : usable_devices()) {
    for (const Sample& sample : samples()) add_stages_of(sample, device);
    add_copy(device);
  }
}

}  // namespace flo::bench
