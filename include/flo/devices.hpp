#pragma once

#include <vector>

#include "flo/detail/engine/dispatch.hpp"
#include "flo/types/device_info.hpp"

#ifndef FLO_LINKED
#include "flo/host/description.hpp"
#endif

namespace flo {
inline namespace FLO_LINKAGE {

#ifdef FLO_LINKED

/// The host, then each GPU. Without a GPU there is one unusable entry, "cuda", that gives the reason.
std::vector<DeviceInfo> devices();

/// Finished jobs leave their GPU memory in a cache for the next. This gives it back to the driver.
void release_cached_memory();

#else

inline std::vector<DeviceInfo> devices() {
  return {detail::describe_host(), {"cuda", "", 0, false, detail::without_library}};
}

inline void release_cached_memory() {}

#endif

}  // namespace FLO_LINKAGE
}  // namespace flo
