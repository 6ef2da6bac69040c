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
