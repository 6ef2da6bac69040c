#pragma once

// Makes and takes apart glTF files, with no help from flo.

#include <cstring>
#include <nlohmann/json.hpp>

#include "io/folder.hpp"
#include "support/errors.hpp"

namespace flo::test {

struct GltfSample {
  using Json = nlohmann::json;

  Json json{{"asset", {{"version", "2.0"}}}};
  std::string bin;

  /// A square of two triangles in the plane z = 0, at one node. Accessor 0 has its positions, and 1 its
  /// indices.
  static GltfSample square() {
    GltfSample sample;
    const int positions = sample.add<float>({0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0}, 3);
    sample.add_mesh({{"attributes", {{"POSITION", positions}}},
                     {"indices", sample.add<std::uint16_t>({0, 1, 2, 2, 1, 3}, 1)}});
    return sample;
  }

  static GltfSample from_glb(const std::string& bytes) {
    std::array<std::uint32_t, 4> header{};
    std::memcpy(header.data(), bytes.data(), sizeof header);
    EXPECT_EQ(header[2], bytes.size());
    EXPECT_EQ(header[3] % 4, 0U);
    const Json json = Json::parse(bytes.substr(20, header[3]));
    return {json, bytes.substr(28 + header[3], json["buffers"][0]["byteLength"])};
  }

  Json& primitive(int mesh = 0, int index = 0) { return json["meshes"][mesh]["primitives"][index]; }
  Json& accessor(const char* attribute, int mesh = 0) {
    return json["accessors"][primitive(mesh)["attributes"][attribute].get<int>()];
  }

  int append(const char* list, const Json& item) {
    json[list].push_back(item);
    return static_cast<int>(json[list].size()) - 1;
  }

  int add_view(const std::string& bytes) {
    const int view =
        append("bufferViews", {{"buffer", 0}, {"byteOffset", bin.size()}, {"byteLength", bytes.size()}});
    bin += bytes + std::string((4 - bytes.size() % 4) % 4, '\0');
    return view;
  }

  template <class Number>
  int add(const std::vector<Number>& values, int columns) {
    const int type = std::is_floating_point_v<Number>
                         ? 5126
                         : 5118 + 2 * sizeof(Number) + (std::is_unsigned_v<Number> ? 1 : 0);
    const int view = add_view({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Number)});
    return append("accessors", {{"bufferView", view},
                                {"componentType", type},
                                {"count", values.size() / columns},
                                {"type", columns == 1 ? "SCALAR" : "VEC" + std::to_string(columns)}});
  }

  /// The same row for each of the square's vertices.
  int add_uniform(const std::vector<float>& row) {
    std::vector<float> values;
    for (int i = 0; i < 4; ++i) values.insert(values.end(), row.begin(), row.end());
    return add(values, static_cast<int>(row.size()));
  }

  void add_mesh(const Json& only_primitive, Json node = Json::object()) {
    node["mesh"] = append("meshes", {{"primitives", Json::array({only_primitive})}});
    json["scenes"][0]["nodes"].push_back(append("nodes", node));
  }

  /// Of an accessor of floats.
  [[nodiscard]] Eigen::MatrixXf floats(const Json& fields) const {
    EXPECT_EQ(fields.at("componentType"), 5126);
    const Json& view = json["bufferViews"][fields.at("bufferView").get<int>()];
    Eigen::MatrixXf values(fields.at("count").get<int>(), fields.at("type").get<std::string>().back() - '0');
    const Eigen::Index start = view.value("byteOffset", 0) + fields.value("byteOffset", 0);
    const Eigen::Index stride = view.value("byteStride", 4 * values.cols());
    for (Eigen::Index row = 0; row < values.rows(); ++row) {
      for (Eigen::Index k = 0; k < values.cols(); ++k)
        std::memcpy(&values(row, k), &bin.at(start + row * stride + 4 * k), 4);
    }
    return values;
  }
  Eigen::MatrixXf floats_of(const char* attribute, int mesh = 0) { return floats(accessor(attribute, mesh)); }

  [[nodiscard]] std::string glb(const std::string& more_chunks = "") const {
    std::string text = with_buffer({});
    text.resize((text.size() + 3) / 4 * 4, ' ');
    const auto word = [](std::size_t value) { return packed(false, static_cast<std::uint32_t>(value)); };
    const std::string chunks =
        word(text.size()) + "JSON" + text + word(bin.size()) + std::string("BIN\0", 4) + bin + more_chunks;
    return "glTF" + word(2) + word(12 + chunks.size()) + chunks;
  }

  [[nodiscard]] std::string with_buffer(const std::string& uri) const {
    Json whole = json;
    whole["buffers"][0]["byteLength"] = bin.size();
    if (!uri.empty()) whole["buffers"][0]["uri"] = uri;
    return whole.dump();
  }
};

class Gltf : public InFolder {
 public:
  using Json = nlohmann::json;

  void SetUp() override { std::filesystem::create_directory(folder / "out"); }

  const std::string png = "\x89PNG and its pixels";
  GltfSample sample = GltfSample::square();

  [[nodiscard]] io::Mesh read() const { return load("a.glb", sample.glb()); }
  [[nodiscard]] GltfSample written(const io::Mesh& mesh) const {
    return GltfSample::from_glb(saved("b.glb", mesh));
  }

  [[nodiscard]] std::string refusal(const std::string& name, const std::string& bytes) const {
    return message_of<InputError>([&] { io::read(put(name, bytes)); });
  }

  /// A quarter turn about x, which takes y to z.
  static io::Mesh turned(io::Mesh mesh) {
    mesh.positions.col(1).swap(mesh.positions.col(2));
    mesh.positions.col(1) *= -1;
    return mesh;
  }

  static testing::AssertionResult all_rows_are(const Eigen::MatrixXf& rows, std::vector<float> row) {
    const auto expected = Eigen::RowVectorXf::Map(row.data(), static_cast<Eigen::Index>(row.size()));
    return testing::AssertionResult(rows.cols() == expected.size() &&
                                    (rows.rowwise() - expected).norm() < 1e-6)
           << rows;
  }
};

}  // namespace flo::test
