#include "flo/detail/flow/job.hpp"

#include "compile_job.hpp"
#include "compile_sphere.hpp"
#include "flo/device/thrust_backend.hpp"

FLO_MAP_TO_SPHERE(extern, ThrustBackend)
FLO_COMPILE_JOB(ThrustBackend, FlowOptions)
