// flo beside a caller's own CUDA code.

#include <cuda.h>
#include <cuda_runtime.h>
#include <dlfcn.h>

#include <cstdlib>
#include <future>

#include "flo/device/cuda_backend.cuh"
#include "flo/flow.hpp"
#include "support/back_ends.hpp"

namespace flo::test {
namespace {

template <class Function>
Function* from_driver(const char* name) {
  return reinterpret_cast<Function*>(dlsym(dlopen("libcuda.so.1", RTLD_LAZY), name));
}

CUcontext current_context() {
  CUcontext context = nullptr;
  from_driver<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent")(&context);
  return context;
}

bool has_context(int device) {
  unsigned flags = 0;
  int is_active = 0;
  from_driver<decltype(cuDevicePrimaryCtxGetState)>("cuDevicePrimaryCtxGetState")(device, &flags, &is_active);
  return is_active != 0;
}

Result flow_on(const std::string& device, int subdivisions = 2) {
  const Shape shape = bumpy_sphere(subdivisions);
  FlowOptions options;
  options.device = device;
  return flow(shape.V, shape.F, options);
}

__global__ void fail_for_good() { __trap(); }

__global__ void keep_busy(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

class BesideTheCaller : public OnBackEnd<Cuda> {
 protected:
  /// In a new process, where CUDA has not started.
  template <class Check>
  static void expect_afresh(const Check& holds) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(std::_Exit(holds() ? 0 : 1), testing::ExitedWithCode(0), "");
  }
};

TEST_F(BesideTheCaller, OnlyTheGpuThatRunsAJobGetsAContext) {
  expect_afresh([] {
    const int last = static_cast<int>(devices().size()) - 2;
    if (has_context(0) || has_context(last)) return false;
    flow_on("cuda:" + std::to_string(last));
    release_cached_memory();
    return has_context(last) && (last == 0 || !has_context(0));
  });
}

// With none current, the runtime would start one on device 0 at any call that flo makes outside its own.
TEST_F(BesideTheCaller, AThreadKeepsItsContextOrItsLackOfOne) {
  std::async(std::launch::async, [] {
    flow_on("cuda");
    release_cached_memory();
    EXPECT_EQ(current_context(), nullptr);
    ASSERT_EQ(cudaSetDevice(0), cudaSuccess);
    ASSERT_EQ(cudaFree(nullptr), cudaSuccess);
    const CUcontext own = current_context();
    flow_on("cuda");
    EXPECT_EQ(current_context(), own);
  }).get();
}

TEST_F(BesideTheCaller, AnUnreadErrorIsNotTakenForFlos) {
  const Shape shape = bumpy_sphere(2);
  const auto leave_error = [] {
    void* data = nullptr;
    EXPECT_EQ(cudaMalloc(&data, std::size_t{1} << 60U), cudaErrorMemoryAllocation);
    return true;
  };
  FlowOptions options;
  options.device = "cuda";
  options.progress = [&](const Report&) { return leave_error(); };
  leave_error();
  EXPECT_TRUE(flow(shape.V, shape.F, options).report.converged());
}

TEST_F(BesideTheCaller, AutoGoesOnWithTheHostWhenTheGpuFailsMidway) {
  expect_afresh([] {
    const Shape shape = bumpy_sphere(6);
    flow_on("cuda");
    FlowOptions options;
    options.progress = [](const Report& report) {
      if (report.device != "host") fail_for_good<<<1, 1>>>();
      return true;
    };
    const Report report = flow(shape.V, shape.F, options).report;
    return report.converged() && report.device == "host" && report.warnings.size() == 1 &&
           flow_on("auto", 6).report.converged();
  });
}

TEST_F(BesideTheCaller, AnUploadHasReadItsSourceWhenItReturns) {
  detail::Placement placement;
  placement.cuda_stream = cudaStreamPerThread;
  detail::CudaBackend backend(placement);
  // From pinned memory, CUDA always copies later.
  int* source = nullptr;
  ASSERT_EQ(cudaMallocHost(&source, sizeof(int)), cudaSuccess);
  *source = 1;
  const detail::Array<int> copy(backend, 1);
  keep_busy<<<1, 1, 0, cudaStreamPerThread>>>(100'000'000);
  backend.upload(copy.data(), source, sizeof(int));
  *source = 2;
  EXPECT_EQ(detail::fetch(backend, copy.data()), 1);
  cudaFreeHost(source);
}

}  // namespace
}  // namespace flo::test
