#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <memory>
#include <new>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "flo/detail/core/arena.hpp"
#include "flo/host/memory.hpp"
#include "gpus.hpp"
#include "io/seeded.hpp"
#include "support/back_ends.hpp"
#include "support/errors.hpp"

namespace flo::detail {
// Weak, because a build without CUDA lacks it. Its tests are skipped there.
extern template __attribute__((weak)) std::unique_ptr<Engine> start_on<CudaBackend, FlowOptions>(
    const Placement&, const MeshView&, const FlowOptions&);
}  // namespace flo::detail

namespace flo::test {
namespace {

using detail::DeviceName;
using detail::MemoryCache;

enum class Fault { device_memory, host_memory, other };

/// What a source has handed out, and which of its calls fail, counting from 1.
struct Ledger {
  Fault fault = Fault::device_memory;
  int first_failure = 0;
  int last_failure = 0;

  int calls = 0;
  std::size_t refused_bytes = 0;
  std::size_t held = 0;
  std::size_t peak = 0;
  std::map<const std::byte*, std::size_t> blocks;
};

constexpr int for_good = 1'000'000;

class WatchedSource final : public detail::MemorySource {
 public:
  WatchedSource(std::unique_ptr<MemorySource> source, Ledger& ledger)
      : source_(std::move(source)), ledger_(ledger) {}

  std::byte* allocate(detail::Space space, std::size_t bytes) override {
    if (++ledger_.calls >= ledger_.first_failure && ledger_.calls <= ledger_.last_failure) {
      ledger_.refused_bytes = bytes;
      if (ledger_.fault == Fault::host_memory) throw std::bad_alloc();
      if (ledger_.fault == Fault::other) throw DeviceError("the device fell off the bus");
      return nullptr;
    }
    std::byte* data = source_->allocate(space, bytes);
    ledger_.blocks[data] = bytes;
    if (space == detail::Space::working) ledger_.peak = std::max(ledger_.peak, ledger_.held += bytes);
    return data;
  }

  void release(const detail::Chunk& chunk) noexcept override {
    EXPECT_EQ(ledger_.blocks[chunk.data], chunk.bytes);
    ledger_.blocks.erase(chunk.data);
    if (chunk.space == detail::Space::working) ledger_.held -= chunk.bytes;
    source_->release(chunk);
  }

  [[nodiscard]] std::size_t free_bytes() const override { return 4321; }
  [[nodiscard]] std::string name() const override { return "watched"; }

 private:
  std::unique_ptr<MemorySource> source_;
  Ledger& ledger_;
};

/// Flows on a back end's real memory, through a watched source. Its end checks that all was given back.
template <class BackEnd>
struct WatchedFlow {
  Shape shape;
  FlowOptions options;
  Ledger ledger;
  detail::Placement placement;

  explicit WatchedFlow(Shape mesh) : shape(std::move(mesh)) {
    options.steps = 2;
    options.threads = 1;
    placement = detail::placement_for({}, view(), options);
    auto source =
        std::is_same_v<BackEnd, Cuda> ? detail::gpu_memory(0) : std::make_unique<detail::HostMemory>();
    placement.cache =
        std::make_shared<MemoryCache>(std::make_unique<WatchedSource>(std::move(source), ledger));
  }
  ~WatchedFlow() {
    placement.cache->release_all();
    EXPECT_EQ(ledger.blocks.size(), 0U) << "blocks leaked";
  }

  [[nodiscard]] MeshView view() const { return detail::BorrowedMesh(shape.V, shape.F).view(); }

  [[nodiscard]] std::unique_ptr<detail::Engine> start() const {
    using Device =
        std::conditional_t<std::is_same_v<BackEnd, Cuda>, detail::CudaBackend, detail::ThrustBackend>;
    using Backend = std::conditional_t<std::is_same_v<BackEnd, Host>, detail::HostBackend, Device>;
    return detail::start_on<Backend>(placement, view(), options);
  }
  Result run() { return detail::finish(*start(), options); }

