#include "flo/detail/sphere/job.hpp"

#include "compile_job.hpp"
#include "compile_sphere.hpp"
#include "flo/device/cuda_backend.cuh"

FLO_COMPILE_JOB(CudaBackend, SphereOptions)
FLO_MAP_TO_SPHERE(, CudaBackend)
