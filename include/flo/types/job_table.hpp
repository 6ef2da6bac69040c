#pragma once

// The one description of a job and its options. Each job's header has a `table_of` for its options, from
// which the checks, the tool, batch records, Python and the viewer all work.

#include <cmath>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "flo/detail/core/short_text.hpp"
#include "flo/types/errors.hpp"
#include "flo/types/options.hpp"
#include "flo/types/target.hpp"

namespace flo {

/// The numbers that an option takes. They are always finite.
struct Range {
  double least = -HUGE_VAL;
  double most = HUGE_VAL;
  /// If this is given, the two ends are left out, and it says why.
  const char* why_open = nullptr;

  [[nodiscard]] bool has(double value) const {
    return std::isfinite(value) &&
           (why_open != nullptr ? least < value && value < most : least <= value && value <= most);
  }

  [[nodiscard]] std::string text() const {
    using detail::short_text;
    if (why_open != nullptr)
      return "above " + short_text(least) + " and under " + short_text(most) + " (" + why_open + ")";
    if (std::isfinite(most)) return "from " + short_text(least) + " to " + short_text(most);
    return std::isfinite(least) ? "finite and at least " + short_text(least) : "finite";
  }
};

inline constexpr Range not_negative{0};

/// Two files of values that should match. `own` may also name a vertex property of the surface's file.
struct FeatureFiles {
  std::filesystem::path own;
  std::filesystem::path of_template;
  double weight = 1;
};

/// A row of a job's table. Rows of one name are the forms that one option takes, such as a number or a file.
struct Option {
  struct Weights {
    std::vector<FeatureFiles>* features;
  };
  /// The member that holds the value, and so the type and the default. A path that is not optional must be
  /// given.
  using Field =
      std::variant<bool*, double*, std::optional<double>*, std::optional<int>*, std::vector<double>*,
                   std::string*, std::optional<std::string>*, std::optional<Element>*, std::filesystem::path*,
                   std::optional<std::filesystem::path>*, std::vector<Target>*, std::vector<FeatureFiles>*,
                   Weights>;
  /// What a batch makes of the value.
  enum class Role { decides_result, names_output, chooses_inputs };

  /// Python's keyword. The tool's option has dashes for its underscores.
  const char* name;
  Field field;
  /// Stands for the value in the tool's help. A switch has none, unless that word turns it on. Nor has an
  /// option that text cannot give.
  const char* placeholder;
  const char* help;
  Range range = {};
  Role role = Role::decides_result;
  /// An option that cannot be given along with this one.
  const char* excludes = nullptr;

  [[nodiscard]] bool takes_number() const {
    return std::holds_alternative<double*>(field) || std::holds_alternative<std::optional<double>*>(field) ||
           std::holds_alternative<std::optional<int>*>(field) ||
           std::holds_alternative<std::vector<double>*>(field);
  }

  /// Nothing if it is not set, or is not one number.
  [[nodiscard]] std::optional<double> number() const {
    if (const auto* plain = std::get_if<double*>(&field)) return **plain;
    if (const auto* real = std::get_if<std::optional<double>*>(&field)) return **real;
    if (const auto* count = std::get_if<std::optional<int>*>(&field)) return **count;
    const auto* list = std::get_if<std::vector<double>*>(&field);
    return list != nullptr && (*list)->size() == 1 ? std::optional((*list)->front()) : std::nullopt;
  }

  /// Throws OptionError if the number is out of range.
  void check(const std::string& spelling) const {
    const std::optional<double> value = number();
    if (value && !range.has(*value))
      throw OptionError(spelling + " must be " + range.text() + ", not " + detail::short_text(*value));
  }
};

/// Of every job that shapes a surface.
inline Option keep_apart_option(bool& field) {
  return {"keep_apart", &field, nullptr, "Whether to make no crossing that the input lacks"};
}

/// It points into the options that it was made from.
struct JobTable {
  const char* name = "";
  const char* summary = "";
  std::vector<Option> options = {};
  /// Null for a job that holds no vertices.
  Held* held = nullptr;
  /// Whether its steps are shapes worth watching.
  bool has_frames = false;
  /// False where the options can suit only one mesh.
  bool suits_batches = true;
};

/// A job without options of its own.
inline JobTable table_of(Options& /*own*/) { return {}; }

/// Throws OptionError for a number that is out of its range.
template <class JobOptions>
void check_ranges(const JobOptions& options) {
  // The table is only read.
  for (const Option& option : table_of(const_cast<JobOptions&>(options)).options) option.check(option.name);
}

}  // namespace flo
