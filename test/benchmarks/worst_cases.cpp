// Inputs on which a careless method takes quadratic time. Each benchmark reports how its time grows.

#include <benchmark/benchmark.h>

#include <sstream>

#include "flo/inspect.hpp"
#include "flo/io/mesh_file.hpp"
#include "support/outlines.hpp"
#include "support/shapes.hpp"

namespace flo::test {
namespace {

void read_polygon(benchmark::State& state, Outline (*outline_of)(int)) {
  const Outline outline = outline_of(static_cast<int>(state.range()));
  std::ostringstream text;
  text.precision(17);
  for (const Eigen::Vector2d& corner : outline) text << "v " << corner.x() << ' ' << corner.y() << " 0\n";
  text << 'f';
  for (std::size_t i = 1; i <= outline.size(); ++i) text << ' ' << i;
  for ([[maybe_unused]] auto iteration : state)
    benchmark::DoNotOptimize(io::parse("polygon.obj", text.str()));
  state.SetComplexityN(state.range());
}

void inspect_shape(benchmark::State& state, Shape (*shape_of)(Index)) {
  const Shape shape = shape_of(static_cast<Index>(state.range()));
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(inspect(shape.V, shape.F));
  state.SetComplexityN(state.range());
}

const bool worst_cases_are_registered = [] {
  const auto add = [](const std::string& name, auto* function, auto* make) {
    benchmark::RegisterBenchmark(("worst_cases/" + name).c_str(), function, make)
        ->Arg(10'000)
        ->Arg(30'000)
        ->Arg(100'000)
        ->Unit(benchmark::kMillisecond)
        ->Complexity();
  };
  for (const auto& [name, make] : awkward_outlines) add(name, read_polygon, make);
  add("fan", inspect_shape, crowded_fan);
  add("book", inspect_shape, crowded_book);
  return true;
}();

}  // namespace
}  // namespace flo::test
