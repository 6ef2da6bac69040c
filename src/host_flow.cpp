#include "flo/detail/flow/job.hpp"

#include "compile_job.hpp"
#include "compile_sphere.hpp"
#include "flo/host/backend.hpp"

FLO_MAP_TO_SPHERE(extern, HostBackend)
FLO_COMPILE_JOB(HostBackend, FlowOptions)
