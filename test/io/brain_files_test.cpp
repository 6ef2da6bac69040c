#include <cstddef>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "encoding/deflate.hpp"
#include "flo/io/data_file.hpp"
#include "flo/text.hpp"
#include "io/folder.hpp"
#include "io/seeded.hpp"
#include "support/errors.hpp"
#include "support/shapes.hpp"

namespace flo::test {
namespace {

using BrainFiles = InFolder;

io::Mesh ball() { return {(64 * icosphere(1).V).array().round(), icosphere(1).F}; }

VertexData atlas() {
  return {{5, 9, 9, 5, 0, 9},
          1,
          true,
          {{0, "unknown", {0, 0, 0, 0}}, {5, "a & <b>", {1, 0, 0, 1}}, {9, "cuneus", {0, 1, 0, 1}}}};
}

std::string gifti(const std::string& attributes, const std::string& data) {
  return "<GIFTI><DataArray Intent='NIFTI_INTENT_SHAPE' Dimensionality='1' " + attributes + "><Data>" + data +
         "</Data></DataArray></GIFTI>";
}

TEST_F(BrainFiles, SurfacesComeBackUnderEveryKindOfName) {
  for (const char* name :
       {"lh.white", "rh.pial.T1", "sub-1_lh.mine", "a.sphere.reg", "lh.white.gz", "a.surf.gii", "a.GII.gz"})
    EXPECT_TRUE(same_mesh(through(name, ball()), ball())) << name;
  const io::Mesh renamed = load("mystery", bytes_of(folder / "lh.white"));
  EXPECT_EQ(saved("another", renamed), bytes_of(folder / "lh.white"));
  EXPECT_TRUE(mentions(message_of<InputError>([&] { io::write(folder / "lh.white.vtk", renamed); }),
                       "does not tell the format"));
}

TEST_F(BrainFiles, ARewriteKeepsAllButThePositions) {
  const std::string tags("\0\0\0\3 any record", 15);
  io::Mesh mesh = load("lh.white", saved("lh.white", ball()) + tags);
  mesh.positions *= 2;
  const std::string bytes = saved("lh.pial", mesh);
  EXPECT_EQ(bytes.substr(bytes.size() - tags.size()), tags);
  const std::string entry = "<MD><Name>Who</Name><Value><![CDATA[a<b]]></Value></MD>";
  mesh = load("a.gii", with_all_replaced(saved("a.gii", ball()), "<MetaData/><Label",
                                         "<MetaData>" + entry + "</MetaData><Label"));
  mesh.positions *= 2;
  EXPECT_TRUE(mentions(saved("b.gii", mesh), entry));
  EXPECT_EQ(io::read(folder / "b.gii").positions, 2 * ball().positions);
}

TEST_F(BrainFiles, ValuesComeBackInEveryFormat) {
  for_seeded_cases([&] {
    const std::string name = *rc::gen::element("lh.curv", "lh.curv.gz", "a.func.gii", "a.gii.gz", "a.mgh",
                                               "a.mgz", "a.csv", "a.txt");
    VertexData data{{}, name[0] == 'l' ? 1 : *rc::gen::inRange(1, 4)};
    for (int k = data.columns * *rc::gen::inRange(2, 30); k > 0; --k)
      data.values.push_back(*rc::gen::inRange(-9999, 9999) / 64.0);
    io::write_data(folder / name, data);
    RC_ASSERT(io::read_data(folder / name, data.rows()).values == data.values);
  });
}

TEST_F(BrainFiles, TablesMayHaveAHeaderButNoDecimalCommas) {
  for (const char* table : {"depth\n0.5\n2\n", ",depth\n0,0.5\n1,2\n", "\"\",\"x\"\n\"1\",0.5\n\"2\",2\n"})
    EXPECT_EQ(io::read_data(put("a.csv", table)).values, (std::vector{0.5, 2.0})) << table;
  for (const auto& path : {put("a.txt", "0,5\n1,5\n"), put("a.csv", "0,5;1\n1,5;2\n")})
    EXPECT_TRUE(mentions(message_of<InputError>([&] { io::read_data(path); }), "decimal comma"));
}

TEST_F(BrainFiles, LabelsKeepTheirNamesAndMarkRegions) {
  for (const std::string name : {"lh.a.annot", "a.label.gii"}) {
    io::write_data(folder / name, atlas());
    EXPECT_EQ(io::read_data(folder / name).labels.at(1).name, "a & <b>");
    EXPECT_EQ(read_indices(folder / (name + ":cuneus"), 6), (std::vector<Index>{1, 2, 5}));
    EXPECT_TRUE(mentions(message_of<InputError>([&] { read_indices(folder / name, 6); }), "choose a label"));
    EXPECT_TRUE(mentions(message_of<InputError>([&] { read_indices(folder / (name + ":cuneus"), 7); }),
                         "the surface has 7"));
  }
  EXPECT_EQ(read_indices(put("lh.cortex.label", "#!ascii label\n2\n4 1.5 2 3 0\n1 0 0 0 0\n"), 6),
            (std::vector<Index>{4, 1}));
}

TEST_F(BrainFiles, GiftiMayBeBigEndianExternalOrSparse) {
  std::ofstream(folder / "a.dat", std::ios::binary) << packed(true, 0.0F, 1.5F, -2.0F);
  const std::string external =
      "Encoding='ExternalFileBinary' ExternalFileName='a.dat' ExternalFileOffset='4' Endian='BigEndian' "
      "DataType='NIFTI_TYPE_FLOAT32'";
  EXPECT_EQ(io::read_data(put("a.gii", gifti(external + " Dim0='2'", ""))).values, (std::vector{1.5, -2.0}));
  const std::string listed =
      "<DataArray Intent='NIFTI_INTENT_NODE_INDEX' Dimensionality='1' Dim0='2' Encoding='ASCII' "
      "DataType='NIFTI_TYPE_INT32'><Data>3 0</Data></DataArray>";
  const std::string sparse =
      with_all_replaced(gifti(external + " Dim0='2'", ""), "<GIFTI>", "<GIFTI>" + listed);
  EXPECT_EQ(io::read_data(put("b.gii", sparse), 4).values, (std::vector{-2.0, 0.0, 0.0, 1.5}));
}

TEST_F(BrainFiles, AGzipFileMayHaveSeveralMembersAndClosingZeros) {
  const VertexData data{{1.5, -2, 3, 4}};
  io::write_data(folder / "a.mgh", data);
  const std::string plain = bytes_of(folder / "a.mgh");
  const std::string members = detail::gzipped(plain.substr(0, 290)) + detail::gzipped(plain.substr(290));
  EXPECT_EQ(io::read_data(put("a.mgz", members)).values, data.values);
  EXPECT_EQ(io::read_data(put("b.mgz", members + std::string(512, '\0'))).values, data.values);
  EXPECT_THROW(io::read_data(put("c.mgz", members + "other bytes")), InputError);
}

TEST_F(BrainFiles, AFileCutAnywhereIsRefusedByName) {
  for (const char* name :
       {"lh.white", "lh.white.gz", "a.surf.gii", "lh.a.annot", "lh.curv", "a.mgz", "a.label.gii"}) {
    const bool is_mesh = mentions(name, "white") || mentions(name, "surf");
    is_mesh ? io::write(folder / name, ball()) : io::write_data(folder / name, atlas());
    const std::string whole = bytes_of(folder / name);
    for (std::size_t size = 0; size + 1 < whole.size(); size += 1 + size / 20) {
      const std::filesystem::path path = put(name, whole.substr(0, size));
      EXPECT_TRUE(mentions(
          message_of<InputError>([&] { is_mesh ? void(io::read(path)) : void(io::read_data(path)); }), name))
          << size;
    }
  }
}

TEST_F(BrainFiles, FalseClaimsAndDamageAreRefused) {
  const auto refusal = [&](const std::string& name, const std::string& bytes) {
    return message_of<InputError>([&] { io::read_data(put(name, bytes)); });
  };
  EXPECT_TRUE(mentions(refusal("lh.curv", "\xff\xff\xff" + packed(true, 2'000'000'000, 0, 1)),
                       "more than the limit"));
  EXPECT_TRUE(mentions(refusal("lh.a.annot", packed(true, 90'000'000, 0, 1)), "cut short"));
  const std::string packing = "Encoding='GZipBase64Binary' DataType='NIFTI_TYPE_UINT8' ";
  // The first is the letter a, packed by zlib. The last has another checksum.
  EXPECT_EQ(io::read_data(put("a.gii", gifti(packing + "Dim0='1'", "eJxLBAAAYgBi"))).values,
            std::vector{97.0});
  EXPECT_TRUE(mentions(refusal("a.gii", gifti(packing + "Dim0='90000000'", "eJxLBAAAYgBi")),
                       "array 0: the compressed data are damaged"));
  EXPECT_TRUE(mentions(refusal("a.gii", gifti(packing + "Dim0='1'", "eJxLBAAAYgBj")), "damaged"));
  std::string nested;
  while (nested.size() < 3'000'000) nested += "<a b='/>'>";
  EXPECT_TRUE(mentions(refusal("a.gii", nested), "nested"));
  EXPECT_TRUE(mentions(message_of<InputError>([&] {
                         io::write_data(folder / "lh.nan", {{1, NAN}});
                       }),
                       "vertex 1"));
  EXPECT_FALSE(exists(folder / "lh.nan"));
}

}  // namespace
}  // namespace flo::test
