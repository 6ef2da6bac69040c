#pragma once

#include <locale>
#include <sstream>
#include <string>

namespace flo::detail {

/// The pieces as a stream shows them, whatever the caller's locale.
template <class... Pieces>
std::string text(const Pieces&... pieces) {
  std::ostringstream stream;
  stream.imbue(std::locale::classic());
  (stream << ... << pieces);
  return stream.str();
}

}  // namespace flo::detail
