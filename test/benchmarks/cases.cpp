#include "cases.hpp"

#include <exception>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "flo/devices.hpp"
#include "flo/host/threads.hpp"
#include "support/data.hpp"

namespace flo::bench {
namespace {

std::optional<std::filesystem::path> data_path(const std::string& file) {
  const auto folder = test::test_data();
  for (const char* kind : {"meshes", "cases"}) {
    if (folder && std::filesystem::exists(*folder / kind / file)) return *folder / kind / file;
  }
  return std::nullopt;
}

test::Shape crowd() {
  const Eigen::Index vertices = blobs().front().V.rows();
  const Eigen::Index faces = blobs().front().F.rows();
  const auto count = static_cast<Eigen::Index>(blobs().size());
  test::Shape all{Positions(count * vertices, 3), Triangles(count * faces, 3)};
  for (Eigen::Index k = 0; k < count; ++k) {
    all.V.middleRows(k * vertices, vertices) = blobs()[k].V;
    all.F.middleRows(k * faces, faces) = blobs()[k].F.array() + static_cast<Index>(k * vertices);
  }
  return all;
}

test::Shape shape_of(const Sample& sample) {
  if (sample.family == "spot") return test::loop_subdivide(test::spot(), sample.level);
  if (sample.family == "bunny")
    return test::shuffled(test::loop_subdivide(data_mesh("bunny.off"), sample.level), 1);
  return sample.family == "crowd" ? crowd() : test::read_shape(brains().value() / "subject1/surf/lh.white");
}

}  // namespace

std::optional<std::filesystem::path> brains() {
  const auto folder = test::test_data();
  return folder && exists(*folder / "brains") ? std::optional(*folder / "brains") : std::nullopt;
}

const std::vector<test::Shape>& blobs() {
  static const std::vector<test::Shape> all = [] {
    std::vector<test::Shape> made;
    for (int k = 0; k < 2000; ++k) {
      const int row = k / 45;
      made.emplace_back(test::bumpy_sphere(3, k)).V.rowwise() += Eigen::RowVector3d(3 * (k % 45), 3 * row, 0);
    }
    return made;
  }();
  return all;
}

const std::vector<Device>& usable_devices() {
  static const std::vector<Device> usable = [] {
    const int all = detail::available_threads(0);
    std::vector<Device> found;
    if (cuda_back_end != nullptr && devices().at(1).usable)
      found.push_back({"cuda", "cuda", all, cuda_back_end});
    found.push_back({"host:1", "host", 1, &host_back_end});
    found.push_back({"host:2", "host", 2, &host_back_end});
    found.push_back({"host:all", "host", all, &host_back_end});
    return found;
  }();
  return usable;
}

const test::Shape& Sample::shape() const {
  static std::map<std::string, test::Shape> made;
  if (made.count(label()) == 0) made[label()] = shape_of(*this);
  return made[label()];
}

std::vector<Sample> samples() {
  std::vector<Sample> all;
  for (int level = 0; level <= 5; ++level) all.push_back({"spot", level});
  for (int level = 0; level <= 3 && has_data_mesh("bunny.off"); ++level) all.push_back({"bunny", level});
  if (brains()) all.push_back({"cortex", 0});
  all.push_back({"crowd", 0});
  return all;
}

bool has_data_mesh(const std::string& file) { return data_path(file).has_value(); }

test::Shape data_mesh(const std::string& file) { return test::read_shape(data_path(file).value()); }

benchmark::internal::Benchmark* add(const std::string& name, Body body) {
  const auto guarded = [body = std::move(body)](benchmark::State& state) {
    try {
      body(state);
    } catch (const std::exception& error) {
      state.SkipWithError(error.what());
    }
  };
  return benchmark::RegisterBenchmark(name.c_str(), guarded)->Unit(benchmark::kMillisecond);
}

benchmark::internal::Benchmark* add_case(const std::string& group, const Sample& sample, const Device& device,
                                         CaseBody body) {
  return add(group + '/' + sample.label() + '/' + device.label,
             [sample, device, body = std::move(body)](benchmark::State& state) {
               state.counters["vertices"] = static_cast<double>(sample.shape().V.rows());
               if (device.is_host()) state.counters["cores"] = device.threads;
               body(state, sample, device);
             });
}

}  // namespace flo::bench
