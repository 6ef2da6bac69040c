#include "flo/batch_plan.hpp"
#include "flo/fair.hpp"
#include "flo/flow.hpp"
#include "flo/sphere.hpp"
#include "io/folder.hpp"
#include "support/data.hpp"
#include "support/errors.hpp"
#include "support/shapes.hpp"

namespace flo::test {
namespace {

namespace fs = std::filesystem;

class FileJobs : public InFolder {
 protected:
  [[nodiscard]] fs::path saved_as(const std::string& name, const Shape& shape) const {
    fs::create_directories((folder / name).parent_path());
    io::write(folder / name, {shape.V, shape.F});
    return folder / name;
  }

  template <class JobOptions>
  static FileJob on_host(const JobOptions& options) {
    FileJob job(options);
    job.options.device = "host";
    return job;
  }

  static FileJob fairing(double radius) { return on_host(FairOptions{{}, radius, {}}); }

  [[nodiscard]] BatchOptions into_out() const { return {folder / "out"}; }

  /// Maps a mesh that STL cannot hold, and interrupts it at each step in turn. Counts those of the first map
  /// and of the retry.
  [[nodiscard]] std::array<int, 2> interrupt_each_step(const fs::path& input) const {
    FileJob job = on_host(SphereOptions());
    BatchOptions options = into_out();
    options.format = "stl";
    std::array<int, 2> cuts{};
    for (int stop_at = 1;; ++stop_at) {
      int calls = 0;
      int maps_ended = 0;
      job.options.progress = [&](const Report& report) {
        if (report.status != Status::running) return ++maps_ended > 0;
        if (++calls == stop_at) ++cuts.at(maps_ended);
        return calls != stop_at;
      };
      const FileState state = run_batch(job, {input}, options).files.at(0).state;
      const bool was_cut_short = calls >= stop_at;
      EXPECT_EQ(state, was_cut_short ? FileState::cancelled : FileState::stalled) << stop_at;
      EXPECT_EQ(BatchPlan(job, {input}, options).tasks().size(), was_cut_short ? 1U : 0U) << stop_at;
      if (!was_cut_short) return cuts;
    }
  }
};

TEST_F(FileJobs, AnInterruptBeforeOrDuringTheSpheresRetryIsNotRecordedAsFinal) {
  if (!test_data()) GTEST_SKIP() << "FLO_TEST_DATA is not set";
  for (const int cuts : interrupt_each_step(*test_data() / "meshes" / "cow.off")) EXPECT_GT(cuts, 0);
}

TEST_F(FileJobs, FramesNeverOverwriteAnInput) {
  const fs::path input = saved_as("film/frame_0002.obj", bumpy_sphere(1));
  const std::string before = bytes_of(input);
  fs::create_directory(folder / "links");
  fs::create_symlink(input, folder / "links/frame_0001.obj");
  FileJob job = on_host(FlowOptions());
  for (const char* frames : {"film", "links", "links/../film/"}) {
    job.frames = folder / frames;
    EXPECT_TRUE(mentions(message_of<OptionError>([&] { run_file(job, input, folder / "out.obj"); }),
                         "would overwrite the input"));
  }
  EXPECT_EQ(run_file(job, input, folder / "out.ply").exit(), Exit::done);
  EXPECT_EQ(bytes_of(input), before);
}

TEST_F(FileJobs, BatchesShareAFolderUnlessTheyDisagreeAboutAnOutput) {
  const fs::path a = saved_as("a.obj", bumpy_sphere(1));
  const fs::path b = saved_as("b.obj", bumpy_sphere(1));
  std::shared_ptr<void> running = BatchPlan(fairing(1), {a}, into_out()).claim_outputs();
  EXPECT_TRUE(mentions(message_of<InputError>([&] {
                         run_batch(fairing(2), {b, a}, into_out());
                       }),
                       "a.obj: another batch that is still running"));
  EXPECT_FALSE(exists(folder / "out/b.obj"));
  EXPECT_EQ(exit_of(run_batch(fairing(2), {b}, into_out()).files), Exit::done);
  EXPECT_TRUE(run_batch(fairing(1), {a}, into_out()).warnings.empty());

  // What a killed batch leaves behind stops nobody.
  for (const auto& entry : fs::directory_iterator(folder / "out/.flo-batch")) {
    if (mentions(entry.path().string(), ".running-")) fs::copy_file(entry.path(), folder / "claim");
  }
  running.reset();
  fs::rename(folder / "claim", folder / "out/.flo-batch/.running-12345678901234567890");
  const BatchSummary later = run_batch(fairing(2), {b, a}, into_out());
  EXPECT_EQ(later.files.at(1).state, FileState::done);
  EXPECT_TRUE(mentions(later.warnings.at(0), "replacing 1 output made by another job or with other options"));
  for (const auto& entry : fs::directory_iterator(folder / "out/.flo-batch"))
    EXPECT_FALSE(mentions(entry.path().string(), ".running-"));
}

TEST_F(FileJobs, ANameOf255BytesIsDoneAndThenSkipped) {
  const std::vector inputs{saved_as(std::string(251, 'n') + ".obj", bumpy_sphere(1)),
                           saved_as(std::string(250, 'n') + "m.obj", bumpy_sphere(2))};
  for (const FileState state : {FileState::done, FileState::skipped}) {
    for (const BatchFile& file : run_batch(fairing(1), inputs, into_out()).files)
      EXPECT_EQ(file.state, state) << file.reason;
  }
}

TEST_F(FileJobs, PinsCountAsTheSameFromAFileAndFromMemory) {
  const fs::path input = saved_as("a.obj", bumpy_sphere(1));
  FileJob job = fairing(1);
  job.pin_files = {put("pins.txt", "7 3 3")};
  run_batch(job, {input}, into_out());
  job.pin_files.clear();
  job.held.pins = {3, 7};
  EXPECT_TRUE(BatchPlan(job, {input}, into_out()).tasks().empty());
  job.held.pins = {3, 8};
  EXPECT_FALSE(BatchPlan(job, {input}, into_out()).tasks().empty());
}

TEST_F(FileJobs, TheScheduleKeepsTheLargestMeshesForAGpuAndWaitsForDevices) {
  std::vector<fs::path> inputs{saved_as("large.obj", bumpy_sphere(4)),
                               saved_as("larger.obj", bumpy_sphere(5))};
  for (int i = 0; i < 4; ++i) inputs.push_back(saved_as(std::to_string(i) + ".obj", bumpy_sphere(1)));
  BatchSchedule schedule(BatchPlan(fairing(1), inputs, into_out()).tasks());
  const std::size_t host = schedule.add_device({"host", 4}, 1);
  const std::size_t gpu = schedule.add_device({"cuda:0", 1}, 1);
  const std::size_t on_host = schedule.claim(host).value();
  EXPECT_GE(on_host, 2U);
  EXPECT_EQ(schedule.claim(gpu), 1U);
  EXPECT_FALSE(schedule.claim(gpu));
  schedule.remove_device(host);
  schedule.remove_device(gpu);
  schedule.finish(on_host, false);
  EXPECT_EQ(schedule.claim(schedule.add_device({"host", 1}, 1)), 0U);
}

}  // namespace
}  // namespace flo::test
