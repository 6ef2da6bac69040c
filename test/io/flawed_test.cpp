// Files whose positions and faces are sound, whatever else is wrong with them.

#include "io/folder.hpp"
#include "support/errors.hpp"

namespace flo::test {
namespace {

using namespace std::string_literals;

class FlawedFile : public InFolder {
 public:
  const std::string points = "0 0 0\n0 2 0\n2 0 0\n0 0 2\n";
  const std::string faces = "3 0 1 2\n3 0 2 3\n3 0 3 1\n3 2 1 3\n";
  const std::string obj_points = "v 0 0 0\nv 0 2 0\nv 2 0 0\nv 0 0 2\n";
  const std::string obj_rest = "f 1 3 4\nf 1 4 2\nf 3 2 4\n";
  const std::string obj = obj_points + "f 1 2 3\n" + obj_rest;
  const io::Mesh clean = load("clean.obj", obj);

  static std::string ply_header(const std::string& properties, const std::string& elements) {
    return "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n" +
           properties + elements + "end_header\n";
  }
  static std::string ply_list(const std::string& element) {
    return "element " + element + "\nproperty list int int vertex_indices\n";
  }

  [[nodiscard]] std::string text_stl() const {
    std::string stl = "solid a\n";
    for (const auto& triangle : clean.triangles.rowwise()) {
      stl += "facet normal 0 0 1\nouter loop\n";
      for (const Index vertex : triangle) stl += "vertex " + points.substr(6 * vertex, 6);
      stl += "endloop\nendfacet\n";
    }
    return stl + "endsolid a\n";
  }

  /// It must also come back unchanged, and once moved, from every format.
  void expect_read(const std::string& name, const std::string& bytes, const std::string& warning) const {
    SCOPED_TRACE(bytes);
    io::Mesh mesh = load(name, bytes);
    ASSERT_TRUE(same_mesh(mesh, clean));
    ASSERT_EQ(mesh.warnings().size(), warning.empty() ? 0U : 1U);
    EXPECT_TRUE(warning.empty() || mentions(mesh.warnings()[0], warning)) << mesh.warnings()[0];
    EXPECT_EQ(saved(name, mesh), bytes);
    mesh.positions.row(3) << 0.5, 0.25, 3;
    for (const char* copy : {"b.obj", "b.off", "b.ply", "b.stl"}) {
      const io::Mesh again = through(copy, mesh);
      EXPECT_TRUE(same_mesh(again, mesh)) << copy;
      EXPECT_TRUE(again.texture_coordinates().allFinite()) << copy;
    }
  }

  [[nodiscard]] std::string refusal(const std::string& name, const std::string& bytes) const {
    return message_of<InputError>([&] { io::read(put(name, bytes)); });
  }

