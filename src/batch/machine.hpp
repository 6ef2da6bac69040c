#pragma once

// From a list of names, and numbers of threads and workers, to the scheduler's devices and sizes.

#include <string>
#include <vector>

#include "device.hpp"
#include "flo/batch_plan.hpp"

namespace flo::detail::batch {

/// Throws DeviceError if one that was named cannot be used.
std::vector<Device> choose_devices(const std::string& list, int threads, int workers,
                                   std::vector<std::string>& warnings);

/// Roughly, from each input's size and header; 0 where it cannot be read.
std::vector<double> estimate_triangles(const std::vector<BatchTask>& tasks);

/// A device that takes whole meshes, in a process of its own.
Device remote_device(const BatchDevice& device, int meshes_at_once);

}  // namespace flo::detail::batch
