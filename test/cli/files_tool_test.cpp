#include "cli/tool.hpp"
#include "gltf/sample.hpp"

namespace flo::test {
namespace {

using FilesTool = Tool;

TEST_F(FilesTool, AMaskOrAPropertyHoldsWhatItsIndicesWould) {
  const Shape shape = bumpy_sphere(2);
  std::ostringstream ply;
  ply << "ply\nformat ascii 1.0\nelement vertex 162\nproperty float x\nproperty float y\nproperty float z\n"
         "property int top\nelement face 320\nproperty list uchar int vertex_indices\nend_header\n";
  std::string mask;
  std::string list;
  for (Index vertex = 0; vertex < shape.V.rows(); ++vertex) {
    const bool is_top = shape.V(vertex, 2) > 0;
    ply << shape.V.row(vertex) << ' ' << is_top << '\n';
    mask += is_top ? "1\n" : "0\n";
    if (is_top) list += std::to_string(vertex) + '\n';
  }
  for (const auto face : shape.F.rowwise()) ply << "3 " << face << '\n';
  put("in.ply", ply.str());
  put("mask.txt", mask);
  put("list.txt", list);
  const std::string fair = "fair in.ply out.ply --device host --threads 1 --region ";
  ASSERT_EQ(flo(fair + "list.txt").exit, 0);
  const std::string meant = contents("out.ply");
  EXPECT_NE(meant, ply.str());
  for (const char* region : {"mask.txt", "top", "top=1", "in.ply", "in.ply:top"}) {
    EXPECT_EQ(flo(fair + region).exit, 0) << region;
    EXPECT_EQ(contents("out.ply"), meant) << region;
  }
}

TEST_F(FilesTool, ABatchNoticesThatTheBufferOfAGltfHasChanged) {
  const Shape shape = bumpy_sphere(1);
  const auto V = shape.V.reshaped<Eigen::RowMajor>();
  const auto F = shape.F.reshaped<Eigen::RowMajor>();
  GltfSample sample;
  const int positions = sample.add<float>({V.begin(), V.end()}, 3);
  sample.add_mesh({{"attributes", {{"POSITION", positions}}},
                   {"indices", sample.add<std::uint16_t>({F.begin(), F.end()}, 1)}});
  put("a.gltf", sample.with_buffer("a.bin"));
  put("a.bin", sample.bin);
  const auto state = [&] {
    return flo("batch fair --out out a.gltf --device host --json").json()["files"][0]["state"];
  };
  EXPECT_EQ(state(), "done");
  EXPECT_EQ(state(), "skipped");
  put("a.bin", sample.bin + "more");
  EXPECT_EQ(state(), "done");
  const nlohmann::json figures = flo("compare a.gltf out/a.gltf --json").json();
  EXPECT_LT(figures.at("energy"), figures.at("energy_before"));
}

}  // namespace
}  // namespace flo::test
