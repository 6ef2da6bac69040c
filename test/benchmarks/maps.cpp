// The jobs for maps and brains, without the time for files.

#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <string>

#include "cases.hpp"
#include "flo/flo.hpp"

namespace flo::bench {
namespace {

template <class Run>
void time_report(benchmark::State& state, const Device& device, Run run) {
  if (!device.is_host()) run();
  for ([[maybe_unused]] auto iteration : state) {
    const Report report = run();
    state.SetIterationTime(report.seconds.setup + report.seconds.steps);
    state.counters["vertices"] = report.vertices;
    state.counters["distortion"] = report.distortion;
  }
}

template <class JobOptions>
void add_job(const std::string& name, const std::function<test::Shape()>& make, const Device& device,
             const JobOptions& options) {
  add(name + '/' + device.label, [=](benchmark::State& state) {
    const test::Shape shape = make();
    time_report(state, device, [&] { return detail::run(view_of(shape), options).report; });
  })->UseManualTime();
}

void time_hemisphere(benchmark::State& state, const Device& device) {
  const std::filesystem::path folder =
      std::filesystem::temp_directory_path() / ("flo-study-" + std::to_string(std::random_device()()));
  create_directories(folder / "surf");
  auto options = device.options<CortexOptions>();
  options.template_folder = brains().value() / "fsaverage";
  time_report(state, device, [&] {
    return run_file(FileJob(options), *brains() / "subject1/surf/lh.white", folder / "surf/lh.sphere.reg")
        .report;
  });
  remove_all(folder);
}

/// A square of 700 by 700 vertices.
test::Shape wavy_grid() {
  constexpr Index side = 700;
  test::Shape grid{Positions(side * side, 3), Triangles(2 * (side - 1) * (side - 1), 3)};
  Index face = 0;
  for (Index i = 0; i < side * side; ++i) {
    const auto [row, column] = std::div(i, side);
    const double x = 1.0 * row / side;
    const double y = 1.0 * column / side;
    grid.V.row(i) << x, y, 0.08 * std::sin(12 * x) * std::cos(9 * y);
    if (row + 1 == side || column + 1 == side) continue;
    grid.F.row(face++) << i, i + side, i + side + 1;
    grid.F.row(face++) << i, i + side + 1, i + 1;
  }
  return grid;
}

}  // namespace

void add_map_benchmarks() {
  const auto cortex = [] { return Sample{"cortex", 0}.shape(); };
  const auto bust = [] { return data_mesh("demosthenes-low-res.obj"); };
  for (const Device& device : usable_devices()) {
    if (has_data_mesh("demosthenes-low-res.obj"))
      add_job("flatten/bust/0", bust, device, device.options<FlattenOptions>());
    add_job("flatten/grid/0", wavy_grid, device, device.options<FlattenOptions>());
    auto balanced = device.options<SphereOptions>();
    balanced.area = 1;
    add_job(
        "area_map/spot/4",
        [] {
          return Sample{"spot", 4}.shape();
        },
        device, balanced);
    if (!brains()) continue;
    add_job("area_map/cortex/0", cortex, device, balanced);
    add_job("inflate/cortex/0", cortex, device, device.options<InflateOptions>());
    add("hemisphere/cortex/0/" + device.label, [=](benchmark::State& state) {
      time_hemisphere(state, device);
    })->UseManualTime();
  }
}

}  // namespace flo::bench
