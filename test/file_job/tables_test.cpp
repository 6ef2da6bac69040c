#include <algorithm>
#include <cmath>

#include "flo/io/data_file.hpp"
#include "io/folder.hpp"
#include "io/seeded.hpp"
#include "jobs/target_files.hpp"
#include "support/errors.hpp"
#include "tables/table.hpp"

namespace flo::test {
namespace {

class Tables : public InFolder {
 public:
  /// With -99 for a missing one.
  [[nodiscard]] std::vector<double> values(const std::string& bytes, Index rows = 3) const {
    std::vector<double> all = io::read_data(put("a.csv", bytes), rows).values;
    std::replace_if(
        all.begin(), all.end(), [](double value) { return std::isnan(value); }, -99);
    return all;
  }
  [[nodiscard]] std::string refusal(const std::string& bytes) const {
    return message_of<InputError>([&] { return values(bytes); });
  }
  [[nodiscard]] std::vector<Target> targets(const std::string& bytes,
                                            const detail::Coordinates* places = nullptr) const {
    return detail::read_targets(put("a.csv", bytes), 20, places);
  }
};

TEST_F(Tables, OneColumnReadsTheSameHoweverItWasSaved) {
  for (const char* bytes : {"0.5\n2\n-1.25\n",
                            "0.5, 2, -1.25",
                            "[0.5,\n2,\n-1.25]",
                            "# depth\n0.5\n\n2\n-1.25\n\n",
                            "0.5,\n2,\n-1.25,\n",
                            "depth in mm\r\r\n0.5\r\r\n2\r\r\n-1.25\r\r\n",
                            ",0\n0,0.5\n1,2.0\n2,-1.25\n",
                            "0\n0.5\n2.0\n-1.25\n",
                            ",depth\n2,-1.25\n0,0.5\n1,2.0\n",
                            "\tdepth\n1\t2\n2\t-1.25\n0\t0.5\n",
                            ",Unnamed: 0,depth\n0,2,-1.25\n1,0,0.5\n2,1,2\n",
                            "vertex,depth\n1,2\n0,0.5\n2,-1.25\n",
                            "\"\",\"x\"\n\"3\",-1.25\n\"1\",0.5\n\"2\",2\n",
                            "\"x\"\n\"1\" 0.5\n\"2\" 2\n\"3\" -1.25\n",
                            "\"\";\"x\"\n\"1\";0,5\n\"2\";2\n\"3\";-1,25\n",
                            "0,5\n2\n-1,25\n",
                            "Dicke\n0,5\n2,0\n-1,25\n",
                            "0,50\n2,00\n-1,25\n",
                            "\"0,5\"\n2\n\"-1,25\"\n",
                            "sep=;\nDicke;\n0,5;\n2;\n-1,25;\n"}) {
    EXPECT_EQ(values(bytes), (std::vector{0.5, 2.0, -1.25})) << bytes;
    EXPECT_EQ(detail::tables::read_values(put("a.txt", bytes), {3, 7}), (std::vector{0.5, 2.0, -1.25}))
        << bytes;
  }
}

TEST_F(Tables, AMissingValueKeepsItsRow) {
  for (const char* bytes : {"1.5\nnan\n3\n", "x\n1.5\nNA\n3\n", "1.5\n\n3\n", "0\n1.5\n\"\"\n3\n",
                            ",0\n0,1.5\n1,\n2,3\n", "1,5\n#N/A\n3\n"})
    EXPECT_EQ(values(bytes), (std::vector{1.5, -99.0, 3.0})) << bytes;
  EXPECT_EQ(values("a,b\n1,\n,\n,2\n"), (std::vector<double>{1, -99, -99, -99, -99, 2}));
  EXPECT_EQ(values("x\n1.5\n\n3\n", 0), (std::vector{1.5, -99.0, 3.0}));
  EXPECT_TRUE(mentions(
      message_of<InputError>([&] { detail::tables::read_values(put("a.csv", ",0\n0,1.5\n1,\n2,3\n"), {3}); }),
      "line 3: a cell is empty"));
}

TEST_F(Tables, WhatMightMeanSomethingElseIsRefusedWithTheCause) {
  EXPECT_TRUE(mentions(refusal("2,5\n1,5\n3,25\n"), "line 1: '2,5' may be one value with a decimal comma"));
  EXPECT_TRUE(mentions(refusal(",x\n7,0.5\n0,1\n3,2\n"), "does not number the rows"));
  EXPECT_TRUE(mentions(refusal(",x\n0,0.5\n0,1\n1,2\n"), "does not number the rows"));
  EXPECT_TRUE(mentions(refusal("0.5 1\n2\n3 4\n"), "line 2 has 1 values"));
  EXPECT_TRUE(mentions(refusal("0.5\nsix\n3\n"), "line 2: 'six'"));
}

TEST_F(Tables, WholeNumbersComeBackAsTheyWereWritten) {
  for_seeded_cases([&] {
    VertexData data{{}, *rc::gen::inRange(1, 4)};
    for (int k = data.columns * *rc::gen::inRange(2, 6); k > 0; --k)
      data.values.push_back(*rc::gen::inRange(0, 3));
    const std::filesystem::path path = folder / *rc::gen::element("a.csv", "a.txt");
    io::write_data(path, data);
    RC_ASSERT(io::read_data(path, *rc::gen::element(0, data.rows())).values == data.values);
  });
}

TEST_F(Tables, TargetsReadTheSameHoweverTheyWereSaved) {
  for (const char* bytes : {"7 0.5 1 2\n9 3 4 5\n", "7 0,5 1 2\n9 3 4 5\n",
                            ",0,1,2,3\n0,7.0,0.5,1,2\n1,9.0,3,4,5\n", "0,1,2,3\n7.0,0.5,1,2\n9.0,3,4,5\n",
                            ",x,y,z\n7,0.5,1,2\n9,3,4,5\n", "z,y,x,vertex\n2,1,0.5,7\n5,4,3,9\n",
                            "\"\";\"v\";\"x\";\"y\";\"z\"\n\"1\";7;0,5;1;2\n\"2\";9;3;4;5\n"}) {
    const std::vector<Target> read = targets(bytes);
    ASSERT_EQ(read.size(), 2U) << bytes;
    EXPECT_TRUE(read[0].vertex == 7 && read[0].position == (std::array{0.5, 1.0, 2.0}) && read[1].vertex == 9)
        << bytes;
  }
  const detail::Coordinates places = detail::Coordinates::Identity(3, 3);
  for (const char* bytes : {"7,2\n9,1\n", ",0,1\n0,7,2\n1,9,1\n", ",0\n7,2\n9,1\n", "7 2\n9 0 1 0\n"}) {
    const std::vector<Target> read = targets(bytes, &places);
    EXPECT_TRUE(read.size() == 2 && read[0].vertex == 7 && read[0].position[2] == 1 &&
                read[1].position[1] == 1)
        << bytes;
  }
  EXPECT_TRUE(mentions(message_of<InputError>([&] { return targets(",x,y,z\n0,0.5,1,2\n1,3,4,5\n"); }),
                       "only counts the rows"));
  EXPECT_TRUE(mentions(message_of<InputError>([&] { return targets("0,1\n9,1\n", &places); }),
                       "may be pandas' names"));
}

}  // namespace
}  // namespace flo::test
