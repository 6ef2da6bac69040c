#include "commands.hpp"
#include "flo/resample.hpp"
#include "outcome.hpp"
#include "text.hpp"

namespace flo::cli {

Outcome run_resample(const Arguments& arguments, Console& console) {
  const Resampling& own = arguments.resampling;
  console.show_status("resampling");
  const Report report = resample_file(arguments.input, arguments.output, own.from, own.to,
                                      {arguments.options, own.average, own.labels, {}, own.sum},
                                      /*as_labels=*/false, arguments.allowed_folders, own.mask);
  console.warn(report.warnings);
  return {{{"device", report.device},
           {"vertices", report.vertices},
           {"triangles", report.triangles},
           {"converged", report.converged()},
           {"status", name_of(report.status)},
           {"seconds", {{"setup", report.seconds.setup}, {"steps", report.seconds.steps}}},
           {"warnings", report.warnings}},
          arguments.quiet
              ? ""
              : text("Wrote ", arguments.output.string(), ", for ", report.vertices, " vertices\n")};
}

}  // namespace flo::cli
