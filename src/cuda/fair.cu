#include "flo/detail/fair/job.hpp"

#include "compile_job.hpp"
#include "flo/device/cuda_backend.cuh"

FLO_COMPILE_JOB(CudaBackend, FairOptions)
