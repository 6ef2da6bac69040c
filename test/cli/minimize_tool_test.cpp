#include "tool.hpp"

namespace flo::test {
namespace {

using MinimizeTool = Tool;

TEST_F(MinimizeTool, HoldsAVolumeAndWritesFrames) {
  put_obj("in.obj", icosphere(3));
  const nlohmann::json report = flo("minimize in.obj out.obj --volume 0.8 --frames film --json").json();
  EXPECT_EQ(report.at("status"), "converged");
  EXPECT_NEAR(report.at("reduced_volume"), 0.8, 1e-6);
  EXPECT_LT(report.at("pressure"), 0);
  EXPECT_EQ(report.at("self_intersections"), 0);
  EXPECT_TRUE(exists("film/frame_0002.obj"));
  EXPECT_NEAR(flo("minimize out.obj again.obj --volume keep --json").json().at("reduced_volume"), 0.8, 1e-6);
  EXPECT_TRUE(fails(flo("minimize in.obj no.obj --volume 1.1"), 2, "only a perfect sphere"));
  EXPECT_FALSE(exists("no.obj"));
}

TEST_F(MinimizeTool, TakesTheAreaDifference) {
  put_obj("in.obj", icosphere(2));
  const std::string options = " --area-difference 1.1 --area-difference-stiffness 2 --pin all.txt --json";
  std::string all;
  for (int i = 0; i < 162; ++i) all += std::to_string(i) + '\n';
  put("all.txt", all);
  const double plain = flo("minimize in.obj out.obj --pin all.txt --json").json().at("helfrich_energy");
  EXPECT_NEAR(flo("minimize in.obj out.obj" + options).json().at("helfrich_energy"), plain + 2 * 0.1 * 0.1,
              0.005);
}

TEST_F(MinimizeTool, ReadsCurvaturesAndTargetsAndNamesTheirFaults) {
  put_obj("in.obj", ellipsoid(2));
  std::string halves;
  for (int i = 0; i < 162; ++i) halves += "-0.5\n";
  put("h.txt", halves);
  const auto energy_with = [&](const std::string& curvature) {
    return flo("minimize in.obj out.obj --json --curvature " + curvature)
        .json()
        .at("helfrich_energy")
        .get<double>();
  };
  EXPECT_NEAR(energy_with("h.txt"), 2.25, 0.05);
  EXPECT_NEAR(energy_with("-0.5"), 2.25, 0.05);
  put("t.csv", "vertex,x,y,z\n0, 0.125, 3, -4\n");
  EXPECT_EQ(flo("minimize in.obj out.obj --targets t.csv").exit, 0);
  EXPECT_EQ(contents("out.obj").rfind("v 0.125 3 -4\n", 0), 0U);
  put("t.csv", "0 1 2 3\n162 0 0 0\n");
  EXPECT_TRUE(
      fails(flo("minimize in.obj out.obj --targets t.csv"), 1, "t.csv: line 2: there is no vertex 162"));
  put("h.txt", "1\n");
  EXPECT_TRUE(fails(flo("minimize in.obj out.obj --curvature h.txt"), 1, "h.txt: it has 1 values"));
}

TEST_F(MinimizeTool, ABatchNoticesOtherTargets) {
  put_obj("in.obj", icosphere(2));
  const auto state = [&] {
    return flo("batch minimize --out out in.obj --targets t.txt --device host --json")
        .json()["files"][0]["state"];
  };
  put("t.txt", "0 1 1 1\n");
  EXPECT_EQ(state(), "done");
  EXPECT_EQ(state(), "skipped");
  put("t.txt", "0 1 1 2\n");
  EXPECT_EQ(state(), "done");
}

}  // namespace
}  // namespace flo::test
