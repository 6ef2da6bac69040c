// No command costs the user a file.

#include "cli/tool.hpp"
#include "support/cortex.hpp"

namespace flo::test {
namespace {

class Losses : public Tool {
 protected:
  void SetUp() override {
    Tool::SetUp();
    ASSERT_EQ(shell("mkdir -p out/.flo-batch other").exit, 0);
    put_obj("a.obj", bumpy_sphere(1));
    put_obj("other/a.obj", bumpy_sphere(1, 2));
  }
};

TEST_F(Losses, ABatchReplacesOnlyItsOwnResults) {
  put("out/a.obj", "mine");
  EXPECT_TRUE(fails(flo("batch sphere --out out a.obj"), 2, "out/a.obj was not written by"));
  EXPECT_EQ(contents("out/a.obj"), "mine");
  ASSERT_EQ(flo("batch sphere --out out a.obj --force").exit, 0);
  const std::string result = contents("out/a.obj");
  EXPECT_TRUE(fails(flo("batch sphere --out out other/a.obj"), 2, "made from another input"));
  EXPECT_EQ(contents("out/a.obj"), result);
  EXPECT_TRUE(fails(flo("batch fair --out out a.obj"), 0, "replacing 1 output made by another job"));
  put("out/a.obj", result + "# edited\n");
  EXPECT_TRUE(fails(flo("batch fair --out out a.obj"), 2, "has changed since flo wrote it"));
  EXPECT_EQ(contents("out/a.obj"), result + "# edited\n");
}

TEST_F(Losses, AFileThatAppearsDuringABatchIsLeftAlone) {
  // The batch opens the pipe once its plan is made.
  const Ran ran = shell(
      "mkfifo pins; timeout 60 sh -c 'exec 3>pins; echo mine >out/a.obj; echo 0 >&3' & flo batch fair --pin "
      "pins --out out a.obj");
  EXPECT_TRUE(fails(ran, 2, "out/a.obj was not written by"));
  EXPECT_EQ(contents("out/a.obj"), "mine\n");
}

// As the releases wrote them, for an output of 4 bytes from the start of 2026.
TEST_F(Losses, RecordsOfEarlierVersionsStillVouchForTheirOutputs) {
  for (const auto& [name, record] : std::vector<std::pair<std::string, std::string>>{
           {"a.obj.done", "flo 0.1.0 sphere\n\"../a.obj\" 1 1\n4 -4670438400000000000\n"},
           {"a.obj.dask", "flo 0.1.0 sphere\n../a.obj 1 1\n4 1767225600000000000\n"},
           {"a.obj.done",
            "flo-batch 2\nflo 0.2.0 sphere\ninput \"../a.obj\" 1 1\noutput 4 -4670438400000000000\n"}}) {
    const auto restore = [&, &name = name, &record = record](const std::string& day) {
      put("out/a.obj", "flo\n");
      ASSERT_EQ(shell("rm -f out/.flo-batch/* && touch -d " + day + "T00:00:00Z out/a.obj").exit, 0);
      put("out/.flo-batch/" + name, record);
    };
    restore("2026-01-02");
    EXPECT_TRUE(fails(flo("batch sphere --out out a.obj"), 2, "has changed since")) << record;
    restore("2026-01-01");
    EXPECT_TRUE(fails(flo("batch sphere --out out other/a.obj"), 2, "another input")) << record;
    EXPECT_TRUE(fails(flo("batch sphere --out out a.obj"), 0, "made by another release")) << record;
    EXPECT_TRUE(has(flo("batch sphere --out out a.obj").out, "1 skipped"));
  }
}

TEST_F(Losses, NoOutputReplacesASecondInput) {
  put_obj("ball.obj", icosphere(1));
  ASSERT_EQ(shell("seq 42 >f.txt && echo 5 5 >marks.obj && echo 1 >pins.obj && ln ball.obj alias.obj").exit,
            0);
  const std::string before = shell("cat *.*").out;
  for (const char* command :
       {"register a.obj alias.obj --to ball.obj --feature f.txt f.txt",
        "register a.obj marks.obj --to ball.obj --landmarks marks.obj", "fair a.obj pins.obj --pin pins.obj",
        "resample f.txt alias.obj --from ball.obj --to ball.obj"})
    EXPECT_TRUE(fails(flo(command), 2, "would overwrite the input")) << command;
  EXPECT_EQ(shell("cat *.*").out, before);
}

TEST_F(Losses, SeveralOutputsAreReplacedAllOrNone) {
  put_obj("white.obj", cortex(3));
  put("lh.sulc", "old");
  put("big.obj", "old");
  // The limit on a file's size lets the depth through, but not the surface.
  EXPECT_TRUE(fails(shell("ulimit -f 16; flo inflate white.obj big.obj --depth lh.sulc"), 1, "big.obj"));
  EXPECT_EQ(contents("lh.sulc") + contents("big.obj"), "oldold");
}

TEST_F(Losses, AFilmHasNoFramesOfAnOlderOne) {
  put_obj("b.obj", bumpy_sphere(3));
  ASSERT_EQ(flo("flow b.obj c.obj --tau 0.1 --steps 4 --frames film").exit, 0);
  put("film/notes.txt", "mine");
  ASSERT_EQ(flo("flow b.obj c.obj --tau 0.1 --steps 1 --frames film").exit, 0);
  EXPECT_EQ(shell("ls -A film").out, "frame_0000.obj\nframe_0001.obj\nnotes.txt\n");
}

TEST_F(Losses, SinglePrecisionCostsNoTriangleOfAFlow) {
  put_obj("star.obj", star(4, 6));
  for (const std::string name : {"round.stl", "round.glb"}) {
    EXPECT_TRUE(fails(flo("flow star.obj " + name), 3, "single precision"));
    EXPECT_FALSE(flo("info --json " + name).json().at("defects").contains("zero_area_faces"));
  }
}

}  // namespace
}  // namespace flo::test
