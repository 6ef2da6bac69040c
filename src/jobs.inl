// The one list of jobs: each one's folder in flo/detail, and its options. The builds read it too, and compile
// job.cpp.in for every line and back end. The linter reads all as one unit, so a job must come after those
// that leave something to it in jobs/.

FLO_JOB(flow, FlowOptions)
FLO_JOB(fair, FairOptions)
FLO_JOB(denoise, DenoiseOptions)
FLO_JOB(minimize, MinimizeOptions)
FLO_JOB(flatten, FlattenOptions)
FLO_JOB(inflate, InflateOptions)
FLO_JOB(register, RegisterRequest)
FLO_JOB(sphere, SphereOptions)
FLO_JOB(resample, ResampleRequest)
FLO_JOB(energies, EnergiesRequest)
FLO_JOB(spin, SpinRequest)
FLO_JOB(custom_flow, CustomRequest)
FLO_JOB(operators, StageOptions)
