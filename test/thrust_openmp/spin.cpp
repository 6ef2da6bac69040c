#include "flo/detail/spin/job.hpp"

#include "compile_job.hpp"
#include "flo/device/thrust_backend.hpp"

FLO_COMPILE_JOB(ThrustBackend, SpinRequest)
