// Sizes at which each thread of a reduction takes several terms, which no small mesh reaches.

#include <vector>

#include "flo/detail/core/reductions.hpp"
#include "flo/device/cuda_backend.cuh"
#include "flow/flow_checks.hpp"

namespace flo::test::reductions {

template <int Count>
struct Ramp {
  __host__ __device__ detail::Sums<Count> operator()(Index task, Index i) const {
    detail::Sums<Count> terms;
    for (int k = 0; k < Count; ++k) terms[k] = i + task + k;
    return terms;
  }
};

template <int Count>
void expect_exact_sums(detail::CudaBackend& backend, Index tasks, Index count) {
  const detail::Array<detail::Sums<Count>> totals(backend, tasks);
  backend.reduce_each(tasks, count, detail::Sums<Count>{}, Ramp<Count>{}, detail::Plus{}, totals.data());
  const auto sums = detail::downloaded(backend, totals);
  for (Index task = 0; task < tasks; ++task) {
    for (int k = 0; k < Count; ++k) ASSERT_EQ(sums[task][k], count * ((count - 1) / 2.0 + task + k));
  }
}

using LargeReductions = OnBackEnd<Cuda>;

TEST_F(LargeReductions, TakeEveryTerm) {
  detail::CudaBackend backend({});
  for (const Index tasks : {1, 10, 600}) {
    for (const Index count : {1, 257, 1'000'003 / tasks}) {
      expect_exact_sums<2>(backend, tasks, count);
      expect_exact_sums<20>(backend, tasks, count);
    }
  }
}

TEST_F(LargeReductions, GiveALargeMeshTheHostsResult) {
  const Shape shape = loop_subdivide(spot(), 4);
  const flows::Flowed flow = flows::flowed<Cuda>(shape, flows::for_steps(1));
  EXPECT_NEAR(flow.report.distortion, flow.figures.distortion, 1e-9);
  EXPECT_LT(
      (flows::centre_and_area(flow.positions, shape.F) - flows::centre_and_area(shape.V, shape.F)).norm(),
      1e-9);
  EXPECT_LT(flows::farthest(flow.positions, run_on<Host>(shape, flows::for_steps(1)).positions), 3e-3);
}

}  // namespace flo::test::reductions
