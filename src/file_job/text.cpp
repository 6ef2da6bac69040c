#include "flo/text.hpp"

#include <cmath>
#include <iomanip>
#include <map>

#include "file_job/vertex_files.hpp"
#include "flo/io/detail/scanner.hpp"
#include "message.hpp"

namespace flo {

std::optional<double> parse_number(std::string_view word) { return detail::files::to_number(word); }

std::optional<std::size_t> parse_size(std::string_view word) {
  const std::map<std::string, double> units{{"", 1},         {"b", 1},       {"kb", 1e3},     {"mb", 1e6},
                                            {"gb", 1e9},     {"tb", 1e12},   {"k", 0x1p10},   {"m", 0x1p20},
                                            {"g", 0x1p30},   {"t", 0x1p40},  {"kib", 0x1p10}, {"mib", 0x1p20},
                                            {"gib", 0x1p30}, {"tib", 0x1p40}};
  double number = 0;
  const char* end = word.data() + word.size();
  const char* stop = detail::files::read_decimal(word.data(), end, number);
  if (stop == nullptr) return std::nullopt;
  std::string name;
  for (; stop != end; ++stop) {
    if (*stop != ' ' && *stop != '\t') name += detail::files::lower(*stop);
  }
  const auto unit = units.find(name);
  if (unit == units.end() || !(number >= 0 && number * unit->second < 0x1p63)) return std::nullopt;
  return static_cast<std::size_t>(std::ceil(number * unit->second));
}

std::vector<Index> read_indices(const std::filesystem::path& path, Index vertex_count) {
  return detail::read_vertices(path, nullptr, vertex_count, [](const std::string& /*warning*/) {});
}

std::string on_one_line(std::string_view message) {
  std::string shown;
  for (std::size_t i = 0; i < message.size(); ++i) {
    const int code = static_cast<unsigned char>(message[i]);
    // UTF-8 spells the second set of control characters C2 80 to C2 9F.
    const auto is_second_set = [&](std::size_t at) {
      return at + 1 < message.size() && message[at] == '\xc2' && (message[at + 1] & 0xe0) == 0x80;
    };
    const bool is_control = code < ' ' || code == 0x7f || is_second_set(i) || (i > 0 && is_second_set(i - 1));
    shown += is_control ? detail::text("\\x", std::hex, std::setfill('0'), std::setw(2), code)
                        : std::string(1, message[i]);
  }
  return shown;
}

}  // namespace flo
