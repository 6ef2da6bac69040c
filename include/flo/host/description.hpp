#pragma once

#include <string>

#include "flo/host/instruction_sets.hpp"
#include "flo/host/memory.hpp"
#include "flo/host/threads.hpp"
#include "flo/types/device_info.hpp"

namespace flo::detail {

inline DeviceInfo describe_host() {
  const int threads = available_threads(0);
  const std::string text = std::to_string(threads) + (threads == 1 ? " thread, " : " threads, ");
  return {"host", text + instruction_set_name(), HostMemory::total_bytes(), true, ""};
}

}  // namespace flo::detail
