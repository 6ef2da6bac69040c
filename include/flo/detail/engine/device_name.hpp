#pragma once

#include <charconv>
#include <string>
#include <string_view>

#include "flo/detail/core/placement.hpp"
#include "flo/host/threads.hpp"
#include "flo/types/errors.hpp"
#include "flo/types/options.hpp"

namespace flo::detail {

struct DeviceName {
  enum class Kind { automatic, host, cuda };
  Kind kind = Kind::automatic;
  int index = 0;
};

inline DeviceName parse_device(std::string_view name) {
  if (name == "auto") return {};
  if (name == "host") return {DeviceName::Kind::host};
  if (name == "cuda") return {DeviceName::Kind::cuda};
  constexpr std::string_view prefix = "cuda:";
  if (name.substr(0, prefix.size()) == prefix) {
    int index = -1;
    const char* end = name.data() + name.size();
    const auto parsed = std::from_chars(name.data() + prefix.size(), end, index);
    if (parsed.ptr == end && index >= 0) return {DeviceName::Kind::cuda, index};
  }
  throw OptionError("there is no device '" + std::string(name) + "'; use auto, host, cuda or cuda:N");
}

/// The GPU that holds part of the mesh, or -1.
inline int resident_device(const MeshView& mesh) {
  return mesh.positions.cuda_device >= 0 ? mesh.positions.cuda_device : mesh.triangles.cuda_device;
}

inline Placement placement_for(const DeviceName& device, const MeshView& mesh, const Options& options) {
  check_threads(options.threads);
  // About a tenth of what a job needs: few allocations, and little left unused in the last.
  const std::size_t chunk_bytes = (std::size_t{1} << 18) + 48 * static_cast<std::size_t>(mesh.triangles.rows);
  return {device.index, options.cuda_stream, options.threads, options.memory_limit, chunk_bytes, nullptr};
}

}  // namespace flo::detail
