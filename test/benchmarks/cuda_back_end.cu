#include "first_step.hpp"
#include "flo/device/cuda_backend.cuh"
#include "gpus.hpp"
#include "problems.hpp"

FLO_FROM_LIBRARY(CudaBackend)

namespace flo::bench {
namespace {

using detail::CudaBackend;

std::unique_ptr<detail::MemorySource> cuda_memory() { return detail::gpu_memory(0); }

Timing time_cuda_copy(const detail::Placement& placement) {
  return time_copy_on<CudaBackend>(placement, [](CudaBackend& backend, void* to, const void* from,
                                                 std::size_t bytes) { backend.copy(to, from, bytes); });
}

const BackEnd on_cuda{cuda_memory, detail::start_on<CudaBackend, FlowOptions>, first_step_on<CudaBackend>,
                      time_cuda_copy, time_crossings_on<CudaBackend>};

[[maybe_unused]] const BackEnd* const announced = cuda_back_end = &on_cuda;
[[maybe_unused]] const auto announced_area = area_on_cuda = area_as_a_lambda;

}  // namespace
}  // namespace flo::bench
