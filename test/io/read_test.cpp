#include <clocale>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <locale>
#include <map>
#include <sstream>

#include "io/folder.hpp"
#include "support/data.hpp"
#include "support/errors.hpp"

namespace flo::test {
namespace {

using ReadFile = InFolder;

io::Mesh tetrahedron() {
  return {(Positions(4, 3) << 0, 0, 0, 0, 1.5, 0, 1.5, 0, 0, 0, 0, 1.5).finished(),
          (Triangles(4, 3) << 0, 1, 2, 0, 2, 3, 0, 3, 1, 2, 1, 3).finished()};
}

std::string tetrahedron_ply_header(const std::string& format, const std::string& type) {
  return "ply\nformat " + format + " 1.0\nelement vertex 4\nproperty " + type + " x\nproperty " + type +
         " y\nproperty " + type + " z\nelement face 4\nproperty list uchar int vertex_indices\nend_header\n";
}

template <class Coordinate>
std::string tetrahedron_ply_body(bool is_big_endian) {
  const io::Mesh mesh = tetrahedron();
  std::string bytes;
  for (const double x : mesh.positions.reshaped<Eigen::RowMajor>()) {
    bytes += packed(is_big_endian, static_cast<Coordinate>(x));
  }
  for (const auto& t : mesh.triangles.rowwise()) bytes += packed(is_big_endian, '\3', t[0], t[1], t[2]);
  return bytes;
}

std::map<std::string, std::string> tetrahedron_texts() {
  const std::string rows = "0 0 0\n0 1.5 0\n1.5 0 0\n0 0 1.5\n3 0 1 2\n3 0 2 3\n3 0 3 1\n3 2 1 3\n";
  const std::vector<std::string> points{"0 0 0", "0 1.5 0", "1.5 0 0", "0 0 1.5"};
  const Triangles triangles = tetrahedron().triangles;
  std::string stl = "solid t\n";
  for (const auto& triangle : triangles.rowwise()) {
    stl += "facet normal 0 0 0\nouter loop\n";
    for (const Index vertex : triangle) stl += "vertex " + points[vertex] + "\n";
    stl += "endloop\nendfacet\n";
  }
  return {{"t.obj", "v 0 0 0\nv 0 1.5 0\nv 1.5 0 0\nv 0 0 1.5\nf 1 2 3\nf 1 3 4\nf 1 4 2\nf 3 2 4\n"},
          {"t.off", "OFF\n4 4 0\n" + rows},
          {"t.ply", tetrahedron_ply_header("ascii", "double") + rows},
          {"t.stl", stl + "endsolid t\n"}};
}

TEST_F(ReadFile, TextHoweverSavedReadsAndIsWrittenBackLikeCleanText) {
  const std::vector<std::pair<std::string, std::string>> changes{
      {"\n", "\n"},           {"\n", "\r\n"},
      {"\n", "\r"},           {" ", " \t "},
      {"\n", " \n\n  \n"},    {"\n", " # été\n#\n"},
      {"1.5", "+1.5"},        {"1.5", "1500E-3"},
      {"1.5 ", "1.5 \\\n"},   {"1.5 ", "1.5\\ \r\n "},
      {"OFF\n4", "OFF4"},     {"OFF\n", ""},
      {"facet", "FACET"},     {"f 1 ", "f \\\n -4 "},
      {"f 3", "# C:\\\nf 3"}, {"1.0\n", "1.0\nMade by hand\n"}};
  for (const auto& [name, clean] : tetrahedron_texts()) {
    std::vector<std::string> texts{"\xef\xbb\xbf" + clean, clean.substr(0, clean.size() - 1)};
    for (const auto& [from, to] : changes) texts.push_back(with_all_replaced(clean, from, to));
    for (const std::string& text : texts) {
      io::Mesh mesh = load(name, text);
      EXPECT_TRUE(same_mesh(mesh, tetrahedron())) << text;
      EXPECT_TRUE(mesh.warnings().empty()) << text;
      EXPECT_EQ(saved(name, mesh), text);
      mesh.positions.array() += 0.1;
      EXPECT_TRUE(same_mesh(through(name, mesh), mesh)) << text;
    }
  }
}

TEST_F(ReadFile, BinaryPlyOfEitherOrderPrecisionAndLineBreak) {
  const std::string big = tetrahedron_ply_header("binary_big_endian", "float64");
  const std::string little = tetrahedron_ply_header("binary_little_endian", "float");
  for (const std::string& bytes :
       {big + tetrahedron_ply_body<double>(true),
        with_all_replaced(little, "\n", "\r\n") + tetrahedron_ply_body<float>(false)}) {
    io::Mesh mesh = load("t.ply", bytes);
    EXPECT_TRUE(same_mesh(mesh, tetrahedron()));
    mesh.positions *= 3;
    EXPECT_TRUE(same_mesh(through("t.ply", mesh), mesh));
  }
}

TEST_F(ReadFile, BinaryPlyTrianglesMayBeFollowedByAQuadOrABadIndex) {
  const std::string whole = saved("t.ply", tetrahedron());
  const std::string three_faces = whole.substr(0, whole.size() - 13);
  const io::Mesh mesh = load("t.ply", three_faces + packed(false, '\4', 0, 1, 2, 3));
  EXPECT_EQ(mesh.triangles.topRows(3), tetrahedron().triangles.topRows(3));
  EXPECT_EQ(mesh.face_of(4), 3);
  const auto path = put("t.ply", three_faces + packed(false, '\3', 0, 1, 4));
  EXPECT_TRUE(
      mentions(message_of<InputError>([&] { io::read(path); }), "element \"face\" 3: vertex index 4 is out"));
}

TEST_F(ReadFile, BinaryStlThatOpensWithSolidUnderAnAccentedUpperCaseName) {
  const std::string bytes = saved("t.stl", tetrahedron()).replace(0, 80, "solid" + std::string(75, ' '));
  std::filesystem::create_directory(folder / "modèles");
  const io::Mesh mesh = load("modèles/tête.STL", bytes);
  EXPECT_TRUE(same_mesh(mesh, tetrahedron()));
  EXPECT_EQ(mesh.stored_vertex_count(), 12);
}

TEST_F(ReadFile, ADecimalCommaInTheLocaleChangesNothing) {
  struct Comma : std::numpunct<char> {
    [[nodiscard]] char do_decimal_point() const override { return ','; }
  };
  const std::locale usual = std::locale::global(std::locale(std::locale(), new Comma));
  std::setlocale(LC_NUMERIC, "de_DE.UTF-8");  // The C library joins in where this locale is installed.
  const std::string text = tetrahedron_texts()["t.obj"];
  EXPECT_TRUE(same_mesh(load("t.obj", text), tetrahedron()));
  EXPECT_EQ(saved("t.obj", tetrahedron()), text);
  std::locale::global(usual);
}

TEST_F(ReadFile, ErrorsNameTheFileThePlaceAndTheCause) {
  struct Damage {
    std::string name, from, to, message;
  };
  const std::vector<Damage> cases{
      {"t.obj", "v 1.5", "v 1,5",
       "line 3: expected a number, but found \"1,5\"; write decimals with a point"},
      {"t.obj", "v 1.5", "v nan", "line 3: \"nan\" is not a finite number"},
      {"t.obj", "v 1.5", "v 1e999", "line 3: expected a number"},
      {"t.obj", "v 1.5", "v +-1", "line 3: expected a number"},
      {"t.obj", "v 1.5", "v", "line 3: expected a number, but the line ends"},
      {"t.obj", "v 1.5", "v1.5", "line 3: \"v1.5\" is not an OBJ statement"},
      {"t.obj", "f 3 2 4", "f 3 2 5", "line 8: index 5 is out of range: the file has 4 \"v\" lines"},
      {"t.obj", "f 3 2 4", "f 3 2 0", "line 8: index 0 is out of range"},
      {"t.obj", "f 3 2 4", "f 3 2 -5", "line 8: index -5 is out of range"},
      {"t.obj", "f 3 2 4", "f 3 2 4.5", "line 8: expected a corner"},
      {"t.obj", "f 3 2 4\n", "f 3 2", "line 8: a face needs at least 3 corners"},
      {"t.obj", "f 3 2 4\n", "vt 0 0\nf 3/1 2/1 4/", "line 9: the corners of this face differ in form"},
      {"t.obj", "f ", "l ", "the file has 4 vertices and no faces"},
      {"t.obj", "v 0 0 0", "\xff\xfev", "line 1: the text is in UTF-16"},
      {"t.off", "1.5 0 0", "1,5 0 0", "line 5: expected a number"},
      {"t.off", "1.5 0 0", "inf 0 0", "line 5: \"inf\" is not a finite number"},
      {"t.off", "3 2 1 3", "3 2 1 4", "line 10: vertex index 4 is out of range"},
      {"t.off", "3 2 1 3\n", "# gone\n", "line 10: the file ends after 3 of its 4 faces"},
      {"t.off", "4 4 0", "99999999 4 0", "line 2: the header claims 99999999 vertices"},
      {"t.off", "4 4 0", "-4 4 0", "line 2: the count -4 is negative"},
      {"t.off", "OFF", "4OFF", "line 1: expected OFF"},
      {"t.ply", "1.5 0 0", "1,5 0 0", "line 12: expected a number"},
      {"t.ply", "1.5 0 0", "nan 0 0", "line 12: \"x\" is nan"},
      {"t.ply", "1.5 0 0", "1.5 0 0 0", "line 12: expected no more values than the header lists"},
      {"t.ply", "3 2 1 3", "3 2 1 -1", "line 17: vertex index -1 is out of range"},
      {"t.ply", "3 2 1 3\n", "3 2 1", "line 17: expected a number, but the file ends"},
      {"t.ply", "face 4", "face 99999999", "the header claims 99999999 of element \"face\""},
      {"t.ply", "double y", "real y", "line 5: expected a PLY type"},
      {"t.ply", "double y", "double q", "the \"vertex\" element lacks one of the properties x, y and z"},
      {"t.stl", "1.5 0 0", "1,5 0 0", "line 6: expected a number"},
      {"t.stl", "endsolid t\n", "", "line 29: expected \"facet\" or \"endsolid\", but the file ends"}};
  for (const Damage& damage : cases) {
    const auto path =
        put(damage.name, with_all_replaced(tetrahedron_texts()[damage.name], damage.from, damage.to));
    EXPECT_TRUE(
        mentions(message_of<InputError>([&] { io::read(path); }), path.string() + ": " + damage.message));
  }
  EXPECT_TRUE(mentions(message_of<InputError>([&] { io::read(folder / "absent.obj"); }),
                       "absent.obj: cannot be read"));
  EXPECT_TRUE(mentions(message_of<InputError>([&] { io::read(put("t.txt", "v")); }), "end it in .obj"));
}

TEST_F(ReadFile, BinaryFilesCutAnywhereOrHoldingNanAreRefused) {
  for (const std::string name : {"t.ply", "t.stl"}) {
    const std::string whole = saved(name, tetrahedron());
    for (std::size_t size = 0; size < whole.size(); ++size) {
      EXPECT_THROW(io::read(put(std::to_string(size) + name, whole.substr(0, size))), InputError)
          << name << ' ' << size;
    }
  }
  const auto ply = put("t.ply", with_all_replaced(saved("t.ply", tetrahedron()), packed(false, 1.5),
                                                  packed(false, std::nan(""))));
  EXPECT_TRUE(mentions(message_of<InputError>([&] { io::read(ply); }), "element \"vertex\" 1: \"y\" is nan"));
  const auto stl =
      put("t.stl", saved("t.stl", tetrahedron()).replace(84 + 112, 4, packed(false, std::nanf(""))));
  EXPECT_TRUE(
      mentions(message_of<InputError>([&] { io::read(stl); }), "facet 2: a coordinate is not a finite"));
}

/// By this process, as Linux counts them.
std::int64_t bytes_read_so_far() {
  std::string key;
  std::int64_t count = 0;
  std::ifstream("/proc/self/io") >> key >> count;
  EXPECT_EQ(key, "rchar:");
  return count;
}

TEST_F(ReadFile, AFilePastTheLimitsIsRefusedByItsHeaderAlone) {
  const std::map<std::string, std::string> starts{
      {"t.off", "OFF\n4 100000001 0\n0 0 0\n"},
      {"t.ply", with_all_replaced(tetrahedron_texts()["t.ply"], "face 4", "face 100000001")},
      {"t.stl", std::string(80, ' ') + packed(false, max_triangles + 1)}};
  for (const auto& [name, start] : starts) {
    const auto path = put(name, start);
    std::filesystem::resize_file(path, 6'000'000'000);  // Sparse, so it takes no room.
    const std::int64_t before = bytes_read_so_far();
    EXPECT_TRUE(
        mentions(message_of<InputError>([&] { io::read(path); }), "more than the limit of 100000000"));
    EXPECT_LT(bytes_read_so_far() - before, 1'000'000);
  }
}

TEST_F(ReadFile, ObjBlocksAgreeOnWrappedLinesRelativeIndicesAndLineNumbers) {
  constexpr Index count = 20'000;
  std::string text;
  for (Index i = 0; i < count; ++i) {
    text += "v " + std::to_string(i) + " \\\n 0 0\nv 0 \\\n 1 0\nv 0 0 \\\n 1\nf -3 \\\n -2 \\\n -1\n";
  }
  const io::Mesh mesh = load("long.obj", text);
  ASSERT_EQ(mesh.triangles.rows(), count);
  for (Index i = 0; i < count; ++i) {
    ASSERT_EQ(mesh.triangles(i, 2), 3 * i + 2);
    ASSERT_EQ(mesh.positions(mesh.triangles(i, 0), 0), i);
  }
  const auto path = put("long.obj", text + "v x\n" + text + "v y\n");
  EXPECT_TRUE(mentions(message_of<InputError>([&] { io::read(path); }), "line 180001: "));
}

TEST_F(ReadFile, StlCornersMeetWithinTheToleranceAndCracksAreReported) {
  const std::string clean = tetrahedron_texts()["t.stl"];
  const auto with_corner = [&](const std::string& corner) {
    return load("t.stl", std::string(clean).replace(clean.rfind("vertex 0 0 0"), 12, "vertex " + corner));
  };
  for (const char* corner : {"-0 1e-16 -1e-16", "1.4e-9 -1.4e-9 0"}) {
    EXPECT_TRUE(same_mesh(with_corner(corner), tetrahedron())) << corner;
  }
  const io::Mesh cracked = with_corner("1.6e-9 0 0");
  EXPECT_EQ(cracked.positions.rows(), 5);
  ASSERT_EQ(cracked.warnings().size(), 1U);
  EXPECT_TRUE(mentions(cracked.warnings()[0], "t.stl: 4 edges stay open"));
}

TEST_F(ReadFile, NoisyStlCornersMeetWhereverTheyLie) {
  const io::Mesh spot = io::read(bundled_file("spot.obj"));
  std::mt19937 random(1);
  std::uniform_real_distribution<double> noise(-8e-10, 8e-10);
  std::ostringstream text;
  text.precision(17);
  text << "solid\n";
  for (const auto& triangle : spot.triangles.rowwise()) {
    text << "facet normal nan nan nan\nouter loop\n";
    for (const Index vertex : triangle) {
      text << "vertex";
      for (const double x : spot.positions.row(vertex)) text << ' ' << x + noise(random);
      text << '\n';
    }
    text << "endloop\nendfacet\n";
  }
  const io::Mesh welded = load("spot.stl", text.str() + "endsolid");
  EXPECT_EQ(welded.positions.rows(), spot.positions.rows());
  EXPECT_TRUE(welded.warnings().empty());
}

TEST_F(ReadFile, PlyPropertiesAndTextureCoordinatesFollowTheFaces) {
  const io::Mesh mesh =
      load("t.ply",
           "ply\nformat ascii 1.0\nelement face 2\nproperty list uchar int vertex_index\n"
           "property list uchar float texcoord\nproperty short rho\nelement vertex 4\n"
           "property float épaisseur\nproperty float z\nproperty float x\nproperty float y\n"
           "end_header\n4 0 1 2 3 8 0 1 2 3 4 5 6 7 -2\n3 1 0 3 0 9\n"
           "5 0 0 0\n6 0 1 0\n7 0 1 1\n8 0 0 1\n");
  EXPECT_EQ(mesh.face_count(), 2);
  EXPECT_EQ((std::vector{mesh.face_of(0), mesh.face_of(1), mesh.face_of(2)}), (std::vector{0, 0, 1}));
  EXPECT_EQ(mesh.vertex_property("épaisseur"), (std::vector<double>{5, 6, 7, 8}));
  EXPECT_EQ(mesh.face_property("rho"), (std::vector<double>{-2, 9}));
  EXPECT_FALSE(mesh.vertex_property("rho"));
  const io::Mesh::TextureCoordinates uvs = mesh.texture_coordinates();
  EXPECT_EQ(std::vector(uvs.data(), uvs.data() + uvs.size()),
            (std::vector<double>{0, 1, 2, 3, 4, 5, 0, 1, 4, 5, 6, 7, 0, 0, 0, 0, 0, 0}));
}

TEST_F(ReadFile, EveryFormatSampleReadsAsExpectedAndSurvivesEveryFormat) {
  const auto data = test_data();
  if (!data) GTEST_SKIP() << "FLO_TEST_DATA is not set";
  std::ifstream table(*data / "formats" / "expected.tsv");
  std::string name;
  ASSERT_TRUE(std::getline(table, name));
  std::array<Index, 3> counts{};
  for (double area = 0; table >> name >> counts[0] >> counts[1] >> counts[2] >> area;) {
    SCOPED_TRACE(name);
    if (name == "concave_polygon.obj") area = 0.2454967;  // The table has the area of its overlapping fan.
    io::Mesh mesh = io::read(*data / "formats" / name);
    const auto triangles = static_cast<Index>(mesh.triangles.rows());
    EXPECT_EQ((std::array{mesh.stored_vertex_count(), mesh.face_count(), triangles}), counts);
    EXPECT_NEAR(unsigned_area(mesh), area, 1e-6 * area);
    EXPECT_EQ(saved(name, mesh), bytes_of(*data / "formats" / name));
    mesh.positions *= 0.3;
    for (const char* copy : {"c.obj", "c.off", "c.ply", "c.stl"}) {
      EXPECT_NEAR(unsigned_area(through(copy, mesh)), 0.09 * area, 1e-6 * area) << copy;
    }
  }
  EXPECT_TRUE(table.eof());
  EXPECT_GT(counts[0], 0) << "the table lists no file";
}

}  // namespace
}  // namespace flo::test
