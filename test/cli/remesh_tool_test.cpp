#include <iomanip>
#include <sstream>
#include "flo/flo.hpp"
#include "remesh/measures.hpp"
#include "tool.hpp"

namespace flo::test {
namespace {

class RemeshTool : public Tool {
 protected:
  /// A cube of two materials, whose first texture coordinate is x. It may lack a few faces.
  void put_painted_cube(bool has_hole) const {
    const Shape cube = box(6, 6, 6);
    std::ostringstream text;
    text << "mtllib paint.mtl\n";
    for (const auto p : cube.V.rowwise()) text << "v " << p << "\nvt " << p.x() / 8 << " 0.5\n";
    for (const bool is_red : {true, false}) {
      text << (is_red ? "usemtl red\n" : "usemtl blue\n");
      for (Index f = 0; f < cube.F.rows(); ++f) {
        const Eigen::RowVector3d centre = face_centre(cube, f);
        if ((centre.x() < 2) != is_red || (has_hole && (centre - Eigen::RowVector3d(6, 3, 3)).norm() < 1.5))
          continue;
        text << 'f';
        for (const Index i : cube.F.row(f)) text << ' ' << i + 1 << '/' << i + 1;
        text << '\n';
      }
    }
    put("cube.obj", text.str());
    put("paint.mtl", "newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\n");
  }

  [[nodiscard]] io::Mesh mesh_in(const std::string& name) const { return io::read(path_of(name)); }
};

TEST_F(RemeshTool, CarriesMaterialsAndTexturesInAnObjAndAGlb) {
  put_painted_cube(false);
  ASSERT_EQ(flo("fair cube.obj cube.glb --radius 0").exit, 0);
  for (const std::string format : {"obj", "glb"}) {
    ASSERT_EQ(flo(("remesh --length 0.7 cube." + format).append(" out.").append(format)).exit, 0);
    const io::Mesh mesh = mesh_in("out." + format);
    const Shape shape{mesh.positions, mesh.triangles};
    EXPECT_NEAR(enclosed_by(shape), 216, 1e-3);
    EXPECT_GT(shape.F.rows(), 800);
    const io::Mesh::TextureCoordinates uvs = mesh.texture_coordinates();
    for (Index corner = 0; corner < uvs.rows(); ++corner)
      ASSERT_NEAR(8 * uvs(corner, 0), corner_of(shape, corner / 3, corner % 3).x(), 1e-5);
    // The faces of each material come together, and meet at x = 2.
    Index changes = 0;
    for (Index f = 1; f < shape.F.rows(); ++f)
      changes += (face_centre(shape, f).x() < 2) != (face_centre(shape, f - 1).x() < 2) ? 1 : 0;
    EXPECT_EQ(changes, 1);
    EXPECT_TRUE(has(contents("out." + format), format == "obj" ? "usemtl blue" : R"("material":1)"));
  }
  ASSERT_EQ(flo("remesh out.glb coarse.glb --length 2").exit, 0);
  EXPECT_LT(contents("coarse.glb").size(), contents("out.glb").size() / 2);
}

TEST_F(RemeshTool, WritesOriginsAndCarriesArrays) {
  io::Mesh input(icosphere(3).V, icosphere(3).F);
  NamedArray height{Element::vertex, "height", {}};
  for (const auto p : input.positions.rowwise()) height.values.push_back(p.z());
  input.set_array(height);
  io::write(path_of("in.ply"), input);
  const nlohmann::json report = flo("remesh in.ply out.ply --vertices 2000 --origins --json").json();
  const io::Mesh mesh = mesh_in("out.ply");
  EXPECT_EQ(report.at("vertices"), mesh.positions.rows());
  EXPECT_EQ(report.at("faces"), mesh.triangles.rows());
  const std::vector<double> heights = mesh.vertex_property("height").value();
  const std::vector<double> triangles = mesh.vertex_property("origin_triangle").value();
  for (Index i = 0; i < mesh.positions.rows(); ++i) {
    ASSERT_NEAR(heights[i], mesh.positions(i, 2), 1e-6);
    ASSERT_LT((face_centre({input.positions, input.triangles}, static_cast<Index>(triangles[i])) -
               mesh.positions.row(i))
                  .norm(),
              0.11);
  }
  EXPECT_TRUE(has(flo("remesh in.ply out.off").err, "height"));
  EXPECT_TRUE(fails(flo("remesh in.ply no.obj --origins"), 1, "cannot hold the origins"));
  EXPECT_TRUE(fails(flo("remesh in.ply no.obj --length 1 --tolerance 1"), 2, "only one"));
  EXPECT_FALSE(exists("no.obj"));
}

TEST_F(RemeshTool, FillKeepsTheInputFirstWithItsMaterials) {
  put_painted_cube(true);
  EXPECT_EQ(flo("fill cube.obj out.obj --json").json().at("holes_closed"), 1);
  const io::Mesh before = mesh_in("cube.obj");
  const io::Mesh after = mesh_in("out.obj");
  EXPECT_TRUE(after.positions.topRows(before.positions.rows()) == before.positions);
  EXPECT_TRUE(after.triangles.topRows(before.triangles.rows()) == before.triangles);
  EXPECT_TRUE(after.texture_coordinates().topRows(before.triangles.size()) == before.texture_coordinates());
  EXPECT_NEAR(enclosed_by({after.positions, after.triangles}), 216, 1e-3);
  EXPECT_TRUE(has(contents("out.obj"), "usemtl red"));
}

TEST_F(RemeshTool, MinimizeWritesFramesOfItsMeshesAndSaysWhatItDrops) {
  put_painted_cube(false);
  const Ran ran = flo("minimize cube.obj out.obj --remesh --frames film --json");
  EXPECT_EQ(ran.exit, 0);
  EXPECT_NEAR(ran.json().at("helfrich_energy"), 1, 0.01);
  EXPECT_TRUE(has(ran.out, "texture coordinates are left out"));
  EXPECT_EQ(ran.json().at("vertices"), mesh_in("out.obj").positions.rows());
  EXPECT_NE(mesh_in("film/frame_0000.obj").positions.rows(), mesh_in("out.obj").positions.rows());
  std::ostringstream last;
  last << "film/frame_" << std::setw(4) << std::setfill('0') << ran.json().at("steps").get<int>() << ".obj";
  EXPECT_EQ(mesh_in(last.str()).positions, mesh_in("out.obj").positions);
}

}  // namespace
}  // namespace flo::test