  static std::vector<double> colors_of(const io::Mesh& mesh) {
    return mesh.array(Element::vertex, "color").value().values;
  }
};

TEST_F(FlawedFile, ObjWithBadNormalsTextureCoordinatesColoursOrRemarks) {
  const auto with = [&](const std::string& lines) { return obj_points + lines + '\n' + obj_rest; };
  for (const std::string normal :
       {"-1.#IND00 -1.#IND00 -1.#IND00", "1.#QNAN 0 0", "0 0 x", "0 1", "", "0,5 0 1"})
    expect_read("a.obj", with("vn " + normal + "\nf 1//1 2//1 3//1"),
                "line 5: a normal is not three numbers");
  for (const std::string uv : {"nan 0", "0 1.#INF", "", "0,5 1"})
    expect_read("a.obj", with("vt " + uv + "\nf 1/1 2/1 3/1"), "line 5: a texture coordinate is missing");
  for (const std::string index : {"//0", "//2", "//-2", "//4294967295", ""})
    expect_read("a.obj", with("vn 0 0 1\nf 1" + index + " 2//1 3//1"), "line 6: a corner names no \"vn\"");
  expect_read("a.obj", with("f 1//1 2//2 3//3"), "line 5: a corner names no \"vn\"");
  expect_read("a.obj", with("f 1/1 2/2 3/3"), "line 5: a corner names no \"vt\"");
  expect_read("a.obj", with_all_replaced(obj, " 2 0\n", " 2 0 nan 0 1\n"), "line 2: a colour is not");
  expect_read("a.obj", "// one\n; two\n" + obj,
              "line 1: this is no OBJ statement, and is taken as a comment; the last such line is 2");
  expect_read("a.obj", obj + "surf 0 1 0 1 1 2 3 4\n", "line 9: free-form surfaces");
  expect_read("a.obj", with("fo 1 2 3"), "");
}

TEST_F(FlawedFile, AnUnreadableNormalIsReplacedWholeOnceItsFaceTurns) {
  io::Mesh mesh =
      load("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nvn -1.#IND00 -1.#IND00 -1.#IND00 # flat\nf 1//1 2//1 3//1\n");
  mesh.positions *= 2;
  EXPECT_TRUE(mentions(saved("a.obj", mesh), "\nvn 0 0 1 # flat\n"));
}

TEST_F(FlawedFile, DamageThatMayHideVerticesOrFacesIsStillRefused) {
  EXPECT_TRUE(mentions(refusal("a.obj", obj_points + "\0\0\0\n"s + obj_rest), "line 5: "));
  EXPECT_TRUE(mentions(refusal("a.obj", "v 0 0 1.#IND\n" + obj), "line 1: expected a number"));
  EXPECT_TRUE(mentions(refusal("a.obj", "v 0 0 0 v 1 1 1\n" + obj), "line 1: another statement"));
  EXPECT_TRUE(mentions(refusal("a.obj", obj + "\xef\xbb\xbfv 1 1 1\n"), "line 9: "));
  EXPECT_TRUE(mentions(refusal("a.obj", obj + "f 1 2 3\n4\n"), "line 10: "));
  EXPECT_TRUE(mentions(refusal("a.stl", text_stl() + "facet normal 0 0 1\n"), "expected \"solid\""));
  const std::string uncounted = saved("b.stl", clean).replace(80, 4, 4, '\0');
  EXPECT_TRUE(mentions(refusal("a.stl", uncounted.substr(0, uncounted.size() - 9)), "ends in facet 3"));
}

TEST_F(FlawedFile, TextMayEndInNuls) {
  for (const std::string& end : {"\0"s, "\r\n\0\0\0\n"s}) {
    expect_read("a.obj", obj + end, "ends in a NUL");
    expect_read("a.obj", obj.substr(0, obj.size() - 1) + end, "ends in a NUL");
    expect_read("a.off", "OFF 4 4 0\n" + points + faces + end, "ends in a NUL");
    expect_read("a.stl", text_stl() + end, "ends in a NUL");
    expect_read("a.ply", ply_header("", ply_list("face 4")) + points + faces + end, "");
  }
}

TEST_F(FlawedFile, Utf16ReadsLikeUtf8AndIsWrittenAsThat) {
  for (const bool is_big_endian : {false, true}) {
    const auto wide = [&](const std::u16string& text) {
      std::string bytes = packed(is_big_endian, u'\ufeff');
      for (const char16_t unit : text) bytes += packed(is_big_endian, unit);
      return bytes;
    };
    const io::Mesh mesh = load("a.obj", wide(u"# é€𝄞\n" + std::u16string(obj.begin(), obj.end())));
    EXPECT_EQ(saved("b.obj", mesh), "# é€𝄞\n" + obj);
    const std::string stl = text_stl();
    EXPECT_TRUE(same_mesh(load("a.stl", wide({stl.begin(), stl.end()})), clean));
  }
}

TEST_F(FlawedFile, StlWithOddKeywordsNormalsOrCounts) {
  for (const std::string part : {"solid", "loop", "facet"})
    expect_read("a.stl", with_all_replaced(text_stl(), "end" + part, "end " + part), "as two words");
  expect_read("a.stl", with_all_replaced(text_stl(), "normal 0 0 1", "normal 1.#IND 0 -1.#IND"), "");
  expect_read("a.stl", with_all_replaced(text_stl(), "normal 0 0 1", "normal 0"), "line 2: a normal is not");
  expect_read("a.stl", with_all_replaced(text_stl(), "\nouter ", " outer"), "");
  expect_read("a.stl", text_stl().insert(8, "color 1 0 0\n"), "line 2: colours");
  expect_read("a.stl", text_stl() + "Thank you\n", "line 31: there is more after the last solid");
  const std::string binary = saved("c.stl", clean);
  for (const int count : {0, 3, -1}) {
    expect_read("a.stl", std::string(binary).replace(80, 4, packed(false, count)), "but the file holds 4");
    EXPECT_TRUE(io::read(folder / "b.stl").warnings().empty());
  }
  for (const char padding : {'\0', ' '})
    expect_read("a.stl", binary + std::string(100, padding), "there is more");
}

TEST_F(FlawedFile, OffCountsInAnyLayout) {
  for (const std::string start :
       {"OFF\n4\n4\n6\n", "OFF 4\n4 6\n", "OFF\n4 4\n# edges\n\n6\n", "OFF\n4 4\n", "OFF\n4\n4\n",
        "OFF 4 4 6 ", "4\n4\n6\n", "nOFF\n3\n4 4 6\n", "nOFF 3 4 4 6\n"})
    expect_read("a.off", start + points + faces, "");
  EXPECT_TRUE(
      mentions(refusal("a.off", "nOFF\n4\n4 4 6\n" + points + faces), "line 2: expected OFF in three"));
}

TEST_F(FlawedFile, OffAndPlyWithBadExtras) {
  const auto with = [&](const std::string& extras) {
    return with_all_replaced(points, "\n", extras + '\n') + faces;
  };
  expect_read("a.off", "NOFF 4 4 0\n" + with(" 1.#IND 0 0"), "line 2: a normal");
  expect_read("a.off", "NOFF 4 4 0\n" + with(""), "line 2: a normal");
  expect_read("a.off", "STOFF 4 4 0\n" + with(" nan 0"), "line 2: a texture coordinate");
  expect_read("a.off", "COFF 4 4 0\n" + with(" 1 x 0"), "line 2: a colour");
  expect_read("a.ply", ply_header("property int q\n", ply_list("face 4")) + with(" -1.#IND"),
              "line 11: a property");
  expect_read("a.ply",
              ply_header("property float s\nproperty float t\n", ply_list("face 4")) + with(" nan 0"),
              "4 texture coordinates are not finite");
}

TEST_F(FlawedFile, PlyStrips) {
  const std::string strips = "13 0 1 2 -1 0 2 3 -1 0 0 3 3 -1\n";
  expect_read("a.ply", ply_header("", ply_list("tristrips 2")) + points + strips + "8 0 3 1 -1 2 1 3 -1\n",
              "");
  expect_read("a.ply",
              ply_header("", ply_list("tristrips 1") + ply_list("face 3")) + points + "3 2 1 3\n" +
                  faces.substr(0, 24),
              "");
  const std::string header = ply_header("property int q\n", ply_list("tristrips 1"));
  const std::string rows = with_all_replaced(points, "\n", " 7\n");
  io::Mesh mesh = load("a.ply", header + rows + "6 0 1 2 3 0 1\n");
  EXPECT_EQ(mesh.triangles, (Triangles(4, 3) << 0, 1, 2, 2, 1, 3, 2, 3, 0, 0, 3, 1).finished());
  EXPECT_TRUE(
      mentions(refusal("a.ply", header + rows + "3 0 1 4\n"), "line 15: vertex index 4 is out of range"));
  mesh.set_array({Element::vertex, "r", {1, 2, 3, 4}});
  EXPECT_TRUE(mentions(saved("b.ply", mesh), "tristrips"));
  mesh.set_array({Element::face, "label", {5, 6, 7, 8}});
  const io::Mesh copy = through("b.ply", mesh);
  EXPECT_TRUE(same_mesh(copy, mesh));
  EXPECT_EQ(copy.face_property("label"), (std::vector<double>{5, 6, 7, 8}));
  EXPECT_EQ(copy.vertex_property("q"), std::vector<double>(4, 7));
}

TEST_F(FlawedFile, WholeAndDecimalColoursMayBeMixed) {
  const std::vector<double> meant{1, 0, 0, 1, 0, 1, 0, 0.5, 0, 0, 1, 1, 0, 1, 1, 1};
  EXPECT_EQ(colors_of(load(
                "a.off",
                "COFF 4 4 0\n0 0 0 255 0 0 255\n0 2 0 0.0 1.0 0.0 0.5\n2 0 0 0 0 255 1.0\n0 0 2 0 1.0 1\n" +
                    faces)),
            meant);
  EXPECT_EQ(colors_of(load("a.obj", "v 0 0 0 255 0 0\nv 0 2 0 0 1.0 0 .5\nv 2 0 0 0 0 255\nv 0 0 2 0 1. 1\n" +
                                        obj_rest)),
            meant);
  const io::Mesh dark =
      load("a.obj", "v 0 0 0 255.0 0 0\nv 0 2 0 0 1.0 0\nv 2 0 0 0 0 255\nv 0 0 2\n" + obj_rest);
  EXPECT_EQ(colors_of(dark)[5], 1 / 255.0F);
}

TEST_F(FlawedFile, ZbrushColoursReachOtherFormatsAndCanBeReplaced) {
  const std::string paint = "#MRGB ffff0000ff00ff00\r\n#MRGB ff0000ffffffffff\r\n";
  io::Mesh mesh = load("a.obj", obj + paint + '\0');
  const std::vector<double> meant{1, 0, 0, 1, 0, 1, 0, 1, 0, 0, 1, 1, 1, 1, 1, 1};
  for (const char* name : {"b.obj", "b.off", "b.ply"})
    EXPECT_EQ(colors_of(through(name, mesh)), meant) << name;
  EXPECT_TRUE(mentions(io::write(folder / "b.stl", mesh).at(0), "cannot hold colours"));
  mesh.remove_array(Element::vertex, "color");
  EXPECT_EQ(saved("b.obj", mesh), obj + '\0');
  mesh = load("a.obj", obj + with_all_replaced(paint, "00\r\n", "00\rstray\n"));
  mesh.remove_array(Element::vertex, "color");
  EXPECT_EQ(saved("b.obj", mesh), obj) << "a lone carriage return does not end this file's lines";
  mesh = load("a.obj", obj + "v 1 2 3\\\n" + paint + "#MRGB ff000000\nf 1 2 5\n");
  mesh.remove_array(Element::vertex, "color");
  EXPECT_TRUE(same_mesh(through("b.obj", mesh), mesh)) << "a comment may end a wrapped statement";
  const io::Mesh masked = load("a.obj", obj + with_all_replaced(paint, "B ffff", "B 00ff"));
  EXPECT_TRUE(mentions(io::write(folder / "b.ply", masked).at(0), "leaves out ZBrush's mask"));
  expect_read("a.obj", obj + "#MRGB ffff0000\n", "do not hold one colour for each vertex");
}

TEST_F(FlawedFile, TheNameOfTheAxesSurvivesEveryConversion) {
  for (const std::string space : {"SPACE=RAS", "SPACE=LPS"}) {
    io::Mesh mesh = load("a.stl", saved("a.stl", clean).replace(0, space.size(), space));
    for (const char* name : {"b.ply", "b.obj", "b.off", "b.stl"}) {
      mesh = through(name, mesh);
      EXPECT_TRUE(mentions(bytes_of(folder / name).substr(0, 80), space)) << name;
      EXPECT_TRUE(same_mesh(mesh, clean)) << name;
    }
  }
}

TEST_F(FlawedFile, CopiesOfAVertexWithOneNormalGoOnSharingIt) {
  const std::string seam = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 -1 0\nv 0 0 0\nv 1 0 0\n";
  const std::string up = "vn 0 0 1\nvn 0 0 1\nvn 0 0 1\n";
  const std::string smooth = "vn 0 0.7071067811865475 0.7071067811865475\n";
  const std::string expected = smooth + smooth + "vn 0 0 1\nvn 0 1 0\n" + smooth + smooth;
  const std::string six = seam + up + up;
  for (const std::string& start : {six, six + up}) {
    io::Mesh mesh = load("a.obj", start + "f 1//1 2//2 3//3\nf 6//6 5//5 4//4\n");
    mesh.positions.row(3) << 0, 0, 1;
    EXPECT_TRUE(mentions(with_all_replaced(saved("a.obj", mesh), "-0", "0"), expected));
  }
}

}  // namespace
}  // namespace flo::test
