// The one list of jobs. The builds read it too.
//
// FLO_JOB(unit, folder, options) compiles flo/detail/folder/job.hpp for each back end. Jobs that share code
// should share a unit, so that it is compiled once.
// FLO_COMMAND(options for files, options for arrays or void) offers a job by name to the front ends.

FLO_JOB(descent, flow, FlowOptions)
FLO_COMMAND(FlowOptions, FlowOptions)
FLO_JOB(maps, sphere, SphereOptions)
FLO_COMMAND(SphereOptions, SphereOptions)
FLO_JOB(descent, fair, FairOptions)
FLO_COMMAND(FairOptions, FairOptions)
FLO_JOB(filters, denoise, DenoiseOptions)
FLO_COMMAND(DenoiseOptions, DenoiseOptions)
FLO_JOB(descent, problem, ProblemOptions)
FLO_JOB(descent, minimize, MinimizeOptions)
FLO_COMMAND(MinimizeFileOptions, MinimizeOptions)
FLO_JOB(remeshing, remesh, RemeshOptions)
FLO_COMMAND(RemeshFileOptions, void)
FLO_JOB(descent, fill, FillOptions)
FLO_COMMAND(FillOptions, FillOptions)
FLO_JOB(filters, spin, SpinRequest)
FLO_COMMAND(SpinFileOptions, void)
FLO_JOB(maps, flatten, FlattenOptions)
FLO_COMMAND(FlattenOptions, FlattenOptions)
FLO_JOB(maps, inflate, InflateOptions)
FLO_COMMAND(InflateFileOptions, InflateOptions)
FLO_JOB(maps, register, RegisterRequest)
FLO_COMMAND(RegisterFileOptions, void)
FLO_COMMAND(CortexOptions, void)
FLO_JOB(maps, resample, ResampleRequest)
FLO_JOB(filters, energies, EnergiesRequest)
FLO_JOB(filters, custom_flow, CustomRequest)
FLO_JOB(filters, operators, StageOptions)

#undef FLO_JOB
#undef FLO_COMMAND