  /// As if "auto", or else the caller, had chosen this back end for its GPU.
  Result run_as_gpu(bool is_automatic) {
    return detail::with_host_fallback(
        {DeviceName::Kind::cuda}, is_automatic,
        [&](DeviceName at) {
          return at.kind == DeviceName::Kind::host ? Host::start(view(), options) : start();
        },
        [&](std::unique_ptr<detail::Engine> engine) { return detail::finish(*engine, options); });
  }
};

/// Calls check(flow, undisturbed positions) with the first `failures` calls from the n-th failing, for each
/// n.
template <class BackEnd, class Check>
void for_each_failing_call(const std::vector<Fault>& faults, int failures, Check check) {
  // Handles and a second component take every path of the set-up. Small chunks make many calls.
  const Shape shape = joined(torus(10, 6), bumpy_sphere(1));
  constexpr std::size_t chunk_bytes = 2048;
  WatchedFlow<BackEnd> undisturbed(shape);
  undisturbed.placement.chunk_bytes = chunk_bytes;
  const Positions expected = undisturbed.run().positions;
  ASSERT_GT(undisturbed.ledger.calls, 20);
  ASSERT_NE(expected, shape.V);
  for (const Fault fault : faults) {
    for (int n = 1; n <= undisturbed.ledger.calls && !testing::Test::HasFailure(); ++n) {
      SCOPED_TRACE("fault " + std::to_string(static_cast<int>(fault)) + " at call " + std::to_string(n));
      WatchedFlow<BackEnd> flow(shape);
      flow.placement.chunk_bytes = chunk_bytes;
      flow.ledger.fault = fault;
      flow.ledger.first_failure = n;
      flow.ledger.last_failure = n + failures - 1;
      check(flow, expected);
      EXPECT_TRUE(flow.shape.V == shape.V && flow.shape.F == shape.F);
    }
  }
}

FLO_TYPED_SUITE(Memory);

TYPED_TEST(Memory, OneShortageEmptiesTheCacheAndIsTriedAgain) {
  for_each_failing_call<TypeParam>(
      {Fault::device_memory, Fault::host_memory}, 1, [](auto& flow, auto& expected) {
        // Too large for the flow to take, so it leaves the cache only by being released.
        constexpr std::size_t spare = 1 << 20;
        const int failing = std::exchange(flow.ledger.last_failure, 0);
        flow.placement.cache->give_back(flow.placement.cache->take(detail::Space::working, spare, spare));
        flow.ledger.calls = 0;
        flow.ledger.last_failure = failing;
        EXPECT_EQ(flow.run().positions, expected);
        EXPECT_GT(flow.ledger.calls, failing);
        EXPECT_LT(flow.ledger.held, spare);
      });
}

TYPED_TEST(Memory, LastingShortageGivesTheSizesAndLeavesTheLibraryUsable) {
  const std::vector<Fault> shortages{Fault::device_memory, Fault::host_memory};
  for_each_failing_call<TypeParam>(shortages, for_good, [](auto& flow, auto& expected) {
    const std::string message = message_of<MemoryError>([&] { flow.run_as_gpu(false); });
    EXPECT_EQ(message, "device watched is out of memory: " + detail::size_text(flow.ledger.refused_bytes) +
                           " more are needed, and 4321 bytes are free" +
                           (flow.ledger.refused_bytes > 4321 ? "" : ", but the system would not give them"));
    EXPECT_EQ(flow.ledger.calls, flow.ledger.first_failure + 1);
    flow.ledger.last_failure = 0;
    EXPECT_EQ(flow.run().positions, expected);
  });
}

TYPED_TEST(Memory, AFailedDeviceIsNotTriedAgainAndOnlyAutoGoesOnWithTheHost) {
  for_each_failing_call<TypeParam>({Fault::other}, 1, [](auto& flow, auto& /*expected*/) {
    EXPECT_EQ(message_of<DeviceError>([&] { flow.run_as_gpu(false); }), "the device fell off the bus");
    EXPECT_EQ(flow.ledger.calls, flow.ledger.first_failure);
    flow.ledger.calls = 0;
    flow.placement.cache->release_all();
    const Report report = flow.run_as_gpu(true).report;
    EXPECT_EQ(report.device, "host");
    EXPECT_EQ(report.warnings,
              std::vector<std::string>{"the device fell off the bus; going on with the host"});
  });
}

TYPED_TEST(Memory, AutoGoesOnWithTheHostAndWarns) {
  const std::vector<Fault> shortages{Fault::device_memory, Fault::host_memory};
  for_each_failing_call<TypeParam>(shortages, for_good, [](auto& flow, auto& expected) {
    const Result result = flow.run_as_gpu(true);
    EXPECT_EQ(result.report.device, "host");
    EXPECT_LT((result.positions - expected).cwiseAbs().maxCoeff(), 1e-2);
    ASSERT_EQ(result.report.warnings.size(), 1U);
    for (const char* piece : {"4321 bytes are free", "; going on with the host"})
      EXPECT_NE(result.report.warnings[0].find(piece), std::string::npos);
  });
}

TYPED_TEST(Memory, LimitCapsWhatIsTaken) {
  WatchedFlow<TypeParam> unlimited(bumpy_sphere(3));
  const Positions expected = unlimited.run().positions;
  int refusals = 0;
  for (int tenths = 1; tenths <= 10; ++tenths) {
    WatchedFlow<TypeParam> flow(unlimited.shape);
    flow.options.memory_limit = unlimited.ledger.peak * tenths / 10;
    flow.placement.memory_limit = detail::placement_for({}, flow.view(), flow.options).memory_limit;
    const std::string message = message_of<MemoryError>([&] { EXPECT_EQ(flow.run().positions, expected); });
    EXPECT_LE(flow.ledger.peak, flow.options.memory_limit);
    if (message == no_error) continue;
    ++refusals;
    EXPECT_NE(message.find("limit of " + detail::size_text(flow.options.memory_limit)), std::string::npos);
  }
  EXPECT_GT(refusals, 0);
  EXPECT_LT(refusals, 10);
}

TYPED_TEST(Memory, SpinStepsAndLaterJobsTakeNothingFromTheSource) {
  for (const Shape& shape : {bumpy_sphere(4), bumpy_torus(48, 32), bumpy_disk()}) {
    WatchedFlow<TypeParam> flow(shape);
    flow.options.steps = 2;
    flow.options.keep_apart = false;
    auto engine = flow.start();

    const int after_setup = flow.ledger.calls;
    while (engine->step()) {
    }
    EXPECT_GT(engine->report().steps, 1);
    EXPECT_EQ(flow.ledger.calls, after_setup);
    engine.reset();
    engine = flow.start();
    EXPECT_EQ(flow.ledger.calls, after_setup);
  }
}

TYPED_TEST(Memory, SetUpTakesAllAndUnder1200BytesAVertex) {
  WatchedFlow<TypeParam> flow(loop_subdivide(spot()));
  const auto engine = flow.start();
  const int after_setup = flow.ledger.calls;
  EXPECT_TRUE(engine->step());
  EXPECT_EQ(flow.ledger.calls, after_setup);
  detail::positions_of(*engine);
  EXPECT_LT(flow.ledger.peak, 1200U * flow.shape.V.rows());
}

TYPED_TEST(Memory, DescentTakesItsMemoryAtFirstAndUnder2500BytesAVertex) {
  // Descent saves memory by working in bands, but on no less than keeps a GPU busy.
  WatchedFlow<TypeParam> flow(surface_of_genus(3, std::is_same_v<TypeParam, Cuda> ? 6 : 4));
  flow.options.steps = 4;
  const auto engine = flow.start();
  EXPECT_TRUE(engine->step());
  const int after_first_step = flow.ledger.calls;
  detail::finish(*engine, flow.options);
  EXPECT_EQ(engine->report().steps_by_method.descent, 4);
  EXPECT_LE(flow.ledger.calls, after_first_step + 1)
      << "only the result's search for crossings may take more";
  EXPECT_LT(flow.ledger.peak, 2500U * flow.shape.V.rows());
}

TEST(CudaMemory, LargeArraysArriveTheSameThroughThePinnedBuffer) {
  if (!Cuda::obstacle().empty()) GTEST_SKIP() << Cuda::obstacle();
  WatchedFlow<Cuda> flow(bumpy_sphere(8));
  const Positions direct = flow.run().positions;
  const int calls = flow.ledger.calls;
  flow.placement.threads = 3;
  EXPECT_TRUE(flow.run().positions == direct);
  EXPECT_EQ(flow.ledger.calls, calls + 1);
}

TYPED_TEST(Memory, ArraysOfTheirOwnGiveTheSameBits) {
  const Shape shape = joined(joined(bumpy_sphere(3), torus(16, 8)), bumpy_disk(6));
  WatchedFlow<TypeParam> chunked(shape);
  WatchedFlow<TypeParam> separate(shape);
  separate.placement.chunk_bytes = 0;
  EXPECT_EQ(separate.run().positions, chunked.run().positions);
  EXPECT_GT(separate.ledger.calls, 10 * chunked.ledger.calls);
}

TEST(Arena, KeepsArraysApartAndMergesWhatIsReleased) {
  for_seeded_cases([] {
    WatchedFlow<Host> watched(icosphere(0));
    const Ledger& ledger = watched.ledger;
    watched.placement.chunk_bytes = *rc::gen::element(0, 1000, 1 << 14);
    detail::Arena arena(watched.placement.cache, watched.placement);
    std::map<std::byte*, std::size_t> live;
    for (int turn = 0; turn < 200; ++turn) {
      if (!live.empty() && *rc::gen::arbitrary<bool>()) {
        const auto array = std::next(live.begin(), *rc::gen::inRange<std::size_t>(0, live.size()));
        arena.release(array->first, array->second);
        live.erase(array);
        continue;
      }
      const auto bytes = *rc::gen::inRange<std::size_t>(1, 6000);
      const auto [array, is_new] = live.emplace(arena.allocate(bytes), bytes);
      std::byte* data = array->first;
      RC_ASSERT(is_new && reinterpret_cast<std::uintptr_t>(data) % 256 == 0U);
      RC_ASSERT(array == live.begin() || std::prev(array)->first + std::prev(array)->second <= data);
      RC_ASSERT(std::next(array) == live.end() || data + bytes <= std::next(array)->first);
      const auto chunk = std::prev(ledger.blocks.upper_bound(data));
      RC_ASSERT(data + bytes <= chunk->first + chunk->second);
      RC_ASSERT(watched.placement.chunk_bytes > 0U || data == chunk->first);
      RC_ASSERT(arena.reserved_bytes() == ledger.held);
    }
    for (const auto& [data, bytes] : live) arena.release(data, bytes);
    const auto chunks = ledger.blocks;
    for (const auto& chunk : chunks) RC_ASSERT(chunks.count(arena.allocate(chunk.second)) == 1U);
    RC_ASSERT(ledger.blocks.size() == chunks.size());
  });
}

}  // namespace
}  // namespace flo::test
