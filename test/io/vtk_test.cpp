#include "folder.hpp"
#include "support/errors.hpp"

namespace flo::test {
namespace {

class VtkFiles : public InFolder {
 protected:
  /// VTK 9 wrote these, from one square pyramid with a line, arrays of several kinds and Slicer's SPACE.
  static std::vector<std::filesystem::path> samples() {
    std::vector<std::filesystem::path> all;
    for (const char* kind : {"vtk", "vtp"}) {
      for (const auto& entry : std::filesystem::directory_iterator(std::filesystem::path(FLO_SOURCE_DIR) /
                                                                   "test/fuzz/seeds" / kind))
        all.push_back(entry.path());
    }
    return all;
  }

  static void expect_pyramid(const io::Mesh& mesh, double height) {
    ASSERT_EQ(mesh.positions.rows(), 5);
    EXPECT_EQ(mesh.triangles.rows(), 6);
    EXPECT_EQ(mesh.positions(4, 2), height);
    EXPECT_NEAR(unsigned_area(mesh), 4 + 4 * std::hypot(1, height), 1e-12);
    EXPECT_EQ(mesh.array(Element::vertex, "mean_curvature").value().values,
              (std::vector<double>{0.5, 1.5, 2.5, 3.5, -4.25}));
    const NamedArray labels = mesh.array(Element::face, "label").value();
    EXPECT_TRUE(labels.is_integral);
    EXPECT_EQ(labels.values, (std::vector<double>{11, 12, 12, 13, 13}));
    EXPECT_FLOAT_EQ(mesh.array(Element::vertex, "color").value().values[5], 51 / 255.0F);
    EXPECT_EQ(mesh.array(Element::corner, "uv").value().values.size(), 36U);
  }
};

TEST_F(VtkFiles, AreReadInEveryEncoding) {
  ASSERT_GE(samples().size(), 9U);
  for (const std::filesystem::path& path : samples()) {
    SCOPED_TRACE(path.filename());
    const io::Mesh mesh = io::read(path);
    expect_pyramid(mesh, 1);
    EXPECT_EQ(mesh.warnings(), std::vector<std::string>());
  }
}

TEST_F(VtkFiles, KeepTheirArraysAndTheirSpaceInEitherFormatAndInPly) {
  for (const std::filesystem::path& path : samples()) {
    SCOPED_TRACE(path.filename());
    io::Mesh mesh = io::read(path);
    EXPECT_EQ(saved("same" + path.extension().string(), mesh), bytes_of(path));
    mesh.positions(4, 2) = 2.5;
    for (const char* name : {"a.vtk", "a.vtp", "a.ply"}) {
      const io::Mesh copy = through(name, mesh);
      expect_pyramid(copy, 2.5);
      expect_pyramid(through("b.vtp", copy), 2.5);
      EXPECT_TRUE(mentions(saved("b.vtk", io::read(folder / "b.vtp")), "SPACE=LPS")) << name;
    }
    EXPECT_TRUE(mentions(saved("c.vtk", io::read(folder / "a.vtp")), "LINES 1 3"));
  }
}

constexpr const char* sheet =
    "# vtk DataFile Version 3.0\n\nASCII\nDATASET POLYDATA\nPOINTS 3 float\n0 0 0 1 0 0\n0 1 0\nPOLYGONS 1 "
    "4\n3 0 1 2\n";

TEST_F(VtkFiles, KeepEveryDigitOfALargeNumberAndFollowWithTheirNormals) {
  io::Mesh mesh = load("a.vtk", std::string(sheet) +
                                    "POINT_DATA 3\nSCALARS id vtktypeint64\nLOOKUP_TABLE default\n1 2 "
                                    "9007199254740993\nNORMALS n float\n0 0 1 0 0 1 0 0 1\n");
  mesh.positions.row(2) << 0, 0, 1;
  const std::string bytes = saved("b.vtk", through("b.vtp", mesh));
  EXPECT_TRUE(mentions(bytes, "9007199254740993"));
  EXPECT_TRUE(mentions(with_all_replaced(bytes, "-0", "0"), "NORMALS n float\n0 -1 0\n"));
}

TEST_F(VtkFiles, KeepFloatsUnlessThatWouldCrushATriangle) {
  io::Mesh mesh = load("a.vtk", sheet);
  mesh.positions(2, 1) = 0.1;
  EXPECT_TRUE(mentions(saved("b.vtk", mesh), "POINTS 3 float"));
  mesh.positions.array() += 1e9;
  EXPECT_EQ(through("b.vtk", mesh).positions, mesh.positions);
}

TEST_F(VtkFiles, NameTheCauseAndThePlaceOfAFault) {
  const auto error_with = [&](const std::string& from, const std::string& to) {
    return message_of<InputError>([&] { std::ignore = load("a.vtk", with_all_replaced(sheet, from, to)); });
  };
  EXPECT_TRUE(mentions(error_with("3 0 1 2", "3 0 1 7"), "cell 0: vertex index 7 is out of range"));
  EXPECT_TRUE(mentions(error_with("0 1 0\n", "0 1,5 0\n"), "line 7: expected a number"));
  EXPECT_TRUE(mentions(error_with("0 1 0\n", "0 nan 0\n"), "point 2 is not finite"));
  EXPECT_TRUE(mentions(error_with("POINTS 3", "POINTS 2000000000"), "limit"));
  EXPECT_TRUE(mentions(error_with("POLYDATA", "STRUCTURED_POINTS"), "line 4: expected a surface"));
  EXPECT_TRUE(mentions(
      error_with(
          "POLYDATA\nPOINTS 3 float\n0 0 0 1 0 0\n0 1 0\nPOLYGONS 1 4\n3 0 1 2",
          "UNSTRUCTURED_GRID\nPOINTS 3 float\n0 0 0 1 0 0\n0 1 0\nCELLS 1 5\n4 0 1 2 2\nCELL_TYPES 1\n10"),
      "extract the surface"));
  const io::Mesh mesh = load("a.vtk", std::string(sheet) + "POINT_DATA 3\nSCALARS s float\n1 2");
  EXPECT_TRUE(mentions(mesh.warnings().at(0), "left out"));
}

TEST_F(VtkFiles, GiveAllTheirPointsOrAnErrorWhereverTheyAreCutShort) {
  for (const std::filesystem::path& path : samples()) {
    const std::string bytes = bytes_of(path);
    for (std::size_t size = 0; size < bytes.size(); size += 37) {
      try {
        const io::Mesh mesh = load("cut" + path.extension().string(), bytes.substr(0, size));
        EXPECT_EQ(mesh.positions.rows(), 5) << path << ' ' << size;
      } catch (const InputError& error) {
        EXPECT_TRUE(mentions(error.what(), "cut.vt"));
      }
    }
  }
}

}  // namespace
}  // namespace flo::test
