#include "flo/detail/custom_flow/job.hpp"

#include "compile_job.hpp"
#include "flo/device/cuda_backend.cuh"

FLO_COMPILE_JOB(CudaBackend, CustomRequest)
