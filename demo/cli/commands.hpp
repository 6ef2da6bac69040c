#pragma once

#include "arguments.hpp"
#include "console.hpp"

namespace flo::cli {

Outcome run_job_command(const Arguments& arguments, Console& console);
Outcome run_export(const Arguments& arguments, Console& console);
Outcome run_batch_command(const Arguments& arguments, Console& console);
Outcome run_cortex_command(const Arguments& arguments, Console& console);
Outcome run_resample(const Arguments& arguments, Console& console);
Outcome run_info(const Arguments& arguments, Console& console);
Outcome run_compare(const Arguments& arguments, Console& console);
Outcome run_render(const Arguments& arguments, Console& console);
Outcome run_devices(const Arguments& arguments, Console& console);

}  // namespace flo::cli
