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
  EXPECT_TRUE(mentions(message_of<InputError>([&] { io::write(folder / "lh.white.vtu", renamed); }),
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

TEST_F(BrainFiles, MissingValuesStayMissingInEveryFormat) {
  for (const char* name : {"lh.thickness", "a.shape.gii", "a.mgz", "a.csv", "a.txt.gz"}) {
    io::write_data(folder / name, {{1.5, NAN, 0}});
    const std::vector<double> values = io::read_data(folder / name).values;
    EXPECT_TRUE(values.size() == 3 && values[0] == 1.5 && std::isnan(values[1]) && values[2] == 0) << name;
  }
  io::write_data(folder / "a.label.gii", {{3, NAN}});
  EXPECT_EQ(io::read_data(folder / "a.label.gii").values, (std::vector{3.0, -1.0}));
}

TEST_F(BrainFiles, AnAnnotationKeepsItsKeysWhateverItsColours) {
  for_seeded_cases([&] {
    VertexData data{{}, 1, true};
    const int step = *rc::gen::element(1, 5, 70'000);
    for (int key = *rc::gen::inRange(-1, 2), left = *rc::gen::inRange(1, 9); left > 0; --left, key += step) {
      data.values.push_back(key);
      data.labels.push_back({key, key == 0 ? "unknown" : "region", {*rc::gen::element(0.0, 1.0), 0, 0, 1}});
    }
    io::write_data(folder / "lh.a.annot", data);
    const VertexData copy = io::read_data(folder / "lh.a.annot");
    RC_ASSERT(copy.values == data.values);
    RC_ASSERT(copy.labels.size() + (data.values[0] < 0 ? 1 : 0) == data.labels.size());
  });
}

TEST_F(BrainFiles, ALabelFileHoldsItsRegionWithPositionsAndValues) {
  for (const VertexData& data :
       {VertexData{{-1, 0, 0, -1}, 1, true, {{0, "roi"}}}, VertexData{{0, 7, 7, 0}, 1, true},
        VertexData{{1, 0, 0, 1}, 1, true, {{0, "roi"}, {1, "Unknown"}}}, VertexData{{NAN, 0.5, 2, 0}}}) {
    io::write_data(folder / "lh.a.label", data);
    EXPECT_EQ(read_indices(folder / "lh.a.label", 4), (std::vector<Index>{1, 2}));
  }
  const std::string label = "#!ascii label, from subject bert vox2ras=TkReg\n2\n1 1.5 -2 3 0.25\n3 4 5 6 0\n";
  io::write_data(folder / "lh.b.label", io::read_data(put("lh.a.label", label), 4));
  EXPECT_EQ(bytes_of(folder / "lh.b.label"), label);
}

TEST_F(BrainFiles, MghKeepsItsRepetitionTimeAndMayHaveAnIntentOrUnsignedShorts) {
  const std::string header = packed(true, 0x201, 2, 1, 1, 1, 10);
  const VertexData data =
      io::read_data(put("a.mgh", header + std::string(260, '\0') +
                                     packed(true, std::uint16_t{65535}, std::uint16_t{7}, 2000.0F)));
  EXPECT_EQ(data.values, (std::vector{65535.0, 7.0}));
  io::write_data(folder / "a.func.gii", data);
  io::write_data(folder / "b.mgh", io::read_data(folder / "a.func.gii"));
  EXPECT_EQ(bytes_of(folder / "b.mgh").substr(292, 4), packed(true, 2000.0F));
}

TEST_F(BrainFiles, OtherFormatsAreNamedAndNoneGetsFreeSurfersBinary) {
  for (const auto& [name, format] :
       {std::pair("a.nii.gz", "NIfTI"), {"a.dscalar.nii", "CIFTI"}, {"a.npy", "NumPy"}})
    EXPECT_TRUE(
        mentions(message_of<InputError>([&, name = name] { io::read_data(put(name, "\x5c\1")); }), format));
  EXPECT_TRUE(
      mentions(message_of<InputError>([&] { io::read(put("a.obj", "P 0.3 0.3 0.4 10 1 3\n")); }), "MNI"));
  for (const char* name : {"a.xlsx", "lh.a.xlsx", "a.abc", "a.parquet"})
    EXPECT_THROW(io::write_data(folder / name, {{1}}), InputError) << name;
  for (const char* name : {"lh.abc", "a.curv", "a.thickness", "depth"})
    EXPECT_NO_THROW(io::write_data(folder / name, {{1}})) << name;
}

TEST_F(BrainFiles, WhatWouldUnpackPastALimitIsRefusedByItsClaims) {
  const auto refusal = [&](const std::string& name, const std::string& bytes, Index vertices) {
    return message_of<InputError>([&] { io::read_data(put(name, bytes), vertices); });
  };
  const std::string packing = "Encoding='GZipBase64Binary' DataType='NIFTI_TYPE_UINT8' ";
  EXPECT_TRUE(
      mentions(refusal("a.gii", gifti(packing + "Dim0='90000000'", "damaged"), 12), "the surface has 12"));
  EXPECT_TRUE(mentions(refusal("a.mgz", detail::gzipped(packed(true, 1, 90'000'000, 1, 1, 1, 0)), 12),
                       "the surface has 12"));
  EXPECT_TRUE(mentions(refusal("a.mgz", detail::gzipped(packed(true, 1, 12, 1, 1, 9'000'000, 0)), 12),
                       "limit of 100000"));
  EXPECT_TRUE(mentions(refusal("a.mgh", packed(true, 1, 90'000'000, 1, 1, 90, 0), 0), "more than the limit"));
  // NOLINTNEXTLINE(bugprone-string-constructor): it is meant to be large
  EXPECT_TRUE(mentions(refusal("a.txt.gz", detail::gzipped(std::string(40'000'000, '\n')), 12),
                       "100 times its size"));
}

TEST_F(BrainFiles, AGiftiMayMiscountItsArrays) {
  const std::string text = gifti("Encoding='ASCII' DataType='NIFTI_TYPE_INT32' Dim0='1'", "4");
  const VertexData data =
      io::read_data(put("a.gii", with_all_replaced(text, "<GIFTI>", "<GIFTI NumberOfDataArrays='6'>")));
  EXPECT_EQ(data.values, std::vector{4.0});
  EXPECT_TRUE(mentions(data.warnings.at(0), "claims 6 arrays"));
}

TEST_F(BrainFiles, XmlThatCouldNotBeWrittenBackIsRefused) {
  const std::string text = gifti("Encoding='ASCII' DataType='NIFTI_TYPE_INT32' Dim0='1'", "4");
  const auto read_with = [&](const std::string& part) {
    return io::read_data(put("a.gii", with_all_replaced(text, "<Data>", "\n" + part + "<Data>")));
  };
  EXPECT_EQ(read_with("<?note a?b?><?bare?><a b='&#48;'>&#x30;</a>").values, std::vector{4.0});
  for (const char* part : {"<?note?a b?>", "<?xml/a?>", "<a>b&#0;</a>", "<a b='&#x;'/>", "<a/>&#;"}) {
    EXPECT_TRUE(mentions(message_of<InputError>([&] { read_with(part); }), "line 2: the XML is damaged"))
        << part;
  }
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
                         io::write_data(folder / "lh.huge", {{1, 1e300}});
                       }),
                       "vertex 1"));
  EXPECT_FALSE(exists(folder / "lh.huge"));
}

}  // namespace
}  // namespace flo::test
