// flo::Problem beside the job and the built-in term that do the same.

#include "problems.hpp"

#include <cmath>
#include <functional>
#include <string>

#include "cases.hpp"
#include "flo/flo.hpp"

namespace flo::bench {
namespace {

void add_solve(const std::string& name, int level, const Device& device,
               const std::function<Result(const test::Shape&)>& solve) {
  add("problem/" + name + '/' + std::to_string(level) + '/' + device.label, [=](benchmark::State& state) {
    const test::Shape shape = test::ellipsoid(level, 1, 1, 0.35);
    if (!device.is_host()) solve(shape);
    for ([[maybe_unused]] auto iteration : state) {
      const Report report = solve(shape).report;
      state.counters["vertices"] = report.vertices;
      state.counters["energy"] = report.energy;
      state.counters["descents"] = static_cast<double>(report.named_iterations.at("descent"));
    }
  })->UseRealTime();
}

/// A vesicle that keeps its volume, and whose tension works against the curvature that it prefers.
Result tense_vesicle(const test::Shape& shape, const Device& device, const Term& area) {
  Problem problem(shape.V, shape.F, device.options<ProblemOptions>());
  problem.add(terms::Helfrich{1.5});
  problem.add(area, 0.5);
  problem.hold(constraints::Volume());
  return problem.solve();
}

/// The poles of a vesicle are drawn 4 radii apart, and a tube forms.
Result tether(const Device& device) {
  const test::Shape shape = test::ellipsoid(4, 1, 1, 1.9);
  const double radius = std::sqrt(inspect(shape.V, shape.F).area / (2 * test::full_turn));
  Index low = 0;
  Index high = 0;
  const double bottom = shape.V.col(2).minCoeff(&low);
  shape.V.col(2).maxCoeff(&high);
  auto options = device.options<MinimizeOptions>();
  options.volume = 0.9;
  options.remesh = true;
  options.targets = {{low, {0, 0, bottom}}, {high, {0, 0, bottom + 4 * radius}}};
  return minimize(shape.V, shape.F, options);
}

}  // namespace

void add_problem_benchmarks() {
  for (const Device& device : usable_devices()) {
    add_solve("tether", 4, device, [=](const test::Shape& /*cell*/) { return tether(device); });
    for (const int level : {4, 6, 8}) {
      add_solve("cell_by_minimize", level, device, [=](const test::Shape& shape) {
        auto options = device.options<MinimizeOptions>();
        options.volume = 0.65;
        return minimize(shape.V, shape.F, options);
      });
    }
    for (const int level : {4, 6}) {
      add_solve("cell", level, device, [=](const test::Shape& shape) {
        Problem problem(shape.V, shape.F, device.options<ProblemOptions>());
        problem.add(terms::Helfrich());
        problem.hold(constraints::reduced_volume(0.65));
        return problem.solve();
      });
      add_solve("tension", level, device,
                [=](const test::Shape& shape) { return tense_vesicle(shape, device, terms::Tension()); });
      add_solve("tension_by_lambda", level, device, [=](const test::Shape& shape) {
        return tense_vesicle(shape, device, device.is_host() ? area_as_a_lambda() : area_on_cuda());
      });
    }
  }
}

}  // namespace flo::bench
