#pragma once

#include "bindings.hpp"
#include "flo/named_job.hpp"

namespace flo::python {

class MeshArrays;

/// For Options::interrupt. Ctrl-C leaves by its exception.
bool heed_signals();

using RunOnArrays = std::function<Report(NamedJob&, const MeshView&, const View<double>& result)>;

/// The positions, in the memory that V is in, and the report. Python handles its signals meanwhile, and hears
/// of the progress. Its exceptions end the job.
nb::tuple run_on_arrays(NamedJob job, const MeshArrays& arrays, nb::handle progress, const RunOnArrays& run);

}  // namespace flo::python
