#include <assimp/scene.h>

#include <assimp/Importer.hpp>

#include "gltf/gltf.hpp"
#include "gltf/sample.hpp"

namespace flo::test {
namespace {

TEST_F(Gltf, OnlyPositionsNormalsTangentsAndBoundsChange) {
  std::vector<float> interleaved;
  for (const int i : {0, 1, 2, 3})
    interleaved.insert(interleaved.end(), {0, 0, 1, 0, 1, 0, -1, 0.25F * static_cast<float>(i)});
  const int normals = sample.add(interleaved, 8);
  sample.json["bufferViews"].back()["byteStride"] = 32;
  const auto lane = [&](int offset, const char* type) {
    Json accessor = sample.json["accessors"][normals];
    accessor.update({{"byteOffset", offset}, {"type", type}});
    return sample.append("accessors", accessor);
  };
  sample.json["accessors"][normals]["type"] = "VEC3";
  sample.primitive()["attributes"].update(
      {{"NORMAL", normals}, {"TANGENT", lane(12, "VEC4")}, {"_HEAT", lane(28, "SCALAR")}});
  sample.primitive()["targets"][0]["POSITION"] = sample.add_uniform({0, 0, 2});
  sample.primitive(0, 1) = {{"mode", 1}, {"attributes", {{"POSITION", 0}}}};
  sample.primitive(0, 2) = {{"mode", 0}, {"attributes", {{"POSITION", sample.add_uniform({7, 7, 7})}}}};
  sample.append("images", {{"bufferView", sample.add_view(png)}, {"mimeType", "image/png"}});
  sample.json.update(
      Json::parse(R"({"extras": {"é": [1e300, 9007199254740993, null]}, "extensionsUsed": ["ACME_x"],
      "extensions": {"ACME_x": {"a": 1}}, "animations": [{"samplers": [{"input": 4, "output": 5}]}]})"));
  const std::string chunk = packed(false, 4) + "ACMEdata";
  const io::Mesh mesh = load("a.glb", sample.glb(chunk));
  EXPECT_EQ(saved("b.glb", mesh), sample.glb(chunk));

  GltfSample copy = written(turned(mesh));
  EXPECT_TRUE(mentions(bytes_of(folder / "b.glb"), chunk));
  EXPECT_EQ(copy.floats_of("POSITION"), turned(mesh).positions.cast<float>());
  EXPECT_TRUE(all_rows_are(copy.floats_of("NORMAL"), {0, -1, 0}));
  EXPECT_TRUE(all_rows_are(copy.floats_of("TANGENT"), {0, 0, 1, -1}));
  sample.accessor("POSITION").update({{"min", {0, 0, 0}}, {"max", {1, 0, 1}}});
  EXPECT_EQ(copy.json, Json::parse(sample.with_buffer({})));
  for (std::size_t at = 48; at < sample.bin.size(); ++at) {
    const bool is_direction = at >= 60 && at < 60 + 128 && (at - 60) % 32 < 24;
    EXPECT_TRUE(is_direction || copy.bin.at(at) == sample.bin[at]) << at;
  }
  EXPECT_TRUE(mentions(io::write(folder / "b.gltf", mesh).at(0), "further chunks"));
  EXPECT_TRUE(mentions(io::write(folder / "b.obj", mesh).at(0),
                       "points and lines, images, animations, morph targets and the attribute \"_HEAT\""));
}

TEST_F(Gltf, AMirroredNodeKeepsItsOutsideAndUnmovedVerticesTheirBits) {
  sample.primitive()["attributes"]["NORMAL"] = sample.add_uniform({0, 0, 1});
  sample.json["nodes"][0].update({{"scale", {-0.3, 7, 2}}, {"translation", {0.1, 1e3, 0}}});
  io::Mesh mesh = read();
  EXPECT_EQ(mesh.triangles, (Triangles(2, 3) << 0, 2, 1, 2, 3, 1).finished());
  EXPECT_TRUE(mentions(with_all_replaced(saved("b.obj", mesh), "-0 ", "0 "), "vn 0 0 1\n"));
  mesh.positions(3, 2) = 2;
  GltfSample copy = written(mesh);
  EXPECT_EQ(copy.bin.substr(0, 36), sample.bin.substr(0, 36));
  EXPECT_TRUE(all_rows_are(copy.floats_of("POSITION").row(3), {1, 1, 1}));
  const float third = std::sqrt(1 / 3.0F);
  EXPECT_TRUE(all_rows_are(copy.floats_of("NORMAL").row(3), {-third, -third, third}));
  EXPECT_EQ(io::read(folder / "b.glb").positions, io::stored_positions("b.glb", mesh));
}

TEST_F(Gltf, NormalsAndTangentsStaySmoothAcrossPrimitivesAndSharpWhereTheyWere) {
  for (const float lean : {0.0F, 0.6F}) {
    sample = GltfSample::square();
    sample.primitive()["attributes"].update(
        {{"NORMAL", sample.add_uniform({0, 0, 1})}, {"TANGENT", sample.add_uniform({0, 1, 0, 1})}});
    Json neighbour = sample.primitive();
    neighbour["attributes"].update({{"POSITION", sample.add<float>({1, 0, 0, 2, 0, 0, 1, 1, 0, 2, 1, 0}, 3)},
                                    {"NORMAL", sample.add_uniform({lean, 0, lean == 0 ? 1 : 0.8F})}});
    sample.add_mesh(neighbour);
    io::Mesh mesh = read();
    mesh.positions(5, 2) = 1;
    GltfSample copy = written(mesh);
    for (const char* name : {"NORMAL", "TANGENT"})
      EXPECT_EQ(copy.floats_of(name, 0).row(3) == copy.floats_of(name, 1).row(2), lean == 0) << name;
    EXPECT_EQ(copy.floats_of("NORMAL")(3, 2) == 1, lean != 0);
    EXPECT_LT(copy.floats_of("NORMAL", 1)
                  .cwiseProduct(copy.floats_of("TANGENT", 1).leftCols(3))
                  .rowwise()
                  .sum()
                  .norm(),
              1e-6);
  }
}

TEST_F(Gltf, AccessorsAndBytesThatServeSomethingElseAreLeft) {
  const int normals = sample.add_uniform({0, 0, 1});
  sample.primitive()["attributes"]["NORMAL"] = normals;
  Json other = sample.primitive();
  other["attributes"]["POSITION"] = sample.add<float>({5, 0, 0, 6, 0, 0, 5, 1, 0, 6, 1, 0}, 3);
  sample.add_mesh(other);
  const int overlap = sample.append(
      "accessors",
      {{"bufferView", 0}, {"byteOffset", 12}, {"count", 3}, {"type", "VEC3"}, {"componentType", 5126}});
  io::Mesh mesh = read();
  mesh.positions.topRows(4) = turned(mesh).positions.topRows(4);
  GltfSample copy = written(mesh);
  EXPECT_TRUE(all_rows_are(copy.floats_of("NORMAL", 0), {0, -1, 0}));
  EXPECT_TRUE(all_rows_are(copy.floats_of("NORMAL", 1), {0, 0, 1}));
  EXPECT_EQ(copy.floats(copy.json["accessors"][overlap]), sample.floats_of("POSITION").bottomRows(3));
  const io::Mesh again = io::read(folder / "b.glb");
  EXPECT_TRUE(same_mesh(again, mesh));
  EXPECT_EQ(written(turned(again)).bin.size(), copy.bin.size());
}

TEST_F(Gltf, SparseAndQuantizedDataBecomePlainFloats) {
  sample.json["extensionsRequired"] = {"KHR_mesh_quantization"};
  sample.primitive()["attributes"] = {
      {"POSITION", sample.add<std::int16_t>({0, 0, 0, 0, 999, 0, 0, 0, 0, 999, 0, 0, 0, 0, 0, 0}, 4)},
      {"NORMAL", sample.add<std::int8_t>({0, 0, 126, 0, 0, 0, 126, 0, 0, 0, 126, 0, 0, 0, 126, 0}, 4)}};
  for (const auto& [name, stride] : {std::pair{"POSITION", 8}, {"NORMAL", 4}}) {
    sample.accessor(name).update({{"type", "VEC3"}, {"normalized", true}});
    sample.json["bufferViews"][sample.accessor(name)["bufferView"].get<int>()]["byteStride"] = stride;
  }
  const Json indices{{"bufferView", sample.add_view("\3")}, {"componentType", 5121}};
  const Json values{{"bufferView", sample.add_view(packed<std::int16_t, std::int16_t, std::int16_t>(
                                       false, 999, 32767, 0))}};
  sample.accessor("POSITION")["sparse"] = {{"count", 1}, {"indices", indices}, {"values", values}};
  io::Mesh mesh = read();
  EXPECT_EQ(mesh.positions.row(3), Eigen::RowVector3d(999 / 32767.0F, 1, 0));
  mesh.positions(3, 2) = 2.5;
  GltfSample copy = written(mesh);
  EXPECT_TRUE(same_mesh(io::read(folder / "b.glb"), mesh));
  EXPECT_EQ(copy.floats_of("POSITION"), mesh.positions.cast<float>());
  EXPECT_FALSE(copy.accessor("POSITION").contains("normalized") ||
               copy.accessor("POSITION").contains("sparse"));
  EXPECT_TRUE(all_rows_are(copy.floats_of("NORMAL").rowwise().norm(), {1}));
}

TEST_F(Gltf, AnOutputFindsItsBuffersAndImagesAndHarmsNoOtherFile) {
  for (const char* uri : {"my%20skin.png", "taken.png"}) sample.append("images", {{"uri", uri}});
  const std::map<std::string, std::string> others{{"a.bin", sample.bin},    {"my skin.png", png},
                                                  {"taken.png", png + '!'}, {"out/taken.png", "other"},
                                                  {"out/a.bin", "other"},   {"b.bin", "other"}};
  for (const auto& [name, bytes] : others) std::ofstream(folder / name, std::ios::binary) << bytes;
  const io::Mesh mesh = turned(load("a.gltf", sample.with_buffer("a.bin")));
  EXPECT_EQ(detail::gltf::linked_files(folder / "a.gltf").size(), 3U);
  for (const char* name : {"out/a.gltf", "b.gltf", "a.gltf", "out/a.glb"})
    EXPECT_TRUE(same_mesh(through(name, mesh), mesh)) << name;
  for (const auto& [name, bytes] : others) EXPECT_EQ(bytes_of(folder / name), bytes) << name;
  EXPECT_EQ(Json::parse(bytes_of(folder / "b.gltf"))["images"], sample.json["images"]);
  EXPECT_EQ(Json::parse(bytes_of(folder / "out/a.gltf"))["images"],
            Json::parse(R"([{"uri": "my%20skin.png"}, {"uri": "../taken.png"}])"));
  EXPECT_EQ(bytes_of(folder / "out/my skin.png"), png);
  EXPECT_TRUE(mentions(bytes_of(folder / "out/a.glb"), png + '!'));
  EXPECT_TRUE(detail::gltf::linked_files(folder / "out/a.glb").empty());
  std::filesystem::remove(folder / "a.bin");
  EXPECT_TRUE(same_mesh(
      turned(io::parse(mesh.file_name(), std::string(mesh.file_bytes()), 0, mesh.linked_bytes())), mesh));
}

TEST_F(Gltf, SinglePrecisionIsWarnedOfOrAvoided) {
  io::Mesh mesh = read();
  mesh.positions.array() += 1e9;
  EXPECT_TRUE(mentions(io::write(folder / "b.glb", mesh).at(0), "glTF's single precision collapses"));
  const io::Mesh surveyed(mesh.positions, mesh.triangles);
  EXPECT_TRUE(same_mesh(through("b.glb", surveyed), surveyed));
  mesh.positions *= 1e40;
  EXPECT_TRUE(
      mentions(message_of<InputError>([&] { io::write(folder / "c.glb", mesh); }), "too large for glTF"));
  EXPECT_FALSE(std::filesystem::exists(folder / "c.glb"));
}

TEST_F(Gltf, ATexturedObjBecomesAGlbThatAssimpReads) {
  std::filesystem::copy(bundled_file("spot_texture.png"), folder);
  std::ofstream(folder / "a.mtl") << "newmtl skin\nmap_Kd spot_texture.png\n";
  const io::Mesh spot = load("a.obj", "mtllib a.mtl\n" + bytes_of(bundled_file("spot_quadrangulated.obj")));
  for (const char* name : {"out/a.glb", "out/a.gltf"}) {
    EXPECT_TRUE(io::write(folder / name, spot).empty());
    Assimp::Importer importer;
    const aiScene* scene = importer.ReadFile((folder / name).string(), 0);
    ASSERT_NE(scene, nullptr) << importer.GetErrorString();
    ASSERT_EQ(scene->mNumTextures, 1U);
    EXPECT_EQ(scene->mTextures[0]->mWidth, std::filesystem::file_size(folder / "spot_texture.png"));
    const aiMesh& theirs = *scene->mMeshes[0];
    ASSERT_EQ(theirs.mNumFaces, spot.triangles.rows());
    const io::Mesh::TextureCoordinates uvs = spot.texture_coordinates();
    for (Index i = 0; i < spot.triangles.size(); ++i) {
      const unsigned vertex = theirs.mFaces[i / 3].mIndices[i % 3];
      ASSERT_NEAR(theirs.mVertices[vertex].z, spot.positions(spot.triangles(i / 3, i % 3), 2), 1e-6);
      ASSERT_NEAR(theirs.mTextureCoords[0][vertex].y, uvs(i, 1), 1e-6);
    }
    const io::Mesh copy = io::read(folder / name);
    EXPECT_EQ(copy.positions.topRows(spot.positions.rows()), io::stored_positions(name, spot));
    EXPECT_EQ(io::matching_positions(spot, copy), io::stored_positions(name, spot));
  }
}

TEST_F(Gltf, NormalsMaterialsAndFaceColoursOfOtherFormatsAreCarried) {
  std::ofstream(folder / "a.mtl") << "newmtl red\nKd 1 0 0\nnewmtl lost\nKd 0 1 0\nmap_Kd gone.png\n";
  const std::string points = "# SPACE=RAS\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n";
  const io::Mesh mesh = load("a.obj", points +
                                          "mtllib a.mtl\nvt 0 0\nvn 0 0 2\nvn 0 1 0\nusemtl red\nf 1//1 2//1 "
                                          "3//1\nusemtl lost\nf 2/1/2 1/1/2 4/1/2\n");
  EXPECT_TRUE(mentions(io::write(folder / "b.glb", mesh).at(0), "gone.png was left out"));
  GltfSample copy = written(mesh);
  EXPECT_TRUE(all_rows_are(copy.floats_of("NORMAL").topRows(3), {0, 0, 1}));
  EXPECT_TRUE(all_rows_are(copy.floats_of("NORMAL").bottomRows(3), {0, 1, 0}));
  EXPECT_EQ(copy.json["materials"][copy.primitive(0, 1)["material"].get<int>()]["pbrMetallicRoughness"]
                     ["baseColorFactor"],
            Json({0, 1, 0, 1}));
  const io::Mesh again = io::read(folder / "b.glb");
  EXPECT_TRUE(mentions(saved("c.ply", again), "SPACE=RAS"));
  std::vector<std::string> warnings;
  EXPECT_NEAR(detail::gltf::paints_of(*detail::files::MeshAccess::origin(again), warnings).at(1).color[1], 1,
              1e-9);

  copy = written(load("a.off", "OFF 4 2 0\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n3 0 1 2 255 0 0\n3 1 0 3 0 0 255\n"));
  EXPECT_TRUE(all_rows_are(copy.floats_of("COLOR_0").topRows(3), {1, 0, 0, 1}));
  EXPECT_TRUE(all_rows_are(copy.floats_of("COLOR_0").bottomRows(3), {0, 0, 1, 1}));
}

}  // namespace
}  // namespace flo::test
