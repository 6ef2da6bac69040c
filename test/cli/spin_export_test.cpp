#define STB_IMAGE_WRITE_STATIC
#ifndef __clang_analyzer__
#define STB_IMAGE_WRITE_IMPLEMENTATION
#endif
#include <stb/stb_image_write.h>

#include <limits>

#include "flo/host/stages.hpp"
#include "flo/io/matrix_market.hpp"
#include "flo/spin.hpp"
#include "support/fields.hpp"
#include "tool.hpp"

namespace flo::test {
namespace {

using Eigen::VectorXd;

template <class Values>
std::string printed(const Values& values, const char* before = "", const char* between = "\n") {
  std::ostringstream stream;
  stream << values.format(Eigen::IOFormat(17, Eigen::DontAlignCols, " ", between, before)) << '\n';
  return stream.str();
}

/// Rows from the top, of grey and alpha.
std::string png(int width, int height, const std::vector<unsigned char>& pixels) {
  std::string bytes;
  const auto append = [](void* target, void* data, int size) {
    static_cast<std::string*>(target)->append(static_cast<const char*>(data), size);
  };
  stbi_write_png_to_func(append, &bytes, width, height, 2, pixels.data(), 0);
  return bytes;
}

class SpinTool : public Tool {
 protected:
  /// Whether `flo spin` with these arguments moves the shape as the library does for rho. The tool may be
  /// another build, which rounds otherwise.
  [[nodiscard]] testing::AssertionResult spins_by(const std::string& arguments, const Shape& shape,
                                                  const VectorXd& rho, double tolerance = 1e-4) const {
    const Ran ran = flo("spin " + arguments + " out.obj --device host");
    if (ran.exit != 0) return testing::AssertionFailure() << ran.err;
    Positions moved(shape.V.rows(), 3);
    std::istringstream words(contents("out.obj"));
    Index vertex = 0;
    for (std::string word; words >> word && vertex < moved.rows();) {
      if (word != "v") continue;
      words >> moved(vertex, 0) >> moved(vertex, 1) >> moved(vertex, 2);
      ++vertex;
    }
    const double error = relative_error(moved - shape.V, spin(shape.V, shape.F, rho).positions - shape.V);
    return testing::AssertionResult(error < tolerance) << "the move is off by " << error;
  }
};

TEST_F(SpinTool, ReadsAColumnOrARowForVerticesOrFaces) {
  const Shape shape = ellipsoid(2);
  put_obj("in.obj", shape);
  put("column.txt", "# by vertex\r\n" + printed(waves(shape), "", "\r\n"));
  EXPECT_TRUE(spins_by("--rho column.txt --scale -0.5 in.obj", shape, -0.5 * waves(shape)));
  const VectorXd by_face = noise(shape.F.rows());
  put("row.json", "[" + printed(by_face, "", ", ") + "]");
  EXPECT_TRUE(spins_by("--rho row.json in.obj", shape, by_face));
}

TEST_F(SpinTool, GivesAPolygonsValueToItsTriangles) {
  const std::string mesh = quoted(FLO_SOURCE_DIR "/demo/data/spot_quadrangulated.obj");
  put("faces.txt", printed(VectorXd::Unit(2928, 2927)));
  const Ran ran = flo("spin " + mesh + " out.obj --rho faces.txt --json");
  EXPECT_EQ(ran.exit, 0) << ran.err;
  EXPECT_GT(ran.json()["steps"], 0);
  put("triangles.txt", printed(VectorXd::Zero(5856)));
  EXPECT_TRUE(fails(flo("spin " + mesh + " out.obj --rho triangles.txt"), 1, "2928 faces"));
}

TEST_F(SpinTool, ReadsAPlyProperty) {
  const Shape shape = ellipsoid(1);
  Eigen::MatrixXd vertices(shape.V.rows(), 4);
  vertices << shape.V, waves(shape);
  put("in.ply",
      "ply\nformat ascii 1.0\nelement vertex 42\nproperty double x\nproperty double y\nproperty double z\n"
      "property double quality\nelement face 80\nproperty list uchar int vertex_indices\nend_header\n" +
          printed(vertices) + printed(shape.F, "3 "));
  EXPECT_TRUE(spins_by("--rho in.ply --property quality in.ply", shape, waves(shape)));
  EXPECT_TRUE(fails(flo("spin in.ply out.ply --rho in.ply"), 1, "no vertex or face property 'rho'"));
}

TEST_F(SpinTool, LooksAnImageUpThroughTheTextureCoordinates) {
  const Shape disk = bumpy_disk(8, 0);
  std::string faces;
  for (const auto face : disk.F.rowwise()) {
    faces += 'f';
    for (const Index vertex : face)
      faces += ' ' + std::to_string(vertex + 1) + '/' + std::to_string(vertex + 1);
    faces += '\n';
  }
  // Between the pixels' centres, and one repeat of the image to the left.
  const Eigen::ArrayX2d uvs = (disk.V.leftCols<2>() / 4).rowwise() + Eigen::RowVector2d(-0.5, 0.5);
  put("in.obj", printed(disk.V, "v ") + printed(uvs, "vt ") + faces);
  put("rho.PNG", png(2, 2, {255, 255, 128, 255, 255, 0, 0, 255}));
  // White at the top left, black at the bottom right, and neither grey nor transparent counts.
  EXPECT_TRUE(spins_by("--rho rho.PNG in.obj", disk, (disk.V.col(1) - disk.V.col(0)) / 2, 0.1));
  put("grey.png", png(1, 1, {128, 255}));
  EXPECT_EQ(flo("spin in.obj out.obj --rho grey.png").exit, 0);
  EXPECT_EQ(contents("out.obj"), contents("in.obj"));
}

TEST_F(SpinTool, SaysWhatIsWrongWithRho) {
  put_obj("in.obj", icosphere(0));
  const auto with = [&](const std::string& name, const std::string& bytes) {
    put(name, bytes);
    return flo("spin in.obj out.obj --rho " + name);
  };
  EXPECT_TRUE(
      fails(with("a.txt", "1\n2\n"), 1, "a.txt: it has 2 values, and the mesh has 12 vertices and 20"));
  EXPECT_TRUE(fails(with("b.txt", "1\nnan\n"), 1, "b.txt: line 2: 'nan' is not a finite number"));
  EXPECT_TRUE(fails(with("c.csv", "0,5\n0,5\n0,5\n0,5\n0,5\n0,5\n"), 1, "decimal comma"));
  EXPECT_TRUE(fails(with("d.png", png(1, 1, {0, 255})), 1, "texture coordinates, and the mesh has none"));
  EXPECT_TRUE(fails(with("e.png", "no image"), 1, "e.png: the image is damaged"));
  EXPECT_TRUE(fails(flo("spin in.obj out.obj --rho absent.txt"), 1, "absent.txt"));
  EXPECT_TRUE(fails(flo("spin in.obj out.obj"), 2, "--rho"));
  EXPECT_TRUE(fails(flo("spin in.obj out.obj --rho a.txt --scale inf"), 2, "--scale"));
  EXPECT_FALSE(exists("out.obj"));
}

TEST_F(SpinTool, AsksWhichWhereVerticesAndFacesAreAsMany) {
  put("in.off", "OFF\n4 4 0\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n3 0 2 1\n3 0 1 3\n3 0 3 2\n3 1 2 3\n");
  put("rho.txt", "0 0 0 0");
  EXPECT_TRUE(fails(flo("spin in.off out.off --rho rho.txt"), 1, "--per vertex or --per face"));
  EXPECT_EQ(flo("spin in.off out.off --rho rho.txt --per face").exit, 0);
}

/// By the format's own description.
Eigen::MatrixXd parsed_matrix(const std::string& file) {
  std::istringstream words(file);
  for (std::string comment; words.peek() == '%';) std::getline(words, comment);
  const bool is_sparse = file.rfind("%%MatrixMarket matrix coordinate real general\n", 0) == 0;
  Eigen::Index rows = 0;
  Eigen::Index columns = 0;
  words >> rows >> columns;
  Eigen::MatrixXd matrix = Eigen::MatrixXd::Zero(rows, columns);
  Eigen::Index entries = matrix.size();
  if (is_sparse) words >> entries;
  for (Eigen::Index k = 0; k < entries; ++k) {
    if (is_sparse) words >> rows >> columns;
    words >> (is_sparse ? matrix(rows - 1, columns - 1) : matrix(k));
  }
  EXPECT_TRUE(words && (words >> std::ws).eof());
  return matrix;
}

TEST_F(Tool, ExportsTheOperatorsExactly) {
  const Shape shape = displaced(bumpy_sphere(1));
  const auto& [V, F] = shape;
  put_obj("in.obj", shape);
  const Ran ran = flo("export in.obj new/folder --json");
  ASSERT_EQ(ran.exit, 0) << ran.err;
  EXPECT_EQ(ran.json()["files"].size(), 9U);
  const auto holds = [&](const std::string& name, const Eigen::MatrixXd& expected) {
    return parsed_matrix(contents("new/folder/" + name + ".mtx")) == expected;
  };
  EXPECT_TRUE(holds("positions", V));
  EXPECT_TRUE(holds("triangles", F.cast<double>()));
  EXPECT_TRUE(holds("areas", host::areas(V, F)));
  EXPECT_TRUE(holds("mass", host::masses(V, F).asDiagonal()));
  EXPECT_TRUE(holds("normals", host::normals(V, F)));
  EXPECT_TRUE(holds("mean_curvature", host::mean_curvature(V, F)));
  EXPECT_TRUE(holds("laplacian", host::cotangent_laplacian(V, F)));
  EXPECT_TRUE(holds("dirac", host::dirac_operator(V, F, VectorXd::Zero(V.rows()))));
  EXPECT_TRUE(holds("dirac_energy", host::dirac_energy(V, F, VectorXd::Zero(V.rows()))));
}

TEST_F(Tool, ExportsNothingOnFailure) {
  put_obj("in.obj", icosphere(0));
  EXPECT_TRUE(fails(flo("export absent.obj folder"), 1, "absent.obj"));
  EXPECT_FALSE(exists("folder"));
  EXPECT_TRUE(fails(flo("export in.obj in.obj"), 1, "in.obj"));
  const std::string path = testing::TempDir() + "flo-not-finite.mtx";
  EXPECT_THROW(io::write_matrix(path, Eigen::Vector2d(1, std::numeric_limits<double>::infinity())),
               InputError);
  EXPECT_FALSE(std::filesystem::exists(path));
}

}  // namespace
}  // namespace flo::test
