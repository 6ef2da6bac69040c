#include "flo/detail/sphere/job.hpp"

#include "compile_job.hpp"
#include "compile_sphere.hpp"
#include "flo/host/backend.hpp"

FLO_COMPILE_JOB(HostBackend, SphereOptions)
FLO_MAP_TO_SPHERE(, HostBackend)
