#pragma once

#include <algorithm>
#include <iomanip>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

namespace flo::cli {

template <class... Pieces>
std::string text(const Pieces&... pieces) {
  std::ostringstream stream;
  (stream << ... << pieces);
  return stream.str();
}

inline std::string fixed(double value, int decimals) {
  return text(std::fixed, std::setprecision(decimals), value);
}

inline std::string joined(const std::vector<std::string>& words, const std::string& separator) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : separator) + word;
  return line;
}

inline std::string with_spaces(std::string key) {
  std::replace(key.begin(), key.end(), '_', ' ');
  return key;
}

using Rows = std::vector<std::pair<std::string, std::string>>;

/// One line for each label, with the values in a column.
inline std::string table(const Rows& rows) {
  std::size_t width = 0;
  for (const auto& row : rows) width = std::max(width, row.first.size());
  std::string lines;
  for (const auto& [label, value] : rows) lines += text(std::left, std::setw(width + 2), label, value, '\n');
  return lines;
}

}  // namespace flo::cli
