#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include "cli/tool.hpp"
#include "flo/inflate.hpp"
#include "flo/io/data_file.hpp"
#include "flo/io/mesh_file.hpp"
#include "support/cortex.hpp"

namespace flo::test {
namespace {

/// A template in GIFTI, and subjects that are its own surface in other poses.
class CortexTool : public Tool {
 protected:
  void SetUp() override {
    Tool::SetUp();
    ASSERT_EQ(shell("mkdir -p atlas/surf atlas/label one/surf").exit, 0);
    const Shape ball = icosphere(2);
    const Shape white = cortex(2);
    io::write(path_of("atlas/surf/lh.sphere.surf.gii"), {100 * ball.V, ball.F});
    io::write_data(path_of("atlas/surf/lh.sulc.shape.gii.gz"),
                   {inflate(white.V, white.F).report.arrays.at(0).values});
    io::write_data(path_of("atlas/label/lh.halves.label.gii"), halves());
    io::write(path_of("one/surf/lh.white"),
              {white.V * Eigen::AngleAxisd(2, Eigen::Vector3d(2, 1, 2) / 3).matrix(), white.F});
    io::write_data(path_of("one/surf/lh.thickness"), {folds_of(ball.V)});
  }

  static VertexData halves() {
    VertexData labels{{}, 1, true, {{0, "back", {0, 0, 1, 1}}, {1, "front", {1, 0, 0, 1}}}};
    const Shape ball = icosphere(2);
    for (const auto p : ball.V.rowwise()) labels.values.push_back(p.y() > 0.1 ? 1 : 0);
    return labels;
  }
};

TEST_F(CortexTool, WritesASubjectsFolderAndThenSkipsIt) {
  const std::string command = "cortex one absent --template atlas --out out --json";
  const Ran ran = flo(command);
  EXPECT_TRUE(fails(ran, 1, "absent/surf/lh.white"));
  EXPECT_EQ(ran.json().at("counts").at("done"), 1);
  for (const char* name : {"surf/lh.inflated", "surf/lh.sulc", "surf/lh.curv", "surf/lh.sphere",
                           "surf/lh.thickness.atlas", "stats/lh.registration.png"})
    EXPECT_TRUE(exists(std::string("out/one/") + name)) << name;
  const io::Mesh sphere = io::read(path_of("out/one/surf/lh.sphere.reg"));
  EXPECT_LT((sphere.positions - 100 * icosphere(2).V).rowwise().norm().mean(), 8);
  EXPECT_NEAR(sphere.positions.rowwise().norm().minCoeff(), 100, 1e-4);
  EXPECT_EQ(io::read_data(path_of("out/one/label/lh.halves.annot"), 162).labels.at(1).name, "front");
  EXPECT_EQ(flo(command).json().at("counts").at("skipped"), 1);
  EXPECT_TRUE(has(contents("out/study.csv"), "\"absent\",lh,failed"));
  EXPECT_TRUE(has(contents("out/study.csv"), "\"one\",lh,good,162"));
}

TEST_F(CortexTool, NeverWritesIntoItsInputs) {
  EXPECT_TRUE(fails(flo("cortex one --template atlas --out ."), 2, "would overwrite"));
  EXPECT_TRUE(fails(shell("mkdir -p out/one/surf && ln -s ../../../one/surf/lh.thickness "
                          "out/one/surf/lh.sulc && flo cortex one --template atlas --out out"),
                    2, "would overwrite the input"));
  EXPECT_TRUE(fails(flo("cortex one --template one --out other"), 1, "a template needs"));
}

TEST_F(CortexTool, LeavesAnotherProgramsResultsAlone) {
  ASSERT_EQ(shell("mkdir -p out/one/label && echo theirs >out/one/label/lh.halves.annot").exit, 0);
  const std::string command = "cortex one --template atlas --out out";
  EXPECT_TRUE(fails(flo(command), 2, "lh.halves.annot was not written by"));
  EXPECT_EQ(shell("find out -type f").out, "out/one/label/lh.halves.annot\n");
  ASSERT_EQ(flo(command + " --force").exit, 0);
  put("out/one/surf/lh.sulc", "edited");
  EXPECT_TRUE(has(flo(command).out, "1 skipped"));
  EXPECT_TRUE(fails(flo(command + " --strength 2"), 2, "lh.sulc has changed"));
  put("out/study.csv", contents("out/study.csv") + "my notes\n");
  EXPECT_TRUE(fails(flo(command), 2, "study.csv has changed"));
}

TEST_F(CortexTool, RemembersAFailureAndKeepsNoResultThatIsOutOfDate) {
  ASSERT_EQ(shell("cp -r one two && flo cortex one two --template atlas --out out").exit, 0);
  put("two/surf/lh.white", "damaged");
  EXPECT_EQ(flo("cortex two --template atlas --out out").exit, 1);
  EXPECT_EQ(shell("rm one/surf/lh.thickness && flo cortex one --template atlas --out out").exit, 0);
  EXPECT_TRUE(has(contents("out/study.csv"), "\"two\",lh,failed"));
  EXPECT_EQ(shell("ls out/*/surf/lh.thickness.atlas").out, "");
  EXPECT_EQ(shell("cp one/surf/lh.white two/surf && flo cortex two --template atlas --out out").exit, 0);
  EXPECT_TRUE(has(contents("out/study.csv"), "\"two\",lh,good"));
}

TEST_F(CortexTool, LeavesTheTemplateOutOfTheSubjects) {
  const Ran ran = shell(
      "mkdir all && cp -r one all && cp one/surf/* atlas/surf && ln -s ../atlas all/average && flo cortex "
      "all/* --template atlas --out out");
  EXPECT_TRUE(fails(ran, 0, "all/average: it is a template"));
  EXPECT_EQ(shell("ls out").out, "one\nregions.csv\nstudy.csv\n");
}

TEST_F(CortexTool, TakesOverAStudyOfVersion1) {
  // Its records were of version 2, with no companions and none for the table.
  const std::string age =
      R"(rm out/.flo-batch/study.csv.done out/regions.csv out/one/stats/lh.regions.csv out/one/surf/*.mgh && )"
      R"(for table in out/study.csv out/one/stats/*.csv; do cp -p $table time && )"
      R"(sed -i -E 's/(,[^,]*){4}$//' $table && touch -r time $table; done && sed -i -e '1s/3/2/; 2s/^flo [^ ]*/flo 0.2.0/' )"
      R"(-e 's|^output "one/surf/lh.sphere.reg"|output|; /^output "/d' out/.flo-batch/one/surf/lh.sphere.reg.done)";
  ASSERT_EQ(shell("flo cortex one absent --template atlas --out out; " + age + " && cp -a out edited").exit,
            0);
  EXPECT_TRUE(fails(flo("cortex one --template atlas --out out"), 0, "made by another release"));
  EXPECT_TRUE(has(contents("out/study.csv"), "\"absent\",lh,failed"));
  EXPECT_EQ(shell("grep -c -e ',mended$' -e ',,,,$' out/study.csv").out, "2\n");
  EXPECT_TRUE(fails(
      shell("touch -d tomorrow edited/one/surf/lh.sulc && flo cortex one --template atlas --out edited"), 2,
      "lh.sulc has changed"));
}

TEST_F(CortexTool, KeepsTwoSitesSubjectsOfOneNameApart) {
  ASSERT_EQ(shell("mkdir a b && cp -r one a && cp -r one b").exit, 0);
  const std::string rest = " --template atlas --out out";
  ASSERT_EQ(flo("cortex a/one" + rest).exit, 0);
  EXPECT_TRUE(fails(flo("cortex b/one" + rest), 0, "here it is b_one"));
  EXPECT_TRUE(has(flo("cortex b/one a/one" + rest).out, "2 skipped"));
  EXPECT_EQ(shell("ls out").out, "b_one\none\nregions.csv\nstudy.csv\n");
  EXPECT_EQ(shell("grep -c halves out/regions.csv").out, "4\n");
}

TEST_F(CortexTool, LeavesOutOfTheThicknessWhatWasNotMeasured) {
  const Shape ball = icosphere(2);
  VertexData thickness;
  std::string intact;
  for (Index i = 0; i < ball.V.rows(); ++i) {
    thickness.values.push_back(ball.V(i, 0) > 0.8 ? 0 : ball.V(i, 2) > 0.8 ? 9 : 2.5);
    if (ball.V(i, 2) <= 0.8) intact += std::to_string(i) + '\n';
  }
  io::write_data(path_of("one/surf/lh.thickness"), thickness);
  put("one/surf/lh.intact.txt", intact);
  EXPECT_TRUE(fails(flo("cortex one --template atlas --out out --mask absent"), 2, "there is no mask"));
  ASSERT_EQ(flo("cortex one --template atlas --out out --mask intact.txt").exit, 0);
  for (const std::string name : {"atlas", "atlas.mgh", "fwhm0.atlas.mgh"}) {
    const std::vector<double> carried = io::read_data(path_of("out/one/surf/lh.thickness." + name)).values;
    for (Index i = 0; i < ball.V.rows(); ++i) {
      const double nearness = std::max(ball.V(i, 0), ball.V(i, 2));
      EXPECT_TRUE(std::isnan(carried[i]) ? nearness > 0.6 : nearness < 0.95 && carried[i] == 2.5) << i;
    }
  }
  EXPECT_EQ(shell("grep -c ',2.5,0$' out/regions.csv").out, "2\n");
}

TEST_F(CortexTool, TheStepsRunOneByOneToo) {
  const Ran ran = shell(
      "flo inflate one/surf/lh.white lh.inflated --depth lh.sulc --curvature curv.shape.gii && "
      "echo 0 0 > marks.txt && flo register one/surf/lh.white lh.sphere.reg --to "
      "atlas/surf/lh.sphere.surf.gii "
      "--feature lh.sulc atlas/surf/lh.sulc.shape.gii.gz --landmarks marks.txt && "
      "flo resample atlas/label/lh.halves.label.gii lh.halves.annot --from atlas/surf/lh.sphere.surf.gii "
      "--to lh.sphere.reg && "
      "flo resample one/surf/lh.white white.surf.gii --from lh.sphere.reg --to atlas/surf/lh.sphere.surf.gii "
      "&& "
      "flo render lh.inflated labels.png --values lh.halves.annot --size 64x64 && "
      "flo render lh.inflated depth.png --values lh.sulc --size 64x64 --json");
  ASSERT_EQ(ran.exit, 0) << ran.err;
  EXPECT_TRUE(has(ran.out, "\"title\": \"lh.sulc\""));
  const std::vector<double> carried = io::read_data(path_of("lh.halves.annot")).values;
  const std::vector<double> truth = halves().values;
  EXPECT_GT(
      std::inner_product(carried.begin(), carried.end(), truth.begin(), 0, std::plus(), std::equal_to()),
      152);
  EXPECT_TRUE(fails(flo("resample lh.sulc out.txt --from one/surf/lh.white --to lh.sphere.reg"), 1,
                    "is not a sphere"));
}

}  // namespace
}  // namespace flo::test
