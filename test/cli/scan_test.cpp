// Cleaning a scan with the tool.

#include "contact/piercing.hpp"
#include "flo/inspect.hpp"
#include "png.hpp"
#include "support/noise.hpp"
#include "support/parts.hpp"
#include "tool.hpp"

namespace flo::test {
namespace {

TEST_F(Tool, TellsTheSizeTheSeamsAndTheIntersections) {
  const Shape part = moved(box(3, 2, 1), -1, 0, 0);
  put_obj("in.obj", soup(part).shape);
  const nlohmann::json info = flo("info in.obj --json").json();
  EXPECT_NEAR(info.at("mean_edge_length"), (2 + std::sqrt(2)) / 3, 1e-12);
  EXPECT_EQ(info.at("bounding_box"), nlohmann::json::parse(R"({"min": [-1, 0, 0], "max": [2, 2, 1]})"));
  EXPECT_EQ(info.at("components"), 44);
  EXPECT_EQ(
      info.at("welded"),
      nlohmann::json::parse(R"({"joined_vertices": 108, "components": 1, "genus": 0, "boundary_loops": 0})"));
  EXPECT_EQ(info.at("self_intersections"), 0);
  EXPECT_TRUE(has(flo("info in.obj").out, "3 x 2 x 1, from (-1, 0, 0)"));
  EXPECT_TRUE(has(flo("info in.obj").out, "jobs join 108 of the vertices"));
}

TEST_F(Tool, DenoisesASeamedMeshWholeUnlessToldNotTo) {
  put_obj("in.obj", seamed(with_noise(icosphere(4), 0.2)).shape);
  const Ran ran = flo("denoise in.obj out.obj --json");
  ASSERT_EQ(ran.exit, 0) << ran.err;
  EXPECT_GT(ran.json().at("noise"), 0.01);
  EXPECT_GT(ran.json().at("largest_movement"), ran.json().at("noise"));
  EXPECT_EQ(flo("info out.obj --json").json().at("welded").at("components"), 1);
  ASSERT_EQ(flo("denoise in.obj out.obj --no-weld").exit, 0);
  EXPECT_EQ(flo("info out.obj --json").json().at("welded").at("components"), 8);
}

TEST_F(Tool, RedoesABatchWhenAnOptionOfCleaningChanges) {
  put_obj("in.obj", with_noise(icosphere(2), 0.2));
  for (const std::string job : {"denoise", "denoise --strength 2", "denoise --no-weld",
                                "denoise --keep-apart", "fair", "fair --length 1", "fair --keep-apart"}) {
    const std::string command = "batch " + job + " in.obj --out done --json";
    EXPECT_EQ(flo(command).json().at("counts").at("skipped"), 0) << job;
    EXPECT_EQ(flo(command).json().at("counts").at("skipped"), 1) << job;
  }
}

TEST_F(Tool, CountsShowsAndAvoidsIntersections) {
  const Shape cube = box(6, 6, 6);
  put_obj("in.obj", joined(cube, moved(cube, 6.05, 0.3, 0.3)));
  const auto red_pixels = [&](const std::string& mesh) {
    EXPECT_EQ(flo("render " + mesh + " out.png --color intersections --view front --size 200x200").exit, 0);
    const Png picture(contents("out.png"));
    return std::count_if(picture.pixels.begin(), picture.pixels.end(), [](Pixel p) { return p.is_red(); });
  };
  ASSERT_EQ(flo("fair in.obj free.obj --length 1 --no-keep-apart").exit, 0);
  ASSERT_EQ(flo("fair in.obj kept.obj --length 1").exit, 0);
  const nlohmann::json figures = flo("compare in.obj free.obj --json").json();
  EXPECT_EQ(figures.at("self_intersections_before"), 0);
  EXPECT_GT(figures.at("self_intersections"), 0);
  EXPECT_EQ(flo("info kept.obj --json").json().at("self_intersections"), 0);
  EXPECT_GT(red_pixels("free.obj"), 0);
  EXPECT_EQ(red_pixels("kept.obj"), 0);
  EXPECT_TRUE(fails(flo("fair in.obj out.obj --length 1 --radius 2"), 2, "--radius"));
}

TEST_F(Tool, MakesNoCrossingInThePrecisionOfTheFile) {
  // So far from the origin, a float has steps of 1/4, which is about the gap that fairing leaves.
  const Shape cube = box(6, 6, 6);
  put_obj("in.obj", moved(joined(cube, moved(cube, 6.25, 0.5, 0.5)), 2.2e6, 2.2e6, 2.2e6));
  ASSERT_EQ(flo("fair in.obj exact.obj").exit, 0);
  const Shape exact = read_shape(path_of("exact.obj"));
  ASSERT_EQ(pierced(exact.V, exact), 0U);
  ASSERT_GT(inspect(Positions(exact.V.cast<float>().cast<double>()), exact.F).self_intersections, 0)
      << "the check below would be empty";
  ASSERT_EQ(flo("fair in.obj rounded.stl").exit, 0);
  EXPECT_EQ(flo("info rounded.stl --json").json().at("self_intersections"), 0);
}

TEST_F(Tool, WritesNoFrameWithACrossing) {
  const Shape disc = ellipsoid(2, 1, 1, 0.25);
  put_obj("in.obj", joined(disc, moved(disc, 0, 0.1, 0.55)));
  for (const std::string job : {"flow", "minimize"}) {
    ASSERT_EQ(flo((job + " in.obj out.obj --frames ").append(job)).exit, 0);
    int frames = 0;
    for (const auto& entry : std::filesystem::directory_iterator(path_of(job))) {
      const Shape frame = read_shape(entry.path());
      EXPECT_EQ(pierced(frame.V, frame), 0U) << entry.path();
      ++frames;
    }
    EXPECT_GT(frames, 3);
  }
}

}  // namespace
}  // namespace flo::test
