#pragma once

#include <cstddef>
#include <string>

namespace flo {

struct DeviceInfo {
  /// What `Options::device` takes.
  std::string name;
  std::string description;
  /// In bytes; 0 if unknown.
  std::size_t memory = 0;
  bool usable = false;
  /// Why it is not usable.
  std::string reason;
};

}  // namespace flo
