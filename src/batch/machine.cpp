#include "machine.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "flo/devices.hpp"
#include "flo/io/detail/formats.hpp"
#include "gpus.hpp"

namespace flo {
namespace detail::batch {
namespace {

constexpr double gpu_pace = 1.5e-6;
constexpr double core_pace = 15e-6;

/// "auto" is the host and every usable GPU, and "cuda" those GPUs. Any other GPU must be usable.
std::set<std::string> usable_devices(const std::string& name, std::vector<std::string>& warnings) {
  if (name == "host") return {name};
  std::set<std::string> usable;
  if (name == "auto" || name == "cuda") {
    for (const DeviceInfo& device : devices()) {
      if (device.usable && (name == "auto" || device.name != "host")) usable.insert(device.name);
      if (!device.usable && device.name != "cuda")
        warnings.push_back(device.name + " is left out: " + device.reason);
    }
  }
  if (!usable.empty()) return usable;
  const int index = parse_device(name).index;
  refuse_gpu(index, gpu_obstacle(index));
  return {"cuda:" + std::to_string(index)};
}

/// Half of the workers solve, while the others read and write. CUDA feeds a GPU through eight queues, and a
/// thread that waits for one spins, so more than 16 workers, or than there are cores, gain nothing.
Device gpu(const std::string& name, int cores, int workers) {
  constexpr double triangles_to_fill = 160'000;
  if (workers == 0) workers = std::clamp(cores, 4, 16);
  const int units = (workers + 1) / 2;
  return {name, units, workers, /*grain=*/triangles_to_fill / units, gpu_pace};
}

/// Cores do the most with a mesh each. Large meshes get more, which keeps few of them in memory.
Device host(int cores, int workers) {
  return {"host", cores, workers > 0 ? workers : cores + 1, /*grain=*/25'000, core_pace};
}

}  // namespace

std::vector<Device> choose_devices(const std::string& list, int threads, int workers,
                                   std::vector<std::string>& warnings) {
  check_threads(threads);
  if (workers < 0 || workers > 1024) throw OptionError("the number of workers must be from 0 to 1024");
  std::set<std::string> names;
  for (const std::string& name : split_devices(list)) names.merge(usable_devices(name, warnings));
  const bool has_host = names.erase("host") > 0;
  std::vector<Device> chosen;
  int cores = available_threads(threads);
  for (const std::string& name : names) {
    chosen.push_back(gpu(name, available_threads(0) / static_cast<int>(names.size()), workers));
    // A core does more by keeping a GPU fed than by solving.
    if (threads == 0) cores -= chosen.back().workers - chosen.back().workers / 4;
  }
  if (has_host) chosen.push_back(host(std::max(1, cores), workers));
  return chosen;
}

std::vector<double> estimate_triangles(const std::vector<BatchTask>& tasks) {
  std::vector<double> sizes;
  sizes.reserve(tasks.size());
  for (const BatchTask& task : tasks) sizes.push_back(files::estimate_triangles(task.input));
  return sizes;
}

Device remote_device(const BatchDevice& device, int meshes_at_once) {
  const int units = std::max(1, meshes_at_once);
  Device remote{device.name, units, units};
  // Cores that share a mesh do not add up in full.
  remote.pace = device.name == "host" ? core_pace / std::pow(std::max(1, device.threads), 0.6) : gpu_pace;
  return remote;
}

}  // namespace detail::batch

std::vector<std::string> split_devices(const std::string& list) {
  std::vector<std::string> names;
  std::istringstream words(list + ',');
  for (std::string name; std::getline(words, name, ',');) {
    detail::parse_device(name);
    names.push_back(name);
  }
  return names;
}

std::vector<BatchDevice> batch_devices(const std::string& list, int threads) {
  std::vector<std::string> left_out;
  std::vector<BatchDevice> chosen;
  for (const detail::batch::Device& device : detail::batch::choose_devices(list, threads, 1, left_out))
    chosen.push_back({device.name, threads > 0 ? threads : device.units});
  return chosen;
}

}  // namespace flo
