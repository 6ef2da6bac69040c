#include <algorithm>
#include <cmath>
#include <filesystem>
#include <string_view>
#include <utility>
#include <vector>

#include "target_files.hpp"

#include "file_job/number_files.hpp"
#include "flo/io/detail/scanner.hpp"
#include "message.hpp"

namespace flo::detail {
namespace {

double finite_number(std::string_view word) {
  const double number = files::to_number(word).value_or(NAN);
  if (!std::isfinite(number)) throw InputError(text("'", printable(word), "' is not a finite number"));
  return number;
}

Index vertex_from(std::string_view word, Eigen::Index count, const char* owner) {
  const double number = finite_number(word);
  if (number == std::floor(number) && number >= 0 && number < static_cast<double>(count))
    return static_cast<Index>(number);
  throw InputError(
      text("there is no vertex ", printable(word), "; the ", owner, "'s are numbered 0 to ", count - 1));
}

Target target_from(const std::vector<std::string_view>& words, Index vertex_count,
                   const Coordinates* places) {
  if (words.size() == 2 && places != nullptr) {
    const auto place = places->row(vertex_from(words[1], places->rows(), "template"));
    return {vertex_from(words[0], vertex_count, "mesh"), {place[0], place[1], place[2]}};
  }
  if (words.size() != 4) {
    throw InputError(text("expected a vertex and ", places != nullptr ? "the template's vertex or " : "",
                          "its x, y and z, but found ", words.size(),
                          " values; write decimals with a point"));
  }
  return {vertex_from(words[0], vertex_count, "mesh"),
          {finite_number(words[1]), finite_number(words[2]), finite_number(words[3])}};
}

}  // namespace

std::vector<Target> read_targets(const std::filesystem::path& path, Index vertex_count,
                                 const Coordinates* places) {
  const auto is_number = [](std::string_view word) { return files::to_number(word).has_value(); };
  std::vector<Target> targets;
  bool is_first = true;
  for (const Line& line : lines_of(path)) {
    const std::vector<std::string_view> words = words_of(line.text);
    if (words.empty() ||
        (std::exchange(is_first, false) && std::none_of(words.begin(), words.end(), is_number)))
      continue;
    try {
      targets.push_back(target_from(words, vertex_count, places));
    } catch (const InputError& error) {
      throw InputError(text(path.string(), ": line ", line.number, ": ", error.what()));
    }
  }
  if (targets.empty())
    throw InputError(path.string() + (places != nullptr ? ": it has no landmarks" : ": it has no targets"));
  return targets;
}

}  // namespace flo::detail
