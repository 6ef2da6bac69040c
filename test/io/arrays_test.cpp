#include "io/folder.hpp"
#include "io/seeded.hpp"
#include "support/errors.hpp"

namespace flo::test {
namespace {

using Names = std::vector<std::string>;
using Values = std::vector<double>;

const std::string labelled_ply =
    "ply\r\nformat ascii 1.0\r\ncomment kept\r\n"
    "element vertex 5\r\nproperty float depth\r\nproperty float x\r\nproperty float y\r\nproperty float z\r\n"
    "property float flow_0\r\nproperty float flow_1\r\n"
    "element face 2\r\nproperty list uchar int vertex_indices\r\nproperty list uchar float "
    "weight\r\nproperty short label\r\n"
    "element edge 1\r\nproperty int a\r\nend_header\r\n"
    "1.50 0 0 0 1 2\r\n2.5 1 0 0 3 4\r\n3.5 1 1 0 5 6\r\n4.5 0 1 0 7 8\r\nnan 2 0 0 9 10\r\n"
    "4 0 1 2 3 4 .1 .2 .3 .4 7\r\n3 1 4 2 3 .5 .6 .7 9\r\n3\r\n";

class NamedArrays : public InFolder {
 protected:
  io::Mesh mesh_ = load("in.ply", labelled_ply);
};

TEST_F(NamedArrays, AreReadFromAPlysProperties) {
  EXPECT_EQ(mesh_.array_names(Element::vertex), (Names{"depth", "flow"}));
  EXPECT_EQ(mesh_.array_names(Element::face), Names{"label"});
  EXPECT_EQ(mesh_.array_names(Element::corner), Names{"weight"});
  EXPECT_EQ(mesh_.array(Element::vertex, "flow")->values, (Values{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}));
  EXPECT_EQ(mesh_.array(Element::vertex, "flow")->columns, 2);
  EXPECT_TRUE(mesh_.array(Element::face, "label")->is_integral);
  EXPECT_EQ(mesh_.array(Element::corner, "weight")->values, (Values{.1, .2, .3, .1, .3, .4, .5, .6, .7}));
  EXPECT_EQ(mesh_.vertex_property("flow_1"), (Values{2, 4, 6, 8, 10}));
  EXPECT_FALSE(mesh_.array(Element::face, "depth"));
}

TEST_F(NamedArrays, ChangeOnlyTheirOwnBytesOfAPly) {
  mesh_.remove_array(Element::vertex, "flow");
  mesh_.remove_array(Element::corner, "weight");
  mesh_.set_array({Element::face, "label", {1, 1, 2}, 1, true});
  EXPECT_EQ(
      saved("out.ply", mesh_),
      "ply\r\nformat ascii 1.0\r\ncomment kept\r\n"
      "element vertex 5\r\nproperty float depth\r\nproperty float x\r\nproperty float y\r\nproperty float "
      "z\r\n"
      "element face 2\r\nproperty list uchar int vertex_indices\r\nproperty int label\r\n"
      "element edge 1\r\nproperty int a\r\nend_header\r\n"
      "1.50 0 0 0\r\n2.5 1 0 0\r\n3.5 1 1 0\r\n4.5 0 1 0\r\nnan 2 0 0\r\n4 0 1 2 3 1\r\n3 1 4 2 2\r\n3\r\n");
}

TEST_F(NamedArrays, SurviveTextAndBinaryPly) {
  const io::Mesh binary = through("binary.ply", through("plain.obj", mesh_));
  for_seeded_cases([&] {
    io::Mesh mesh = *rc::gen::element(0, 1, 2) == 0 ? mesh_
                    : *rc::gen::arbitrary<bool>()   ? binary
                                                    : io::read(folder / "plain.obj");
    const Element element = *rc::gen::element(Element::vertex, Element::face, Element::corner);
    NamedArray array{element,
                     *rc::gen::element<std::string>("depth", "label", "weight", "größe"),
                     {},
                     *rc::gen::inRange(1, 90),
                     *rc::gen::arbitrary<bool>()};
    mesh.remove_array(Element::face, "label");
    mesh.remove_array(Element::corner, "weight");
    const int offset = *rc::gen::inRange(-1000, 1000);
    for (int row = 0; row < (element == Element::vertex ? 5 : element == Element::face ? 2 : 9); ++row) {
      // The triangles of a polygon agree at their shared corners.
      const int place =
          element == Element::corner ? mesh.triangles(row / 3, row % 3) + 10 * mesh.face_of(row / 3) : row;
      for (int column = 0; column < array.columns; ++column)
        array.values.push_back((offset + 7 * place + column) / (array.is_integral ? 1.0 : 3.0));
    }
    mesh.set_array(array);
    mesh.positions *= 0.7;
    RC_ASSERT(io::write(folder / "out.ply", mesh).empty());
    const io::Mesh copy = io::read(folder / "out.ply");
    const NamedArray back = copy.array(element, array.name).value();
    RC_ASSERT(same_mesh(copy, mesh) && back.values == array.values && back.columns == array.columns &&
              back.is_integral == array.is_integral);
  });
}

TEST_F(NamedArrays, ThatAFormatCannotHoldAreNamedInAWarning) {
  mesh_.remove_array(Element::vertex, "flow");
  mesh_.set_array({Element::vertex, "own", Values(5)});
  for (const char* name : {"out.obj", "out.off", "out.stl"}) {
    const Names warnings = io::write(folder / name, mesh_);
    ASSERT_EQ(warnings.size(), 1U);
    EXPECT_TRUE(
        mentions(warnings[0], R"(cannot hold the arrays "depth", "label", "weight", "own"; PLY would)"));
  }
  mesh_.set_array({Element::face, "label", {1, 2, 3}});
  EXPECT_TRUE(
      mentions(io::write(folder / "out.ply", mesh_).at(0), "differs between the triangles of a polygon"));
  EXPECT_EQ(io::read(folder / "out.ply").face_property("label"), (Values{1, 3}));
  mesh_.positions.conservativeResize(6, 3);
  mesh_.positions.row(5).setOnes();
  EXPECT_TRUE(mentions(io::write(folder / "out.ply", mesh_).at(0), R"("own" was left out)"));
}

TEST_F(NamedArrays, ColorsAndTextureCoordinatesGoIntoEveryFormatWithAPlaceForThem) {
  Values uvs;
  for (const Index vertex : mesh_.triangles.reshaped<Eigen::RowMajor>())
    uvs.insert(uvs.end(), {vertex / 4.0, 0.5});
  for (const std::string from : {"a.obj", "a.off", "a.ply"}) {
    for (const std::string to : {"b.obj", "b.off", "b.ply"}) {
      SCOPED_TRACE(from + to);
      io::Mesh mesh = through(from, mesh_);
      // The second round replaces what the first has written.
      for (const double red : {255, 0}) {
        mesh.set_array(
            {Element::vertex, "color", {red, 0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0, 0, 0, 0}, 3, true});
        mesh.set_array({Element::corner, "uv", uvs, 2});
        mesh = through(to, mesh);
        EXPECT_EQ(mesh.array(Element::vertex, "color")->values,
                  (Values{red / 255, 0, 0, 1, 0, 1, 0, 1, 0, 0, 1, 1, 0, 0, 0, 1, 0, 0, 0, 1}));
        EXPECT_EQ(mesh.array(Element::corner, "uv")->values, uvs);
      }
      mesh.remove_array(Element::vertex, "color");
      mesh.remove_array(Element::corner, "uv");
      mesh = through(to, mesh);
      EXPECT_FALSE(mesh.array(Element::vertex, "color") || mesh.array(Element::corner, "uv"));
    }
  }
}

TEST_F(NamedArrays, NewTextureCoordinatesLeaveAnObjItsMaterials) {
  io::Mesh mesh = load("in.obj",
                       "mtllib a.mtl\nv 0 0 0 # first\nv 1 0 0\nv 0 1 0\nvt 9 9\nvn 0 0 1\nusemtl a\nf 1/1/1 "
                       "2/1/1 -1/1/1\nl 1/1 2/1\n");
  mesh.set_array({Element::corner, "uv", {0, 0, 0.5, 0, 0, 0}, 2});
  EXPECT_EQ(saved("out.obj", mesh),
            "mtllib a.mtl\nv 0 0 0 # first\nv 1 0 0\nv 0 1 0\nvn 0 0 1\nusemtl a\nvt 0 0\nvt 0.5 0\nf 1/1/1 "
            "2/2/1 -1/1/1\nl 1 2\n");
}

TEST_F(NamedArrays, ThatWouldDamageAFileAreRefused) {
  const auto refusal = [&](const NamedArray& array) {
    return message_of<InputError>([&] {
      io::Mesh mesh = mesh_;
      mesh.set_array(array);
      io::write(folder / "in.ply", mesh);
    });
  };
  EXPECT_TRUE(mentions(refusal({Element::vertex, "a", Values(4)}), "needs 5 rows"));
  EXPECT_TRUE(mentions(refusal({Element::vertex, "a", Values(5), 0}), "needs 5 rows"));
  EXPECT_TRUE(mentions(refusal({Element::vertex, "a\nend_header", Values(5)}), "one word"));
  EXPECT_TRUE(mentions(refusal({Element::vertex, "X", Values(5)}), "holds something else"));
  EXPECT_TRUE(mentions(refusal({Element::face, "weight", Values(2)}), "holds something else"));
  EXPECT_TRUE(mentions(refusal({Element::vertex, "uv", Values(10), 2}), "each corner"));
  EXPECT_TRUE(mentions(refusal({Element::corner, "uv", Values(18, NAN), 2}), "not finite"));
  EXPECT_TRUE(mentions(refusal({Element::face, "color", Values(6, 2), 3}), "from 0 to 1"));
  EXPECT_EQ(bytes_of(folder / "in.ply"), labelled_ply);
}

}  // namespace
}  // namespace flo::test
