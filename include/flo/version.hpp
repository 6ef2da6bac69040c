#pragma once

namespace flo {

inline constexpr const char* version = "0.3.0";

}  // namespace flo
