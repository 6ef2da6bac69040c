#pragma once

// Faults in data that no job needs. They cost a warning, and the mesh is read all the same.

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "flo/io/detail/scanner.hpp"
#include "flo/io/detail/source.hpp"

namespace flo::detail::files {

/// Those of a text file, with one warning for each kind.
class Flaws {
 public:
  /// `what` must be a literal.
  void note(const Scanner& at, std::string_view what) { add({what, at.offset(), at.offset()}); }

  void add(const Flaws& later) {
    for (const Flaw& flaw : later.flaws_) add(flaw);
  }

  /// The next word as a number, which may be NaN. It is NaN too if the word is missing or is no number.
  double number(Scanner& text, std::string_view what) {
    const std::optional<double> value = text.optional_number();
    if (!value) note(text, what);
    return value.value_or(NAN);
  }

  Vec3 normal(Scanner& text) {
    const auto next = [&] { return number(text, "a normal is not three numbers, and is taken as unknown"); };
    return {next(), next(), next()};
  }

  double uv(const Scanner& at, double value) {
    if (std::isfinite(value)) return value;
    note(at, "a texture coordinate is missing or is not a finite number, and is taken as 0");
    return 0;
  }

  void report(Source& source) const {
    const Scanner file(source.bytes);
    const auto line_at = [&](std::size_t offset) { return std::to_string(file.part(offset, offset).line()); };
    for (const Flaw& flaw : flaws_) {
      const std::string first = line_at(flaw.first);
      const std::string last = line_at(flaw.last);
      source.warnings.push_back("line " + first + ": " + std::string(flaw.what) +
                                (last == first ? "" : "; the last such line is " + last));
    }
  }

 private:
  struct Flaw {
    std::string_view what;
    /// Offsets in the file.
    std::size_t first;
    std::size_t last;
  };

  void add(const Flaw& flaw) {
    const auto known = std::find_if(flaws_.begin(), flaws_.end(),
                                    [&](const Flaw& other) { return other.what == flaw.what; });
    if (known == flaws_.end()) return flaws_.push_back(flaw);
    known->last = flaw.last;
  }

  std::vector<Flaw> flaws_;
};

inline void zero_unsound_uvs(Source& source) {
  std::int64_t count = 0;
  for (Uv& uv : source.uvs.values) {
    if (std::isfinite(uv[0]) && std::isfinite(uv[1])) continue;
    uv = {0, 0};
    ++count;
  }
  if (count > 0)
    source.warnings.push_back(counted(count, "texture coordinate is", "texture coordinates are") +
                              " not finite, and taken as 0");
}

inline void warn_of_closing_nuls(Source& source) {
  if (without_closing_nuls(source.bytes).size() < source.bytes.size())
    source.warnings.emplace_back("the text ends in a NUL byte, which is ignored");
}

}  // namespace flo::detail::files
