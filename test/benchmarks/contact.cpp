// What it costs to keep a surface apart.

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "cases.hpp"
#include "contact/piercing.hpp"
#include "flo/detail/core/stopwatch.hpp"
#include "flo/flo.hpp"
#include "support/noise.hpp"

namespace flo::bench {
namespace {

/// Runs the job with and without in turn, and counts the median milliseconds of each.
template <class JobOptions>
void add_both_ways(const std::string& name, const Device& device, const std::function<test::Shape()>& make,
                   JobOptions options = {}) {
  static_cast<Options&>(options) = device.options<Options>();
  add("apart/" + name + '/' + device.label, [=](benchmark::State& state) mutable {
    const test::Shape shape = make();
    state.counters["vertices"] = static_cast<double>(shape.V.rows());
    for ([[maybe_unused]] auto iteration : state) {
      std::vector<std::vector<double>> times(2);
      for (int turn = 0; turn < (device.is_host() ? 6 : 18); ++turn) {
        options.keep_apart = turn % 2 == 0;
        const detail::Stopwatch stopwatch;
        benchmark::DoNotOptimize(detail::run(view_of(shape), options));
        times[turn % 2].push_back(1e3 * stopwatch.seconds());
      }
      for (std::vector<double>& own : times) std::sort(own.begin(), own.end());
      state.counters["kept_ms"] = times[0][times[0].size() / 2];
      state.counters["free_ms"] = times[1][times[1].size() / 2];
    }
  })->Iterations(1);
}

}  // namespace

void add_contact_benchmarks() {
  for (const Device& device : usable_devices()) {
    const Sample spot{"spot", device.is_host() ? 3 : 4};
    const auto noisy = [=] { return with_noise(spot.shape(), 0.2); };
    add_both_ways<FlowOptions>("flow", device, [=] { return spot.shape(); });
    add_both_ways<FairOptions>("fair", device, noisy);
    add_both_ways<DenoiseOptions>("denoise", device, noisy);
    add_both_ways(
        "cell", device, [] { return test::ellipsoid(4, 1, 1, 0.35); }, MinimizeOptions{{}, 0.65});
    add_both_ways(
        "fine_cell", device, [] { return test::ellipsoid(6, 1, 1, 0.35); }, MinimizeOptions{{}, 0.65});
    add_both_ways<MinimizeOptions>("knot", device, [] { return test::trefoil(220, 14); });
    add_case(
        "crossings", {"spot", 4}, device,
        [](benchmark::State& state, const Sample& sample, const Device& own) {
          const MeshView mesh = view_of(sample.shape());
          for ([[maybe_unused]] auto iteration : state)
            state.SetIterationTime(
                own.back_end->time_crossings(detail::placement_for({}, mesh, own.options<Options>()), mesh)
                    .seconds);
        })
        ->UseManualTime();
  }
}

}  // namespace flo::bench
