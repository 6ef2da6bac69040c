#pragma once

#include <cmath>
#include <locale>
#include <sstream>
#include <string>

namespace flo::detail {

/// Three significant digits, for a message.
inline std::string short_text(double number) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text.precision(3);
  text << number;
  return text.str();
}

inline std::string percent(double share) { return std::to_string(std::lround(100 * share)) + "%"; }

}  // namespace flo::detail
