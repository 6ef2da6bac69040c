#pragma once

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

}  // namespace flo::detail
