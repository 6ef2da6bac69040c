#include <cmath>

#include "png.hpp"
#include "tool.hpp"

namespace flo::test {
namespace {

class Render : public Tool {
 protected:
  [[nodiscard]] Png drawn(const std::string& mesh, const std::string& options) const {
    const Ran ran = flo("render " + mesh + " out.png " + options);
    EXPECT_EQ(ran.exit, 0) << ran.err;
    return Png(contents("out.png"));
  }

  /// A TGA of 2 x 2 pixels: red and green above blue and black.
  void put_image(const std::string& name) const {
    put(name, std::string("\0\0\2\0\0\0\0\0\0\0\0\0\2\0\2\0\x18\x20\0\0\xff\0\xff\0\xff\0\0\0\0\0", 30));
  }

  static constexpr const char* square =
      "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n";
  static constexpr const char* quad = "f 1/1 2/2 3/3 4/4\n";
};

TEST_F(Render, ASphereIsAWholeSmoothDiscLitFromAbove) {
  put_obj("ball.obj", icosphere(4));
  const Png png = drawn("ball.obj", "--size 240x200 --transparent");
  ASSERT_EQ(png.width, 240);
  ASSERT_EQ(png.height, 200);
  int partly_covered = 0;
  for (int y = 0; y < png.height; ++y) {
    for (int x = 0; x < png.width; ++x) {
      const double radius = std::hypot(x + 0.5 - 120, y + 0.5 - 100);
      const int alpha = png.at(x, y).alpha;
      ASSERT_TRUE(radius < 89 ? alpha == 255 : radius < 91 || alpha == 0) << x << ", " << y;
      if (alpha > 0 && alpha < 255) ++partly_covered;
    }
  }
  EXPECT_GT(partly_covered, 300);
  EXPECT_GT(png.at(90, 60).red, png.at(150, 160).red + 50);
  for (int x = 60; x < 180; ++x) EXPECT_NEAR(png.at(x, 100).red, png.at(x + 1, 100).red, 3);
}

TEST_F(Render, NeitherUnitsWindingNorThreadsChangeThePicture) {
  Shape shape = bumpy_sphere(2);
  put_obj("a.obj", shape);
  shape.V *= 0x1p200;
  shape.F.col(1).swap(shape.F.col(2));
  put_obj("b.obj", shape);
  const Png a = drawn("a.obj", "--size 100x100 --threads 1");
  const Png b = drawn("b.obj", "--size 100x100 --threads 3");
  for (std::size_t i = 0; i < a.pixels.size(); ++i) ASSERT_NEAR(a.pixels[i].red, b.pixels[i].red, 1) << i;
}

TEST_F(Render, TheViewAndTheUpAxisTurnTheMesh) {
  put_obj("egg.obj", ellipsoid(3, 4, 2, 1));
  const auto aspect = [&](const std::string& options) {
    const Png png = drawn("egg.obj", "--size 200x200 " + options);
    return 1.0 * png.inked(0, 100, 200, 101) / png.inked(100, 0, 101, 200);
  };
  EXPECT_NEAR(aspect("--view front"), 2, 0.1);
  EXPECT_NEAR(aspect("--view -90,0"), 0.5, 0.03);
  EXPECT_NEAR(aspect("--view top"), 4, 0.2);
  EXPECT_NEAR(aspect("--view front --up z"), 4, 0.2);
}

TEST_F(Render, TexturesAreUprightHoweverTheyAreNamed) {
  ASSERT_EQ(shell("mkdir model").exit, 0);
  put_image("model/my skin.tga");
  put("model/a.mtl", "newmtl skin\r\nmap_Kd -s 1 1 1 C:\\art\\my skin.tga\r\n");
  put("model/a.obj", std::string("mtllib a.mtl\nusemtl skin\n") + square + quad);
  put("moved.obj", contents("model/a.obj"));
  put("model/a.ply",
      "ply\nformat ascii 1.0\ncomment TextureFile my skin.tga\nelement vertex 4\nproperty float x\nproperty "
      "float y\n"
      "property float z\nproperty float s\nproperty float t\nelement face 1\nproperty list uchar int "
      "vertex_indices\n"
      "end_header\n0 0 0 0 0\n1 0 0 1 0\n1 1 0 1 1\n0 1 0 0 1\n4 0 1 2 3\n");
  for (const char* mesh : {"model/a.obj --size 100x100", "model/a.ply --size 100x100",
                           "moved.obj --texture 'model/my skin.tga' --size 100x100",
                           "moved.obj --before model/a.obj --size 200x100"}) {
    const Png png = drawn(mesh, "--color texture --view front --bare");
    EXPECT_TRUE(png.at(27, 27).is_red() && png.at(72, 27).is_green() && png.at(27, 72).is_blue()) << mesh;
  }
}

TEST_F(Render, AGlbShowsTheImageWithinIt) {
  put_image("skin.tga");
  put("a.obj", std::string("mtllib a.mtl\n") + square + quad);
  put("a.mtl", "newmtl skin\nmap_Kd skin.png\n");
  ASSERT_EQ(
      flo("render a.obj skin.png --color texture --texture skin.tga --view front --bare --size 100x100").exit,
      0);
  ASSERT_EQ(shell("flo fair a.obj a.glb --pin boundary && rm skin.*").exit, 0);
  const Png png = drawn("a.glb", "--color texture --view front --bare --size 100x100");
  EXPECT_TRUE(png.at(33, 33).is_red() && png.at(66, 33).is_green() && png.at(33, 66).is_blue());
}

TEST_F(Render, TheNearerFaceHidesTheOtherAndEachHasItsMaterial) {
  put_image("skin.tga");
  put("a.mtl", "newmtl image\nmap_Kd skin.tga\nnewmtl plain\nKd 0 1 0\n");
  put("a.obj", std::string("mtllib a.mtl\n") + square +
                   "v 0 0 -1\nv 1 0 -1\nv 1 1 -1\nv 0 1 -1\nusemtl image\n" + quad +
                   "usemtl plain\nf 5/1 6/2 7/3 8/4\n");
  EXPECT_TRUE(drawn("a.obj", "--color texture --size 100x100 --view front").at(27, 72).is_blue());
  const Png back = drawn("a.obj", "--color texture --size 100x100 --view back");
  EXPECT_TRUE(back.at(27, 72).is_green() && back.at(72, 27).is_green());
}

TEST_F(Render, DistortionHasTheColourOfItsPlaceInTheLegend) {
  Shape disk = bumpy_disk(4, 0);
  put_obj("round.obj", disk);
  disk.V.col(0) *= 1.3;
  put_obj("oval.obj", disk);
  const std::string options = "--before round.obj --color distortion --view front --size 600x300 --limit 1.4";
  const Png png = drawn("oval.obj", options);
  const Pixel surface = png.at(450, 120);
  const Pixel legend = png.at(180 + 240 * 3 / 4, 300 - 44 + 17);
  EXPECT_TRUE(legend.is_red());
  EXPECT_NEAR(surface.red, 0.92 * legend.red, 5);
  EXPECT_NEAR(surface.green, 0.92 * legend.green, 5);
  EXPECT_NEAR(1.0 * png.inked(300, 119, 600, 120) / png.inked(0, 119, 300, 120), 1.3, 0.02);
  for (int tick = 0; tick < 5; ++tick) EXPECT_GT(png.inked(170 + 60 * tick, 283, 190 + 60 * tick, 295), 5);
  EXPECT_TRUE(has(flo("render oval.obj out.png --json " + options).json()["legend"]["title"], "mean 1.3"));
  EXPECT_TRUE(drawn("round.obj", options).at(450, 120).is_grey());
  EXPECT_EQ(drawn("oval.obj", options + " --bare").inked(0, 275, 600, 300), 0);
}

TEST_F(Render, CurvatureIsRedWhereConvexAndBlueWhereConcave) {
  Shape ball = icosphere(3);
  ball.V *= 50;
  put_obj("ball.obj", ball);
  ball.F.col(1).swap(ball.F.col(2));
  put_obj("hollow.obj", ball);
  const std::string options = "--color curvature --limit 1 --size 200x200";
  EXPECT_TRUE(drawn("ball.obj", options).at(100, 80).is_red());
  EXPECT_TRUE(drawn("hollow.obj", options).at(100, 80).is_blue());
  EXPECT_TRUE(drawn("ball.obj", "--color curvature --limit 100 --size 200x200").at(100, 80).is_grey());
}

/// How often the checker changes per pixel along rows, over the same along columns, around (middle, 200).
double changes_across_over_down(const Png& png, int middle) {
  double across = 0;
  double down = 0;
  for (int y = 130; y < 270; ++y) {
    for (int x = middle - 70; x < middle + 70; ++x) {
      across += png.at(x, y).is_grey() != png.at(x + 1, y).is_grey() ? 1 : 0;
      down += png.at(x, y).is_grey() != png.at(x, y + 1).is_grey() ? 1 : 0;
    }
  }
  EXPECT_GT(down, 1000);
  return across / down;
}

TEST_F(Render, TheCheckerIsSquareBeforeAndShowsAStretchWithoutTextureCoordinates) {
  Shape disk = bumpy_disk(12, 0);
  put_obj("round.obj", disk);
  disk.V.col(0) *= 2;
  put_obj("oval.obj", disk);
  const Png png = drawn("oval.obj", "--before round.obj --color checker --view front --size 1600x400 --bare");
  EXPECT_NEAR(changes_across_over_down(png, 400), 1, 0.1);
  EXPECT_NEAR(changes_across_over_down(png, 1200), 0.5, 0.07);
}

TEST_F(Render, DegenerateMeshesAndTinyPicturesAreDrawn) {
  put("point.obj", "v 1 1 1\nv 1 1 1\nv 1 1 1\nv 1e30 0 0\nf 1 2 3\n");
  put("é.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1e30 0 0\nf 1 2 3\n");
  for (const std::string color : {"shaded", "distortion", "curvature", "checker"}) {
    EXPECT_EQ(drawn("point.obj --before é.obj --size 16x16", "--color " + color).inked(8, 0, 16, 16), 0)
        << color;
    EXPECT_GT(drawn("é.obj --before é.obj --size 300x150", "--color " + color).inked(150, 0, 300, 80), 1000)
        << color;
  }
}

TEST_F(Render, MistakesAreNamedAndLeaveTheOldPicture) {
  put("out.png", "old");
  put("uv.obj", std::string(square) + quad);
  put("lost.obj", "mtllib gone.mtl\n" + contents("uv.obj"));
  put_obj("ball.obj", icosphere(0));
  const auto render = [&](const std::string& words) { return flo("render " + words + " out.png"); };
  EXPECT_TRUE(fails(render("uv.obj --color pink"), 2, "'pink'"));
  EXPECT_TRUE(fails(render("uv.obj --color distortion"), 2, "--before"));
  EXPECT_TRUE(fails(render("uv.obj --size 0x10"), 2, "--size"));
  EXPECT_TRUE(fails(render("uv.obj --view nan,0"), 2, "--view"));
  EXPECT_TRUE(fails(render("uv.obj --limit 2"), 2, "--limit"));
  EXPECT_TRUE(fails(flo("render uv.obj ball.obj"), 2, ".png"));
  EXPECT_TRUE(fails(flo("render uv.obj nowhere/out.png"), 1, "folder does not exist"));
  EXPECT_TRUE(fails(render("uv.obj --color texture"), 1, "--texture IMAGE"));
  EXPECT_TRUE(fails(render("lost.obj --color texture"), 1, "gone.mtl"));
  EXPECT_TRUE(fails(render("ball.obj --color texture"), 1, "no texture coordinates"));
  EXPECT_TRUE(fails(render("uv.obj --texture absent.png"), 1, "absent.png"));
  EXPECT_TRUE(fails(render("uv.obj --texture ball.obj"), 1, "damaged"));
  EXPECT_TRUE(fails(render("uv.obj --before ball.obj"), 1, "12 and 4 vertices"));
  EXPECT_TRUE(fails(shell("ulimit -f 1; flo render ball.obj out.png"), 1, "cannot be written"));
  EXPECT_EQ(contents("out.png"), "old");
}

TEST_F(Render, NeverOverwritesItsTexture) {
  put("a.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
  put("a.mtl", "newmtl a\nmap_Kd a.png\n");
  ASSERT_EQ(flo("render a.obj a.png --size 16x16").exit, 0);
  const std::string texture = contents("a.png");
  EXPECT_TRUE(fails(flo("render a.obj a.png --color texture"), 2, "would overwrite the input a.png"));
  EXPECT_EQ(contents("a.png"), texture);
}

}  // namespace
}  // namespace flo::test
