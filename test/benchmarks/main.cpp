// docs/performance.md and docs/quality.md say what is measured, and how the benchmarks are named.

#include <cstddef>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

#include "baselines.hpp"
#include "cases.hpp"
#include "flo/devices.hpp"

namespace flo::bench {
namespace {

std::string processor_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    const std::size_t colon = line.find(": ");
    if (line.rfind("model name", 0) == 0 && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "unknown";
}

void describe_machine() {
  const std::vector<DeviceInfo> all = devices();
  benchmark::AddCustomContext("processor", processor_name());
  benchmark::AddCustomContext("host", all.at(0).description);
  if (all.at(1).usable) benchmark::AddCustomContext("gpu", all.at(1).description);
  benchmark::AddCustomContext("blas", describe_blas());
  benchmark::AddCustomContext("compiler", __VERSION__);
}

}  // namespace
}  // namespace flo::bench

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  flo::bench::describe_machine();
  flo::bench::add_job_benchmarks();
  flo::bench::add_map_benchmarks();
  flo::bench::add_contact_benchmarks();
  flo::bench::add_problem_benchmarks();
  flo::bench::add_stage_benchmarks();
  flo::bench::add_quality_benchmarks();
  // Last, because OpenBLAS's threads spin for a while after their work.
  flo::bench::add_baseline_benchmarks();
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
} catch (const std::exception& error) {
  std::cerr << "flo-benchmarks: " << error.what() << '\n';
  return 1;
}
