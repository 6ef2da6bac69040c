#pragma once

// What a job's own command and `batch` share.

#include "arguments.hpp"
#include "console.hpp"
#include "outcome.hpp"

namespace flo::cli {

/// The job that was named, with the common options. It talks to the console, and heeds Ctrl-C.
FileJob job_of(const Arguments& arguments, Console& console);

Json to_json(const FileReport& outcome);

}  // namespace flo::cli
