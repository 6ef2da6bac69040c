#include "descent/descent_checks.hpp"
#include "flo/device/cuda_backend.cuh"
#include "support/back_ends.hpp"

FLO_SHARED_STAGES(extern, CudaBackend)

namespace flo::test::descent {

using DescentOnCuda = OnBackEnd<Cuda>;

TEST_F(DescentOnCuda, EveryTermsGradientMatchesFiniteDifferences) {
  expect_true_gradients_on_all_kinds<detail::CudaBackend>();
}

TEST_F(DescentOnCuda, TheMetricIsSymmetricAndPositive) { expect_sound_metric<detail::CudaBackend>(); }

}  // namespace flo::test::descent
