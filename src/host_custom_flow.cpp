#include "flo/detail/custom_flow/job.hpp"

#include "compile_job.hpp"
#include "flo/host/backend.hpp"

FLO_COMPILE_JOB(HostBackend, CustomRequest)
