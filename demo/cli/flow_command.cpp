#include "commands.hpp"
#include "flo/flow.hpp"
#include "interrupt.hpp"
#include "job.hpp"

namespace flo::cli {
namespace {

Result flow_with_frames(const Job& job, const FlowOptions& options) {
  Flow flow(job.positions, job.triangles, options);
  job.save_frame(0, job.positions);
  while (flow.step()) job.save_frame(flow.report().steps, flow.positions());
  Positions last = flow.positions();
  job.save_frame(flow.report().steps, last);
  return {std::move(last), flow.report()};
}

}  // namespace

Outcome run_flow(const Arguments& arguments, Console& console) {
  return run_job(arguments, console, [&](const Job& job) {
    FlowOptions options{job.options, arguments.steps, arguments.tau, job.held, arguments.price};
    options.sphere_map = !job.save_frame;
    options.interrupt = was_interrupted;
    return job.save_frame ? flow_with_frames(job, options) : flow(job.positions, job.triangles, options);
  });
}

}  // namespace flo::cli
