#pragma once

// Between a row of a job's table and the values that front ends have.

#include <string>
#include <vector>

#include "flo/named_job.hpp"

namespace flo::detail {

/// Returns false, and changes nothing, if the value is not of the row's kind.
bool assign(const Option& option, const OptionValue& value);

/// What the words of a command line mean to the row.
OptionValue value_of_words(const Option& option, const std::vector<std::string>& words);

/// Such as "a number"; for a message.
std::string kind_of(const Option& option);
std::string shown(const OptionValue& value);

/// Null for a row that is no path, or is not set.
std::filesystem::path* path_in(const Option& option);

}  // namespace flo::detail
