#include "flo/detail/fair/job.hpp"

#include "compile_job.hpp"
#include "flo/host/backend.hpp"

FLO_COMPILE_JOB(HostBackend, FairOptions)
