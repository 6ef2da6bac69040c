#include "file_job/vertex_files.hpp"

#include "io/folder.hpp"
#include "support/errors.hpp"

namespace flo::test {
namespace {

class VertexFiles : public InFolder {
 public:
  using Vertices = std::vector<Index>;

  std::vector<std::string> warnings;

  Vertices named(const std::filesystem::path& name, Index count,
                 const detail::files::Source* mesh = nullptr) {
    return detail::read_vertices(name, mesh, count,
                                 [&](const std::string& warning) { warnings.push_back(warning); });
  }
  Vertices in_text(const std::string& bytes, Index count = 2000) { return named(put("a.csv", bytes), count); }
  std::string refusal(const std::string& bytes, Index count = 2000) {
    return message_of<InputError>([&] { in_text(bytes, count); });
  }
};

TEST_F(VertexFiles, HeadersAndRowLabelsAreNoVertices) {
  for (const char* bytes :
       {",0\n0,100\n1,200\n2,300\n", ",vertex\r\n7,100\r\n9,200\r\n40,300\r\n",
        "\t0\n0\t100\n1\t200\n2\t300\n", "\"\",\"x\"\n\"1\",100\n\"2\",200\n\"3\",300\n",
        "index;id\n0;100\n1;200\n2;300\n", "vertex\n100\n200\n300\n", "Unnamed: 0,0\n0,100\n1,200\n2,300\n",
        "sep=;\nPins, by hand\nVertex index;\n100;\n200;\n300;\n", "épingles\n100 200 300"})
    EXPECT_EQ(in_text(bytes), (Vertices{100, 200, 300})) << bytes;
  EXPECT_EQ(in_text(std::string("\xff\xfe"
                                "7\0\r\0\n\0"
                                "8\0",
                                10)),
            (Vertices{7, 8}));
  EXPECT_TRUE(warnings.empty());
}

TEST_F(VertexFiles, DecimalCommasNameNoVertexZero) {
  for (const char* bytes : {"100,0\n200,0\n300,0\n", "100,00;200,00;300", "\"100,0\"\n\"200,0\"\n\"300,0\"\n",
                            ";0\n0;100,0\n1;200,0\n2;300,0\n", "1,00E+02\n2,00E+02\n3,00E+02\n"}) {
    warnings.clear();
    EXPECT_EQ(in_text(bytes), (Vertices{100, 200, 300})) << bytes;
    EXPECT_EQ(warnings.size(), 1U) << bytes;
  }
}

TEST_F(VertexFiles, PlainListsStayLists) {
  EXPECT_EQ(in_text("100,0"), (Vertices{100, 0}));
  EXPECT_EQ(in_text("1\n0\n"), (Vertices{1, 0}));
  EXPECT_EQ(in_text("5,0,6,0"), (Vertices{5, 0, 6, 0}));
  EXPECT_EQ(in_text("5, 0\n6, 0\n"), (Vertices{5, 0, 6, 0}));
  EXPECT_EQ(in_text("[[5,0],\n[6,0]]"), (Vertices{5, 0, 6, 0}));
  EXPECT_EQ(in_text("100,200\n300,400\n500,600\n"), (Vertices{100, 200, 300, 400, 500, 600}));
  EXPECT_EQ(in_text("0\n1\n2\n3\n", 4), (Vertices{0, 1, 2, 3}));
  EXPECT_TRUE(warnings.empty());
}

TEST_F(VertexFiles, AMaskMarksItsVertices) {
  for (const char* bytes :
       {"0\n1\n0\n1\n", "0.0e+00 1.0e+00 0.0e+00 1.0e+00", "[false, true, false, true]", "0 255 0 255",
        ",0\n0,False\n1,True\n2,False\n3,True\n", "0\n0\n1\n0\n1\n", "keep\n0\n1\n0\n1\n",
        ",keep\n0,0\n2,0\n3,1\n1,1\n", "vertex,keep\n0,0\n1,1\n2,0\n3,1\n", "0 0\n1 1\n2 0\n3 1\n",
        "0,0\n1,0\n0,0\n1,0\n"})
    EXPECT_EQ(in_text(bytes, 4), (Vertices{1, 3})) << bytes;
  EXPECT_EQ(in_text("0 1 0 1", max_vertices), (Vertices{1, 3}));
}

TEST_F(VertexFiles, WhatMightMeanSomethingElseIsRefusedWithTheCause) {
  EXPECT_TRUE(mentions(refusal("0 1 1 0 1", 9), "a.csv: the mask has 5 values, but the mesh has 9 vertices"));
  EXPECT_TRUE(mentions(refusal("0 0 2 2 0 0 2 2", 8), "look like labels"));
  EXPECT_TRUE(mentions(refusal("0,100\n1,200\n2,300\n"), "line 1: the first column counts the rows"));
  EXPECT_TRUE(mentions(refusal("# pins\nid,weight\n5,1\n9,2\n"), "line 2: the table has 2 columns"));
  EXPECT_TRUE(mentions(refusal("id,weight\n0,7\n1,9\n"), "line 1: the table has 2 columns"));
  for (const char* bytes : {"1,024\n", "\"1,234\"\n", "1,234\n7\n900\n"})
    EXPECT_TRUE(mentions(refusal(bytes), "may be one number or two")) << bytes;
  for (const char* bytes : {"vertex\n", "vertex 5\n6\n", "#N/A\n6\n", "5\nsix\n"})
    EXPECT_TRUE(mentions(refusal(bytes), "is not a vertex index")) << bytes;
}

TEST_F(VertexFiles, APlyPropertyMarksVertices) {
  io::Mesh mesh = load("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nf 1 2 3\nf 3 2 4\n");
  mesh.set_array({Element::vertex, "painted", {0, 255, 0, 255}});
  const std::string path = (folder / "a.ply").string();
  io::write(path, mesh);
  EXPECT_EQ(named(path, 4), (Vertices{1, 3}));
  mesh.set_array({Element::vertex, "label", {2, 3, 3, 0}});
  mesh.set_array({Element::face, "patch", {0, 1}});
  io::write(path, mesh);
  EXPECT_EQ(named(path + ":painted", 4), (Vertices{1, 3}));
  EXPECT_EQ(named(path + ":label=3", 4), (Vertices{1, 2}));
  EXPECT_EQ(named(path + ":patch", 4), (Vertices{1, 2, 3}));
  const detail::files::Source own = detail::files::read_source(path, 1);
  EXPECT_EQ(named("label=2", 4, &own), Vertices{0});
  const auto error = [&](const std::string& name, Index count) {
    return message_of<InputError>([&] { named(name, count, &own); });
  };
  EXPECT_TRUE(mentions(error(path, 4), ":NAME; it has painted, label and patch"));
  EXPECT_TRUE(mentions(error(path + ":other", 4), "no vertex or face property 'other'"));
  EXPECT_TRUE(mentions(error("label", 4), "is no mask, as it has both 2 and 3"));
  EXPECT_TRUE(mentions(error("label=x", 4), "needs a number"));
  EXPECT_TRUE(mentions(error(path + ":painted", 5), "it has 4 vertices, but the mesh has 5"));
  EXPECT_TRUE(mentions(error("absent", 4), "No such file"));
}

}  // namespace
}  // namespace flo::test
