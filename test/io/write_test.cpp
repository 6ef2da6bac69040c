#include <assimp/scene.h>
#include <rapidcheck.h>
#include <sys/resource.h>
#include <tiny_obj_loader.h>

#include <assimp/Importer.hpp>
#include <cmath>
#include <csignal>
#include <cstring>

#include "io/folder.hpp"
#include "io/seeded.hpp"
#include "support/errors.hpp"

namespace flo::test {
namespace {

class WriteFile : public InFolder {
 protected:
  [[nodiscard]] std::ptrdiff_t file_count() const {
    return std::distance(std::filesystem::directory_iterator(folder), {});
  }
  [[nodiscard]] io::Mesh one_triangle() const {
    return load("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  }

  /// A binary PLY of one triangle, whose coordinates are not its first property.
  template <class Coordinate>
  [[nodiscard]] io::Mesh typed_triangle(const std::string& type) const {
    const Coordinate o = 1;
    const Coordinate l = 2;
    return load("a.ply", "ply\nformat binary_big_endian 1.0\nelement vertex 3\nproperty char id\nproperty " +
                             type + " x\nproperty " + type + " y\nproperty " + type +
                             " z\nelement face 1\nproperty list char char vertex_indices\nend_header\n" +
                             packed(true, 'a', o, o, o, 'b', l, o, o, 'c', o, l, o, '\3', '\0', '\1', '\2'));
  }
};

TEST_F(WriteFile, AnyFiniteDoublesAndTrianglesComeBackBitForBit) {
  for_seeded_cases([&] {
    const Index vertices = *rc::gen::inRange(1, 12);
    io::Mesh mesh(Positions(vertices, 3), Triangles(*rc::gen::inRange(1, 12), 3));
    for (Index& vertex : mesh.triangles.reshaped()) vertex = *rc::gen::inRange(0, vertices);
    const auto scatter = [](Positions& positions) {
      for (double& x : positions.reshaped()) {
        x = std::ldexp(*rc::gen::inRange(-9, 9) / 7.0, *rc::gen::resize(100, rc::gen::inRange(-1080, 1023)));
      }
    };
    const char* name = *rc::gen::element<const char*>("a.obj", "a.off", "a.ply");
    for (int pass = 0; pass < 2; ++pass) {  // Written afresh, and then as an edit.
      scatter(mesh.positions);
      const io::Mesh copy = through(name, mesh);
      RC_ASSERT(same_mesh(copy, mesh));
      RC_ASSERT(std::memcmp(copy.positions.data(), mesh.positions.data(), vertices * sizeof(double[3])) == 0);
      mesh = copy;
    }
  });
}

TEST_F(WriteFile, OnlyMovedCoordinatesAndTurnedNormalsChange) {
  const std::string obj =
      "# é\r\nmtllib a b.mtl\r\nv 0.00 0 0 1 0 0\r\nv  1.0\t0 0 # é\r\nvn 0 0 1.0\r\nv 0 1 0 0.5\r\nvt 0.50 "
      "1\r\n"
      "vn 0 0 -1\r\nv 0 -1 0\r\ng côté\r\nf 1/1/2 2/1/2 3/1/2\r\nl 1 2\r\nusemtl m\r\nf 2//1 1//1 4//1";
  io::Mesh mesh = load("a.obj", obj);
  mesh.positions.row(2) << 0, 0, -2.5;
  const std::string moved = with_all_replaced(obj, "v 0 1 0 0.5", "v 0 0 -2.5 0.5");
  EXPECT_EQ(with_all_replaced(saved("a.obj", mesh), "-0", "0"),
            with_all_replaced(moved, "vn 0 0 -1", "vn 0 -1 0"));

  mesh = load("a.off", "NOFF # c\n3 1 7\n0.0 0 0 0 0 1\n\n1 0 0 0 0 1#c\n0 1 0 0 0 1\n3 0 1 2 .5 0 0\n");
  mesh.positions.row(2) << 0, 0, -2.5;
  EXPECT_EQ(with_all_replaced(saved("a.off", mesh), "-0", "0"),
            "NOFF # c\n3 1 7\n0.0 0 0 0 1 0\n\n1 0 0 0 1 0#c\n0 0 -2.5 0 1 0\n3 0 1 2 .5 0 0\n");

  const std::string normal = "property float nx\nproperty float ny\nproperty float nz\n";
  const std::string header =
      "ply\nformat ascii 1.0\ncomment é\nelement vertex 3\nproperty float z\nproperty list uchar int l\n"
      "property float x\nproperty float y\n" +
      normal + "element face 1\nproperty list uchar int vertex_indices\n" + normal + "end_header\n";
  mesh = load("a.ply", header + "0 1 7 0.0 0 0 0 1\n0 0 1 0 0 0 1\n0 2 8 9 0 1 0 0 1\n3 0 1 2 0 0 1\n");
  mesh.positions.row(2) << 0, 0, -2.5;
  EXPECT_EQ(with_all_replaced(saved("a.ply", mesh), "-0", "0"),
            header + "0 1 7 0.0 0 0 1 0\n0 0 1 0 0 1 0\n-2.5 2 8 9 0 0 0 1 0\n3 0 1 2 0 1 0\n");
}

TEST_F(WriteFile, ObjNormalsStaySmoothOrSharpAndAMisfitIsReported) {
  const auto folded = [&](const std::string& normals_and_faces) {
    io::Mesh mesh = load("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 -1 0\n" + normals_and_faces);
    mesh.positions.row(3) << 0, 0, 1;
    return io::write(folder / "a.obj", mesh);
  };
  const std::string four = "vn 0 0 1\nvn 0 0 1\nvn 0 0 1\nvn 0 0 1\n";
  EXPECT_TRUE(folded(four + "vn 0 0 1\nvn 0 0 1\nf 1//1 2//2 3//3\nf 2//4 1//5 4//6\n").empty());
  EXPECT_TRUE(mentions(bytes_of(folder / "a.obj"), "0 0 1\nvn 0 0.7071067811865475 0.7071067811865475\n"));
  EXPECT_TRUE(folded("vn 0 0 1\nvn 0 0.6 0.8\nf 1//1 2//1 3//1\nf 2//2 1//2 4//2\n").empty());
  EXPECT_TRUE(mentions(bytes_of(folder / "a.obj"), "vn 0 0 1\nvn 0 1 0\n"));
  const std::vector<std::string> warnings = folded("vn 0 0 1\nf 1//1 2//1 3//1\nf 2//1 1//1 4//1\n");
  ASSERT_EQ(warnings.size(), 1U);
  EXPECT_TRUE(mentions(warnings[0], "1 normal is shared by faces that no longer face one way"));
}

TEST_F(WriteFile, PlyCoordinatesBecomeDoubleOnlyWhereTheirTypeWouldDoHarm) {
  const auto check = [&](io::Mesh mesh, double x, double y, const char* type) {
    mesh.positions.row(2) << x, y, 1;
    const io::Mesh copy = through("b.ply", mesh);
    EXPECT_TRUE(mentions(bytes_of(folder / "b.ply"), std::string("id\nproperty ") + type + " x\n"));
    EXPECT_EQ(copy.positions, io::stored_positions("b.ply", mesh));
    EXPECT_EQ(copy.positions.topRows(2), mesh.positions.topRows(2));
    EXPECT_EQ(copy.vertex_property("id"), (std::vector<double>{'a', 'b', 'c'}));
    return copy.positions == mesh.positions;
  };
  EXPECT_FALSE(check(typed_triangle<float>("float"), 1, 2.1, "float"));
  EXPECT_TRUE(check(typed_triangle<float>("float"), 1, 1 + 1e-9, "double"));
  EXPECT_TRUE(check(typed_triangle<float>("float"), 1, 1e60, "double"));
  EXPECT_TRUE(check(typed_triangle<std::uint16_t>("ushort"), 1, 2, "ushort"));
  EXPECT_TRUE(check(typed_triangle<std::uint16_t>("ushort"), -1, 2.1, "double"));
}

TEST_F(WriteFile, BinaryStlKeepsItsOtherBytesAndWarnsWhereFloatsCollapse) {
  std::string bytes = saved("a.stl", one_triangle()).replace(0, 6, "COLOR=").replace(132, 2, "rg");
  io::Mesh mesh = load("a.stl", bytes);
  mesh.positions.row(2) << 0, 0, -0.1;
  EXPECT_TRUE(io::write(folder / "a.stl", mesh).empty());
  EXPECT_EQ(io::read(folder / "a.stl").positions, io::stored_positions("a.stl", mesh));
  bytes.replace(88, 8, packed(false, 1.0F, 0.0F)).replace(124, 8, packed(false, 0.0F, -0.1F));
  EXPECT_EQ(bytes_of(folder / "a.stl").replace(84, 4, 4, '\0'), bytes);
  mesh.positions.array() += 1e9;
  EXPECT_TRUE(
      mentions(io::write(folder / "a.stl", mesh).at(0), "collapses, flips or badly distorts 1 triangle"));
  mesh.positions *= 1e40;
  EXPECT_TRUE(
      mentions(message_of<InputError>([&] { io::write(folder / "a.stl", mesh); }), "too large for STL"));
}

TEST_F(WriteFile, OtherFormatsKeepPolygonsColoursNormalsAndTextureCoordinates) {
  const std::string obj =
      "v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 1 1 0 0 0 1\nv 0 1 0 0.2 0.2 0.2\nvt 0 0\nvt 0.5 0\nvt 0.5 1\nvt 0 1\n"
      "vn 0 0 1\nvn 0 0 1\nvn 0 0 1\nvn 0 0 1\nf 1/1/1 2/2/2 3/3/3 4/4/4\n";
  EXPECT_EQ(saved("d.obj", through("c.off", through("b.ply", load("a.obj", obj)))), obj);
  const std::string off = "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2 255 51 0 102\n";
  const io::Mesh painted =
      through("b.ply", load("a.off", with_all_replaced(off, "255 51 0 102", "1 .2 0 .4")));
  EXPECT_EQ(saved("c.off", painted), off);
  EXPECT_TRUE(mentions(io::write(folder / "c.obj", painted).at(0), "cannot hold the colours of faces"));

  const io::Mesh spot = io::read(bundled_file("spot_quadrangulated.obj"));
  const io::Mesh copy = through("b.obj", through("b.ply", spot));
  EXPECT_EQ(copy.face_count(), 2928);
  ASSERT_EQ(copy.texture_coordinates().rows(), spot.triangles.size());
  EXPECT_TRUE(copy.texture_coordinates().isApprox(spot.texture_coordinates(), 1e-7));
  EXPECT_TRUE(mentions(io::write(folder / "b.off", spot).at(0), "texture coordinates with seams"));
}

TEST_F(WriteFile, AssimpAndTinyobjloaderReadWhatFloWrites) {
  io::Mesh spot = io::read(bundled_file("spot.obj"));
  spot.positions = 2 * spot.positions.array() + 0.1;
  for (const char* name : {"a.obj", "a.off", "a.ply", "a.stl"}) {
    io::write(folder / name, spot);
    Assimp::Importer importer;
    const aiScene* scene = importer.ReadFile((folder / name).string(), 0);
    ASSERT_NE(scene, nullptr) << importer.GetErrorString();
    const aiMesh& theirs = *scene->mMeshes[0];
    ASSERT_EQ(theirs.mNumFaces, spot.triangles.rows()) << name;
    for (Index i = 0; i < spot.triangles.size(); ++i) {
      const aiVector3D p = theirs.mVertices[theirs.mFaces[i / 3].mIndices[i % 3]];
      ASSERT_LT((spot.positions.row(spot.triangles(i / 3, i % 3)) - Eigen::RowVector3d(p.x, p.y, p.z)).norm(),
                1e-6);
    }
  }
  io::write(folder / "b.obj", io::read(folder / "a.ply"));
  tinyobj::ObjReader reader;
  ASSERT_TRUE(reader.ParseFromFile((folder / "b.obj").string()));
  const io::Mesh::TextureCoordinates uvs = spot.texture_coordinates();
  for (Index i = 0; i < uvs.rows(); ++i) {
    const tinyobj::index_t corner = reader.GetShapes().at(0).mesh.indices.at(i);
    ASSERT_EQ(corner.vertex_index, spot.triangles(i / 3, i % 3));
    ASSERT_NEAR(reader.GetAttrib().texcoords.at(2 * corner.texcoord_index + 1), uvs(i, 1), 1e-6);
  }
}

TEST_F(WriteFile, AMeshWhoseTrianglesChangedIsWrittenBare) {
  io::Mesh mesh = load("a.obj", "# c\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
  mesh.triangles << 0, 2, 1;
  EXPECT_TRUE(mentions(io::write(folder / "b.obj", mesh).at(0), "only positions and triangles"));
  EXPECT_EQ(bytes_of(folder / "b.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 3 2\n");
  EXPECT_EQ(mesh.texture_coordinates().rows(), 0);
  mesh.positions.conservativeResize(2, 3);
  EXPECT_TRUE(mentions(message_of<InputError>([&] { io::write(folder / "b.obj", mesh); }),
                       "triangle 0 names vertex 2"));
}

TEST_F(WriteFile, AFailureLeavesTheOldFileWholeAndNothingElse) {
  io::Mesh spot = io::read(bundled_file("spot.obj"));
  const auto path = put("a.obj", "old");
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit full_disk{10'000, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &full_disk);
  const std::string error = message_of<InputError>([&] { io::write(path, spot); });
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  EXPECT_EQ(error.rfind(path.string() + ": cannot be written: "), 0U) << error;
  spot.positions(7, 1) = std::nan("");
  EXPECT_TRUE(mentions(message_of<InputError>([&] { io::write(path, spot); }), "vertex 7 is not finite"));
  EXPECT_EQ(bytes_of(path), "old");
  EXPECT_EQ(file_count(), 1);
}

TEST_F(WriteFile, ABadPathIsRefusedInAdvanceAndAGoodOneLeftAlone) {
  const auto refusal = [&](const std::string& name) {
    return message_of<InputError>([&] { io::check_writable(folder / name); });
  };
  std::filesystem::create_directory(folder / "folder.obj");
  EXPECT_TRUE(mentions(refusal("folder.obj"), "it is a folder"));
  EXPECT_TRUE(mentions(refusal("absent/a.obj"), "its folder does not exist"));
  EXPECT_TRUE(mentions(refusal("a.fbx"), "a.fbx: the name does not tell the format"));
  EXPECT_TRUE(mentions(refusal(std::string(300, 'a') + ".obj"), "cannot be written"));
  EXPECT_EQ(refusal(std::string(250, 'a') + ".PLY"), "no error");
  EXPECT_EQ(file_count(), 1);
}

TEST_F(WriteFile, ReplacingKeepsLinksAndPermissions) {
  const auto mine = std::filesystem::perms::owner_read | std::filesystem::perms::owner_write;
  std::filesystem::permissions(put("real.obj", "old"), mine);
  std::filesystem::create_symlink("real.obj", folder / "link.obj");
  io::write(folder / "link.obj", one_triangle());
  EXPECT_TRUE(std::filesystem::is_symlink(folder / "link.obj"));
  EXPECT_TRUE(same_mesh(io::read(folder / "real.obj"), one_triangle()));
  EXPECT_EQ(std::filesystem::status(folder / "real.obj").permissions(), mine);
}

TEST_F(WriteFile, PositionsAreMatchedAcrossTheRenumberingOfStl) {
  const io::Mesh spot = io::read(bundled_file("spot_quadrangulated.obj"));
  io::Mesh moved = spot;
  moved.positions *= 3;
  const io::Mesh stl = through("a.stl", moved);
  EXPECT_NE(stl.triangles, spot.triangles);
  EXPECT_EQ(io::matching_positions(spot, stl), io::stored_positions("a.stl", moved));
  EXPECT_TRUE(io::matching_positions(stl, spot).isApprox(stl.positions / 3, 1e-6));
  EXPECT_EQ(io::matching_positions(spot, moved), moved.positions);
  EXPECT_TRUE(mentions(message_of<InputError>([&] { io::matching_positions(spot, one_triangle()); }),
                       "2930 and 3 vertices"));
  moved.triangles.row(0).swap(moved.triangles.row(900));
  EXPECT_TRUE(
      mentions(message_of<InputError>([&] { io::matching_positions(stl, moved); }), "joined differently"));
}

}  // namespace
}  // namespace flo::test
