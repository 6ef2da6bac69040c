#pragma once

namespace flo {

inline constexpr const char* version = "0.2.0";

}  // namespace flo
