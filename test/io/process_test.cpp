// Files and threads, where processes fork, die or belong to other users.

#include <grp.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "flo/fair.hpp"
#include "io/folder.hpp"

namespace flo::test {
namespace {

namespace fs = std::filesystem;

class Processes : public InFolder {
 protected:
  /// The wait status. A child that hangs dies of its alarm.
  template <class Work>
  static int in_child(const Work& work) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      _exit(work() ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    return status;
  }

  static std::ptrdiff_t count_in(const fs::path& place) {
    return std::distance(fs::directory_iterator(place), {});
  }

  const io::Mesh spot_ = io::read(bundled_file("spot.obj"), 2);
};

TEST_F(Processes, AForkedChildCanUseThreadsAfterItsParentHas) {
  EXPECT_EQ(in_child([&] {
              FairOptions options;
              options.device = "host";
              options.threads = 2;
              return same_mesh(io::read(bundled_file("spot.obj"), 2), spot_) &&
                     fair(spot_.positions, spot_.triangles, options).report.converged();
            }),
            0);
}

TEST_F(Processes, ReadingAndWritingKeepToTheirThreads) {
  for (const int threads : {1, 3}) {
    EXPECT_EQ(in_child([&] {
                const std::ptrdiff_t before = count_in("/proc/self/task");
                io::write(folder / "out.obj", io::read(bundled_file("spot.obj"), threads), threads);
                return count_in("/proc/self/task") - before == threads - 1;
              }),
              0)
        << threads;
  }
}

TEST_F(Processes, AWriterThatIsKilledLeavesTheOldFileAndNothingElse) {
  if (!detail::files::open_nameless(folder)) GTEST_SKIP() << "this file system has no nameless files";
  const fs::path path = put("out.obj", "old");
  for (const int signal : {SIGTERM, SIGKILL}) {
    const int status = in_child([&] {
      detail::files::AtomicFile file(path);
      file.write(std::string(1 << 20, 'x'));
      return std::raise(signal) == 0;
    });
    EXPECT_TRUE(WIFSIGNALED(status));
    EXPECT_EQ(count_in(folder), 1);
    EXPECT_EQ(bytes_of(path), "old");
  }
}

TEST_F(Processes, TheNextWriterClearsOnlyAbandonedTemporaries) {
  const fs::path abandoned = put(".flo-12345678901234567890", "half a mesh");
  const fs::path users = put(".flo-2024", "notes");
  const fs::path in_use = folder / detail::files::hidden_name(".flo-");
  const detail::files::OpenFile held = detail::files::create_held(in_use);
  io::write(folder / "out.obj", spot_);
  EXPECT_FALSE(exists(abandoned));
  EXPECT_TRUE(exists(users) && exists(in_use));
}

TEST_F(Processes, AReplacedFileKeepsItsOwnerAndGroupOrSaysSo) {
  if (geteuid() != 0) GTEST_SKIP() << "only root can set up another user's file";
  const fs::path path = put("out.obj", "old");
  const auto ownership = [&] {
    struct stat status {};
    stat(path.c_str(), &status);
    return std::array<unsigned, 3>{status.st_uid, status.st_gid, status.st_mode & 07777};
  };
  ASSERT_EQ(chown(path.c_str(), 1201, 1300) + chmod(path.c_str(), 0664) + chmod(folder.c_str(), 0777), 0);
  EXPECT_TRUE(io::write(path, spot_).empty());
  EXPECT_EQ(ownership(), (std::array<unsigned, 3>{1201, 1300, 0664}));

  EXPECT_EQ(in_child([&] {
              const gid_t shared = 1300;
              if (setgroups(1, &shared) != 0 || setgid(1202) != 0 || setuid(1202) != 0) return false;
              const std::vector<std::string> warnings = io::write(path, spot_);
              return warnings.size() == 1 && mentions(warnings[0], "now belongs to you");
            }),
            0);
  EXPECT_EQ(ownership(), (std::array<unsigned, 3>{1202, 1300, 0664}));
}

}  // namespace
}  // namespace flo::test
