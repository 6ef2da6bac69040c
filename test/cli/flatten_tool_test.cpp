#include <map>
#include <sstream>

#include "flo/flo.hpp"
#include "support/noise.hpp"
#include "tool.hpp"

namespace flo::test {
namespace {

class FlattenTool : public Tool {
 protected:
  /// The texture coordinates as a mesh, in which equal ones are one vertex.
  [[nodiscard]] MeshInfo atlas_in(const std::string& name) const {
    const io::Mesh::TextureCoordinates uvs = io::read(path_of(name)).texture_coordinates();
    Shape flat{Positions::Zero(uvs.rows(), 3), Triangles(uvs.rows() / 3, 3)};
    flat.V.leftCols<2>() = uvs.cast<double>();
    std::map<std::pair<double, double>, Index> firsts;
    for (Index k = 0; k < uvs.rows(); ++k)
      flat.F(k / 3, k % 3) = firsts.try_emplace({flat.V(k, 0), flat.V(k, 1)}, k).first->second;
    return inspect(flat.V, flat.F);
  }

  void put_spot() const {
    ASSERT_EQ(shell("cp " + quoted(FLO_SOURCE_DIR "/demo/data") + "/spot* .").exit, 0);
    put("paint.mtl", "newmtl paint\nmap_Kd spot_texture.png\n");
    put("painted.obj", "mtllib paint.mtl\nusemtl paint\n" + contents("spot.obj"));
  }
};

TEST_F(FlattenTool, FollowsTheSeamsOfAnObjAndFillsTheSquare) {
  put_spot();
  ASSERT_EQ(flo("flatten spot.obj new.obj --uv").exit, 0);
  const MeshInfo atlas = atlas_in("new.obj");
  EXPECT_EQ(atlas.components, atlas_in("spot.obj").components);
  EXPECT_EQ(atlas.self_intersections, 0);
  EXPECT_GT(atlas.area, 0.59);
  EXPECT_EQ(io::read(path_of("new.obj")).positions, io::read(path_of("spot.obj")).positions);
  EXPECT_EQ(flo("flatten spot.obj new.obj --uv --no-weld").exit, 1);
}

TEST_F(FlattenTool, JoinsVerticesThatAreSplitForTheirNormals) {
  const Shape disk = bumpy_disk(5);
  std::ostringstream text;
  for (const auto p : disk.V.rowwise()) text << "v " << p << '\n';
  for (Index f = 0; f < disk.F.rows(); ++f) {
    text << "vn " << face_normal(disk.V, disk.F, f).normalized() << "\nf";
    for (const Index i : disk.F.row(f)) text << ' ' << i + 1 << "//" << f + 1;
    text << '\n';
  }
  put("faceted.obj", text.str());
  ASSERT_EQ(flo("fair faceted.obj faceted.glb --radius 0").exit, 0);
  ASSERT_GT(io::read(path_of("faceted.glb")).positions.rows(), 3 * disk.V.rows());
  ASSERT_EQ(flo("flatten faceted.glb new.glb --uv").exit, 0);
  EXPECT_EQ(atlas_in("new.glb").components, 1);
}

TEST_F(FlattenTool, PutsNoNewCoordinatesUnderAnOldImage) {
  put_spot();
  ASSERT_EQ(flo("fair painted.obj painted.glb --radius 0").exit, 0);
  const Ran ran = flo("flatten painted.glb new.glb --uv");
  EXPECT_EQ(ran.exit, 1);
  EXPECT_TRUE(has(ran.err, "would not fit new texture coordinates"));
  EXPECT_FALSE(exists("new.glb"));
  EXPECT_TRUE(
      has(flo("flatten painted.obj new.obj --uv").err, "was made for the coordinates that are replaced"));
}

TEST_F(FlattenTool, ThePictureBeforeHasItsOwnCoordinates) {
  put_spot();
  ASSERT_EQ(flo("flatten painted.obj new.obj --uv").exit, 0);
  const auto picture = [&](const std::string& before) {
    EXPECT_EQ(flo("render new.obj p.png --bare --color texture --size 200x100 --before " + before).exit, 0);
    return contents("p.png");
  };
  EXPECT_TRUE(picture("painted.obj") != picture("new.obj"));
}

}  // namespace
}  // namespace flo::test
