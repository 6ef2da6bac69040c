#include "flo/detail/sphere/job.hpp"

#include "compile_job.hpp"
#include "compile_sphere.hpp"
#include "flo/device/thrust_backend.hpp"

FLO_COMPILE_JOB(ThrustBackend, SphereOptions)
FLO_MAP_TO_SPHERE(, ThrustBackend)
