#include "flo/detail/flow/job.hpp"

#include "compile_job.hpp"
#include "compile_sphere.hpp"
#include "flo/device/cuda_backend.cuh"

FLO_MAP_TO_SPHERE(extern, CudaBackend)
FLO_COMPILE_JOB(CudaBackend, FlowOptions)
