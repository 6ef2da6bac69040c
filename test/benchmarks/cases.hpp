#pragma once

// What the benchmarks run on, and how they are named.

#include <benchmark/benchmark.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "back_end.hpp"
#include "flo/types/options.hpp"
#include "support/shapes.hpp"

namespace flo::bench {

struct Device {
  /// "cuda", "host:1", "host:2" or "host:all".
  std::string label;
  /// As `Options::device` takes it.
  std::string name;
  int threads;
  const BackEnd* back_end;

  [[nodiscard]] bool is_host() const { return name == "host"; }

  template <class JobOptions>
  [[nodiscard]] JobOptions options() const {
    JobOptions options;
    options.device = name;
    options.threads = threads;
    return options;
  }
};

/// The first GPU if it is usable, then the host with one, two and all threads.
const std::vector<Device>& usable_devices();

/// Spot or the shuffled bunny after `level` Loop subdivisions. At level 0 there are also a cortex, and a
/// crowd of 2,000 blobs.
struct Sample {
  std::string family;
  int level;

  [[nodiscard]] std::string label() const { return family + '/' + std::to_string(level); }
  /// Made at first use, and kept.
  [[nodiscard]] const test::Shape& shape() const;
};

std::vector<Sample> samples();

/// Whether FLO_TEST_DATA has this file among its meshes or cases.
bool has_data_mesh(const std::string& file);
test::Shape data_mesh(const std::string& file);
/// Its folder of brains, if it has one.
std::optional<std::filesystem::path> brains();
/// The blobs of the crowd, each with 642 vertices.
const std::vector<test::Shape>& blobs();

inline MeshView view_of(const test::Shape& shape) {
  return {{shape.V.data(), shape.V.rows()}, {shape.F.data(), shape.F.rows()}};
}

using Body = std::function<void(benchmark::State&)>;
using CaseBody = std::function<void(benchmark::State&, const Sample&, const Device&)>;

/// An exception fails that benchmark alone.
benchmark::internal::Benchmark* add(const std::string& name, Body body);

/// Named group/family/level/device, and with counters for the vertices and the threads.
benchmark::internal::Benchmark* add_case(const std::string& group, const Sample& sample, const Device& device,
                                         CaseBody body);

void add_job_benchmarks();
void add_map_benchmarks();
void add_contact_benchmarks();
void add_problem_benchmarks();
void add_stage_benchmarks();
void add_quality_benchmarks();
void add_baseline_benchmarks();

}  // namespace flo::bench
